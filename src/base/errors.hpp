#pragma once

#include <new>
#include <string_view>

#include "base/text.hpp"
#include "pinnace/error.hpp"

namespace pinnace {

[[noreturn]] void throw_error(ErrorCode code, fmt::string_view format, fmt::format_args arguments);

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<const Args&...> format,
                       const Args&... arguments) {
  throw_error(code, format, fmt::make_format_args(arguments...));
}

/// Fails with `invalid_model` unless `condition` holds. It formats nothing on success.
template <class... Args>
void require(bool condition, fmt::format_string<const Args&...> format, const Args&... arguments) {
  if (!condition) [[unlikely]]
    fail(ErrorCode::invalid_model, format, arguments...);
}

/// Calls `work`. If that throws an Error, puts `describe()` in front of its message.
template <class Describe, class Work>
decltype(auto) with_context(const Describe& describe, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", describe(), error.what());
  }
}

/// Wraps the body of a public function, so that running out of memory is an Error too.
template <class Work>
decltype(auto) at_api_boundary(const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::out_of_memory, "out of memory");
  }
}

}  // namespace pinnace
