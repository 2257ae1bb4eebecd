#include "passes/fold_activations.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

namespace pinnace::passes {
namespace {

/// Bounds the work of asking about a chain again each time that it grows.
constexpr std::size_t kLongestChain = 16;

std::vector<std::size_t> count_uses(const Graph& graph) {
  std::vector<std::size_t> uses(graph.values.size());
  for (const ValueId id : graph.outputs) ++uses[id];
  for (const Node& node : graph.nodes) {
    for (const ValueId id : node.inputs) {
      if (id != kNoValue) ++uses[id];
    }
  }
  return uses;
}

}  // namespace

std::vector<Chain> fold_activations(const Graph& graph,
                                    FunctionRef<bool(const Chain&, const Node& next)> can_absorb) {
  const std::vector<std::size_t> uses = count_uses(graph);
  // A chain stands at the place of its last node, where all that it reads is ready.
  std::vector<Chain> chains(graph.nodes.size());
  std::vector<std::optional<std::size_t>> maker(graph.values.size());

  const auto find_chain_for = [&](const Node& node) -> Chain {
    if (node.op.role() != Role::elementwise) return {};
    const Shape& shape = graph.type(node.outputs.front()).shape;
    std::vector<std::size_t> candidates;
    for (const ValueId id : node.inputs) {
      if (id == kNoValue || !maker[id] || uses[id] != 1) continue;
      if (shape.is_known() && graph.type(id).shape == shape) candidates.push_back(*maker[id]);
    }
    // The latest first: it is the one that moves least.
    std::ranges::sort(candidates, std::greater());
    for (const std::size_t index : candidates) {
      Chain& chain = chains[index];
      if (chain.size() < kLongestChain && can_absorb(chain, node)) return std::exchange(chain, {});
    }
    return {};
  };

  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    chains[index] = find_chain_for(node);
    chains[index].push_back(&node);
    if (node.outputs.size() == 1) maker[node.outputs.front()] = index;
  }
  std::erase_if(chains, [](const Chain& chain) { return chain.empty(); });
  return chains;
}

}  // namespace pinnace::passes
