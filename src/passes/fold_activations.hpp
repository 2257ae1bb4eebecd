#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "graph/graph.hpp"

namespace pinnace::passes {

/// A node and the element-wise nodes after it, which a backend runs as one. Each of those is the
/// only reader of the one before, and keeps its shape, so only the last output need exist.
using Chain = std::vector<const Node*>;

/// Groups every node of `graph` into chains, in an order in which they can run. A node joins the
/// chain that makes one of its inputs if `can_absorb` agrees.
///
/// The graph itself keeps its plain operators, so what may be fused is the backend's business
/// alone. Unknown dimensions might broadcast, so nodes that have any stay apart.
std::vector<Chain> fold_activations(const Graph& graph,
                                    FunctionRef<bool(const Chain&, const Node& next)> can_absorb);

}  // namespace pinnace::passes
