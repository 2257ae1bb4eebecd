#pragma once

#include "base/function_ref.hpp"

namespace pinnace::test {

/// Calls its argument while some allocation is to fail, and returns whether that succeeded. The
/// test fails if it throws anything but an Error of `out_of_memory`.
using Attempt = FunctionRef<bool(FunctionRef<void()>)>;

/// Calls `scenario`, which makes one attempt, twice for each allocation of that: once with it alone
/// failing, and once with all from it on. The test fails if anything has leaked by the end.
///
/// Of many allocations it takes an even sample, unless PINNACE_EVERY_FAULT is set.
void fail_each_allocation(FunctionRef<void(Attempt)> scenario);

}  // namespace pinnace::test
