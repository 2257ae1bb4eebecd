#pragma once

#include <new>
#include <sstream>
#include <string>

#include "armnn/Exceptions.hpp"
#include "armnn/TypesUtils.hpp"
#include "pinnace/error.hpp"

namespace armnn::adapter {

std::string text(const auto&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return std::move(stream).str();
}

template <class Thrown = InvalidArgumentException>
[[noreturn]] void fail(const auto&... parts) {
  throw Thrown(text(parts...));
}

/// Calls `work`, and says of an InvalidArgumentException what it is about.
void about(const std::string& subject, auto&& work) try {
  work();
} catch (const InvalidArgumentException& error) {
  fail(subject, ": ", error.what());
}

/// Calls `work`. An error of Pinnace's becomes a `Thrown`, unless its code has a type of its own.
template <class Thrown>
decltype(auto) throwing(auto&& work) {
  try {
    return work();
  } catch (const pinnace::Error& error) {
    using enum pinnace::ErrorCode;
    if (error.code() == unreadable_file) throw FileNotFoundException(error.what());
    if (error.code() == out_of_memory) throw RuntimeException(error.what());
    throw Thrown(error.what());
  }
}

}  // namespace armnn::adapter
