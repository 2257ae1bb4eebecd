#pragma once

// Holds valid graphs to the limits in force. Each check fails with `limit_exceeded`.

#include <cstdint>
#include <span>

#include "graph/module.hpp"

namespace pinnace {

/// The ranks, the nodes and the nesting of each entry point, and the size of its inputs.
void check_limits(const Module& module);

/// The size of a node's results and its work, if all its shapes are known.
void check_limits(const Node& node, std::span<const Operand> inputs,
                  std::span<const TensorType> outputs);

}  // namespace pinnace
