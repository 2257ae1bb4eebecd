#include "chains.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "numbers.hpp"
#include "operators.hpp"

namespace pinnace::cli::compare {
namespace {

/// With each node the bound widens, and shows less.
constexpr std::size_t kLongestChain = 8;

/// For each node, the latest one that it could be fused to, or null.
std::vector<const NodePlacement*> find_predecessors(std::span<const NodePlacement> nodes,
                                                    std::span<const GraphInfo> graphs) {
  // By graph and name. Null stands for the graph's outputs.
  std::map<std::pair<std::size_t, std::string>, std::set<const NodePlacement*>> readers;
  for (std::size_t graph = 0; graph < graphs.size(); ++graph) {
    for (const GraphTensor& output : graphs[graph].outputs) {
      readers[{graph, output.name}].insert(nullptr);
    }
  }
  for (const NodePlacement& node : nodes) {
    for (const std::optional<GraphTensor>& input : node.inputs) {
      if (input) readers[{node.graph, input->name}].insert(&node);
    }
  }
  std::vector<const NodePlacement*> predecessors(nodes.size());
  for (const NodePlacement& node : nodes) {
    if (node.outputs.size() != 1 || !is_real(node.outputs[0].type) || can_jump(node)) continue;
    const std::set<const NodePlacement*>& own = readers[{node.graph, node.outputs[0].name}];
    const NodePlacement* next = own.size() == 1 ? *own.begin() : nullptr;
    if (next != nullptr && next->backend == node.backend && !can_jump(*next)) {
      predecessors[next - nodes.data()] = &node;
    }
  }
  return predecessors;
}

bool has_room_for(const Chain& chain, const NodePlacement& node) {
  const auto is_costly_node = [](const NodePlacement* each) { return is_costly(*each); };
  return chain.size() < kLongestChain &&
         (!is_costly(node) || std::ranges::none_of(chain, is_costly_node));
}

}  // namespace

std::vector<std::vector<Chain>> find_chains(std::span<const NodePlacement> nodes,
                                            std::span<const GraphInfo> graphs) {
  const std::vector<const NodePlacement*> predecessors = find_predecessors(nodes, graphs);
  const auto position = [&](const NodePlacement* node) { return node - nodes.data(); };

  std::vector<Chain> ending_at(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (predecessors[i] != nullptr) {
      Chain& before = ending_at[position(predecessors[i])];
      if (has_room_for(before, nodes[i])) ending_at[i] = std::exchange(before, {});
    }
    ending_at[i].push_back(&nodes[i]);
  }

  std::vector<std::vector<Chain>> chains(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Chain& own = ending_at[i];
    if (own.size() > 1) chains[i].push_back(own);
    const NodePlacement* before = own.empty() ? nullptr : predecessors[position(own.front())];
    if (before == nullptr) continue;
    Chain& both = chains[i].emplace_back(ending_at[position(before)]);
    both.insert(both.end(), own.begin(), own.end());
  }
  return chains;
}

}  // namespace pinnace::cli::compare
