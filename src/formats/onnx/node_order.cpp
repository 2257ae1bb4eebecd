#include "formats/onnx/node_order.hpp"

#include <cstddef>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/name_table.hpp"

namespace pinnace::onnx {
namespace {

using TensorNames = std::unordered_set<std::string_view>;

/// For each node, the nodes that make what it reads.
using NodeSources = std::vector<std::vector<std::size_t>>;

/// Depth first, on a stack of its own, since a chain may be as long as the file.
std::vector<NodeProto> sources_first(std::vector<NodeProto> nodes, const NodeSources& sources) {
  enum class Mark { unseen, waiting, placed };
  std::vector<Mark> marks(nodes.size(), Mark::unseen);
  std::vector<std::size_t> followed(nodes.size());
  std::vector<std::size_t> path;
  std::vector<NodeProto> sorted;
  sorted.reserve(nodes.size());
  const auto enter = [&](std::size_t index) {
    if (marks[index] == Mark::placed) return;
    const NodeProto& node = nodes[index];
    if (marks[index] == Mark::waiting) {
      fail(ErrorCode::invalid_model, "the nodes form a cycle: {} '{}' depends on its own result",
           node.op_type, node.name.empty() ? node.outputs[0] : node.name);
    }
    marks[index] = Mark::waiting;
    path.push_back(index);
  };
  for (std::size_t root = 0; root < nodes.size(); ++root) {
    enter(root);
    while (!path.empty()) {
      const std::size_t index = path.back();
      if (followed[index] < sources[index].size()) {
        enter(sources[index][followed[index]++]);
        continue;
      }
      marks[index] = Mark::placed;
      sorted.push_back(std::move(nodes[index]));
      path.pop_back();
    }
  }
  return sorted;
}

/// Returns the names that `graph` reads from outside, in the order in which it first does.
std::vector<std::string_view> sort_graph(GraphProto& graph) {
  TensorNames given{""};
  for (const ValueInfoProto& input : graph.inputs) given.insert(input.name);
  for (const TensorProto& tensor : graph.initializers) given.insert(tensor.name);
  NameTable<std::size_t> makers;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const std::string_view name : graph.nodes[index].outputs) {
      if (!given.contains(name)) makers.add(name, index);
    }
  }

  std::vector<std::string_view> captured;
  const auto capture = [&](std::string_view name) {
    if (makers.find(name) == nullptr && given.insert(name).second) captured.push_back(name);
  };
  NodeSources sources(graph.nodes.size());
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const auto read = [&](const std::vector<std::string_view>& names) {
      for (const std::string_view name : names) {
        const std::size_t* maker = makers.find(name);
        maker == nullptr ? capture(name) : sources[index].push_back(*maker);
      }
    };
    read(graph.nodes[index].inputs);
    for (AttributeProto& attribute : graph.nodes[index].attributes) {
      for (GraphProto& inner : attribute.graphs) read(sort_graph(inner));
    }
  }
  for (const ValueInfoProto& output : graph.outputs) capture(output.name);
  graph.nodes = sources_first(std::move(graph.nodes), sources);
  return captured;
}

}  // namespace

void sort_nodes(ModelProto& model) {
  if (model.graph) sort_graph(*model.graph);
  for (FunctionProto& function : model.functions) sort_graph(function.body);
}

}  // namespace pinnace::onnx
