#pragma once

#include <string>

#include "base/function_ref.hpp"

namespace pinnace {

/// As `with_context`, for `work` that the caller wrote. Whatever it throws becomes an Error.
void run_callers_code(FunctionRef<std::string()> describe, FunctionRef<void()> work);

}  // namespace pinnace
