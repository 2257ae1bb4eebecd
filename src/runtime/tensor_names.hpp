#pragma once

#include "graph/graph.hpp"

namespace pinnace {

/// Gives each value of `graph` and of its bodies a name that is not empty, and that no other value
/// of the same graph has. Of those that share one, a constant gives way first.
void name_tensors_uniquely(Graph& graph);

}  // namespace pinnace
