#include "base/callers_code.hpp"

#include <exception>
#include <new>

#include "base/errors.hpp"

namespace pinnace {

void run_callers_code(FunctionRef<std::string()> describe, FunctionRef<void()> work) {
  const auto fail_with = [&](ErrorCode code, const char* cause) {
    fail(code, "{}: {}", describe(), cause);
  };
  try {
    work();
  } catch (const Error& error) {
    fail_with(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    fail_with(ErrorCode::out_of_memory, "out of memory");
  } catch (const std::exception& error) {
    fail_with(ErrorCode::invalid_argument, error.what());
  } catch (...) {
    // A thread that is being cancelled unwinds with no C++ exception, and must go on doing so.
    if (!std::current_exception()) throw;
    fail_with(ErrorCode::invalid_argument, "it threw what is no std::exception");
  }
}

}  // namespace pinnace
