#include "runtime/outline.hpp"

#include <utility>

#include "base/errors.hpp"
#include "runtime/watching.hpp"

namespace pinnace {
namespace {

GraphTensor outline_tensor(const Graph& graph, ValueId id) {
  const Value& value = graph.values[id];
  GraphTensor tensor{value.name, value.type};
  if (value.is_constant()) {
    tensor.constant = [bytes = value.constant]() -> const void* {
      return at_api_boundary([&] { return bytes.data(); });
    };
  }
  return tensor;
}

std::vector<GraphTensor> outline_tensors(const Graph& graph, std::span<const ValueId> ids) {
  std::vector<GraphTensor> tensors;
  tensors.reserve(ids.size());
  for (const ValueId id : ids) tensors.push_back(outline_tensor(graph, id));
  return tensors;
}

struct NodeOutliner {
  std::span<const NodePlacement>::iterator next;
  std::size_t graphs = 0;
  std::vector<NodePlacement> nodes;

  void add(const Graph& graph) {
    const std::size_t position = graphs++;
    for (const Node& node : graph.nodes) {
      const NodePlacement& placed = *next++;
      if (is_watch(node)) continue;
      NodePlacement& entry = nodes.emplace_back(placed);
      entry.graph = position;
      for (const ValueId id : node.inputs) {
        entry.inputs.push_back(id == kNoValue ? std::nullopt
                                              : std::optional(outline_tensor(graph, id)));
      }
      entry.outputs = outline_tensors(graph, node.outputs);
      for (const Body& body : node.bodies) add(*body);
    }
  }
};

struct GraphOutliner {
  std::size_t nodes = 0;
  std::vector<GraphInfo> graphs;

  void add(const Graph& graph, std::optional<std::size_t> owner, std::size_t body) {
    graphs.push_back(
        {owner, body, outline_tensors(graph, graph.inputs), outline_tensors(graph, graph.outputs)});
    for (const Node& node : graph.nodes) {
      if (is_watch(node)) continue;
      const std::size_t position = nodes++;
      for (std::size_t i = 0; i < node.bodies.size(); ++i) add(*node.bodies[i], position, i);
    }
  }
};

}  // namespace

std::vector<NodePlacement> outline_nodes(const Graph& graph,
                                         std::span<const NodePlacement> placed) {
  NodeOutliner outliner{placed.begin()};
  outliner.add(graph);
  return std::move(outliner.nodes);
}

std::vector<GraphInfo> outline_graphs(const Graph& graph) {
  GraphOutliner outliner;
  outliner.add(graph, std::nullopt, 0);
  return std::move(outliner.graphs);
}

}  // namespace pinnace
