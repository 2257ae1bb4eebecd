#include "graph/limit_checks.hpp"

#include <algorithm>

#include "base/allowance.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace {
namespace {

/// Adds the nodes of `graph` and of its bodies to `nodes`.
void check_extent(const Graph& graph, const Limits& limits, std::size_t depth, std::size_t& nodes) {
  if (depth > limits.nesting) {
    fail(ErrorCode::limit_exceeded, "its bodies nest past the limit of {} levels", limits.nesting);
  }
  nodes += graph.nodes.size();
  if (nodes > limits.nodes) {
    fail(ErrorCode::limit_exceeded, "it has more than the limit of {} nodes", limits.nodes);
  }
  for (const Value& value : graph.values) {
    if (value.type.shape.rank() <= limits.rank) continue;
    fail(ErrorCode::limit_exceeded, "tensor '{}' is {}, past the limit of {} dimensions",
         value.name, value.type, limits.rank);
  }
  for (const Node& node : graph.nodes) {
    for (const Body& body : node.bodies) check_extent(*body, limits, depth + 1, nodes);
  }
}

void check_entry_limits(const EntryPoint& entry) {
  const Graph& graph = *entry.graph;
  std::size_t nodes = 0;
  check_extent(graph, current_limits(), 0, nodes);

  // Callers make inputs of the shapes that the file suggests.
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    bytes += byte_size(graph.type(graph.inputs[i]).dtype, entry.default_input_shapes[i]);
  }
  with_context([] { return "for its inputs"; }, [&] { check_memory_could_hold(bytes); });
}

}  // namespace

void check_limits(const Module& module) {
  check_entry_limits(module.main);
  for (const EntryPoint& signature : module.signatures) check_entry_limits(signature);
}

void check_limits(const Node& node, std::span<const Operand> inputs,
                  std::span<const TensorType> outputs) {
  const auto has_shape = [](const Operand& input) { return !input || input.shape().is_known(); };
  if (outputs.empty() || !std::ranges::all_of(inputs, has_shape) ||
      !std::ranges::all_of(outputs, &Shape::is_known, &TensorType::shape)) {
    return;
  }
  const auto describe = [&] { return node.describe(); };
  with_context(describe, [&] {
    for (const TensorType& type : outputs) check_memory_could_hold(byte_size(type));
    const auto work = static_cast<std::uint64_t>(node.op.work({inputs}, outputs.front()));
    const std::uint64_t limit = current_limits().node_work;
    if (work <= limit) return;
    fail(ErrorCode::limit_exceeded, "it takes {} operations, past the limit of {} for one node",
         work, limit);
  });
}

}  // namespace pinnace
