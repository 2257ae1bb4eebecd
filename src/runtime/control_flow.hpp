#pragma once

#include <memory>

#include "runtime/stage.hpp"

namespace pinnace {

/// Compiles an If or a While, placing its bodies on `target`. `node` outlives the result.
std::unique_ptr<const Stage> compile_control_flow(const Node& node, const Target& target);

}  // namespace pinnace
