#include "failure.hpp"

#include <cstdio>
#include <new>

#include "options.hpp"
#include "pinnace/error.hpp"

namespace pinnace::nnapi {
namespace {

Result result_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
    case ErrorCode::invalid_model:
    case ErrorCode::unsupported:
    case ErrorCode::limit_exceeded: return Result::bad_data;
    case ErrorCode::out_of_memory: return Result::out_of_memory;
    case ErrorCode::deadline_exceeded: return Result::missed_deadline_transient;
    default: return Result::op_failed;
  }
}

Result logged(Result result, const char* where, const char* message) noexcept {
  try {
    log_line(text(where, ": ", message));
  } catch (const std::bad_alloc&) {
    return Result::out_of_memory;
  }
  return result;
}

}  // namespace

void warn(std::string_view line) {
  std::fprintf(stderr, "pinnace-nnapi: %.*s\n", static_cast<int>(line.size()), line.data());
}

void log_line(std::string_view line) {
  if (environment_options().is_verbose) warn(line);
}

Result report_exception(const char* where) noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return logged(failure.result(), where, failure.what());
  } catch (const Error& error) {
    return logged(result_for(error.code()), where, error.what());
  } catch (const std::bad_alloc&) {
    return Result::out_of_memory;
  } catch (const std::exception& other) {
    return logged(Result::op_failed, where, other.what());
  } catch (...) {
    return Result::op_failed;
  }
}

}  // namespace pinnace::nnapi
