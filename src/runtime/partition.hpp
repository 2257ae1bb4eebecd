#pragma once

#include <memory>
#include <vector>

#include "runtime/stage.hpp"

namespace pinnace {

/// Compiles `graph` on the first backend of `target`, which accepted its nodes. If that backend
/// gives it up, now or for some shapes, it is placed anew on those that follow. `refusals` has what
/// earlier backends said of each node.
std::unique_ptr<const Stage> compile_partition(Graph graph,
                                               std::vector<std::vector<Refusal>> refusals,
                                               const Target& target);

}  // namespace pinnace
