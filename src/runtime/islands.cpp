#include "runtime/islands.hpp"

#include "graph/specialize.hpp"
#include "pinnace/error.hpp"

namespace pinnace {
namespace {

/// About what a core multiplies and adds while it copies a byte.
constexpr double kWorkPerCopiedByte = 4;

/// Stands for an unknown dimension. It matters little, since work and bytes both grow with it.
constexpr std::int64_t kUsualDimension = 16;

TensorType with_usual_dimensions(const TensorType& type) {
  TensorType usual{type.dtype};
  for (const std::int64_t size : type.shape) {
    usual.shape.push_back(size == kUnknown ? kUsualDimension : size);
  }
  return usual;
}

double usual_elements(const TensorType& type) {
  double count = 1;
  for (const std::int64_t size : with_usual_dimensions(type).shape) {
    count *= static_cast<double>(size);
  }
  return count;
}

double estimate_work(const Graph& graph, const Node& node) {
  if (node.op.role() == Role::view) return 0;
  const TensorType& output = graph.type(node.outputs.front());
  std::vector<Operand> operands = graph.operands(node);
  std::vector<TensorType> types(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i]) continue;
    // Counting its work could need these elements.
    if (is_shape_input(node, i) && !operands[i].is_known()) return usual_elements(output);
    types[i] = with_usual_dimensions(*operands[i].type);
    operands[i].type = &types[i];
  }
  return usual_elements(output) +
         static_cast<double>(node.op.work({operands}, with_usual_dimensions(output)));
}

}  // namespace

bool is_island(const Graph& graph, const Stop& stop, const Routes& routes) try {
  double copied = 0;
  for (const std::vector<ValueId>* ids : {&stop.group->inputs, &stop.group->outputs}) {
    for (const ValueId id : *ids) {
      if (!routes.is_copied_on(id, stop.memory)) continue;
      const TensorType& type = graph.type(id);
      copied += usual_elements(type) * static_cast<double>(size_of(type.dtype));
    }
  }
  if (copied == 0) return false;
  double work = 0;
  for (const std::size_t node : stop.group->nodes) work += estimate_work(graph, graph.nodes[node]);
  return work < kWorkPerCopiedByte * copied;
} catch (const Error&) {
  return false;  // It has more work than can be counted.
}

}  // namespace pinnace
