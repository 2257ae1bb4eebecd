#pragma once

#include <cstddef>

#include "base/function_ref.hpp"

namespace pinnace::test {

/// How often any thread allocates during `work`, through operator new or malloc and its kin.
std::size_t count_allocations(FunctionRef<void()> work);

/// Calls `work`, and refuses the allocation that follows `successes` others. It cannot refuse under
/// a sanitizer. Returns whether it did.
bool refuse_allocation(std::size_t successes, FunctionRef<void()> work);

}  // namespace pinnace::test
