#pragma once

// A placed graph as the public API shows it: with its tensors, and without its watches.

#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "pinnace/program.hpp"

namespace pinnace {

/// `placed` has an entry for each node of `graph`, which is followed by those of its bodies.
std::vector<NodePlacement> outline_nodes(const Graph& graph, std::span<const NodePlacement> placed);

std::vector<GraphInfo> outline_graphs(const Graph& graph);

}  // namespace pinnace
