// Failures inside the library are exceptions, and leave it as result codes.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "api.hpp"

namespace pinnace::nnapi {

class Failure : public std::runtime_error {
 public:
  Failure(Result result, const std::string& message) : runtime_error(message), result_(result) {}

  Result result() const { return result_; }

 private:
  Result result_;
};

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void fail(Result result, const Parts&... parts) {
  throw Failure(result, text(parts...));
}

/// Fails with BAD_DATA.
template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) fail(Result::bad_data, parts...);
}

/// Fails with BAD_STATE.
inline void require_state(bool holds, const char* otherwise) {
  if (!holds) fail(Result::bad_state, otherwise);
}

/// Writes a line to the standard error stream.
void warn(std::string_view line);

/// The same, if the options ask for a log.
void log_line(std::string_view line);

/// The code for the exception that is being handled, whose message goes to the log.
Result report_exception(const char* where) noexcept;

/// Runs the body of an entry point.
template <class Work>
int guarded(const Work& work, const char* where = __builtin_FUNCTION()) noexcept {
  try {
    work();
    return static_cast<int>(Result::no_error);
  } catch (...) {
    return static_cast<int>(report_exception(where));
  }
}

template <class T>
T& not_null(T* pointer) {
  if (pointer == nullptr) fail(Result::unexpected_null, "an argument is null");
  return *pointer;
}

template <class T>
std::span<T> array_at(T* first, std::size_t count) {
  return {count == 0 ? nullptr : &not_null(first), count};
}

/// Where a new handle goes. It is null until the call succeeds.
template <class T>
T*& cleared(T** handle) {
  return not_null(handle) = nullptr;
}

/// A handle shares its object with whatever was made from it, so no order of freeing can dangle.
template <class T>
struct Handle {
  std::shared_ptr<T> object;
};

template <class T>
const std::shared_ptr<T>& object_of(const Handle<T>* handle) {
  return not_null(handle).object;
}

}  // namespace pinnace::nnapi
