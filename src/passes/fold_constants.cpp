#include "passes/fold_constants.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <unordered_set>
#include <utility>

#include "base/allowance.hpp"
#include "base/deferred_bytes.hpp"
#include "base/sizes.hpp"
#include "graph/editor.hpp"
#include "graph/specialize.hpp"
#include "graph/type_check.hpp"
#include "ops/quantize.hpp"
#include "passes/deferred_results.hpp"
#include "passes/passes.hpp"
#include "pinnace/error.hpp"

namespace pinnace::passes {
namespace {

constexpr double kMaxGrowth = 4;  // That of int8 weights as they become float32.
constexpr double kFreeBytes = 64 << 10;
constexpr double kWorkPerConstantByte = 64;
constexpr double kFreeWork = 16 << 20;

bool has_known_result(const Graph& graph, const Node& node) {
  const Role role = node.op.role();
  if (role == Role::control || role == Role::state) return false;
  const auto has_known_shape = [&](ValueId id) { return graph.type(id).shape.is_known(); };
  const auto is_ready = [&](ValueId id) {
    if (id == kNoValue) return true;
    return role == Role::shape_query ? has_known_shape(id) : graph.values[id].is_constant();
  };
  return std::ranges::all_of(node.inputs, is_ready) &&
         std::ranges::all_of(node.outputs, has_known_shape);
}

/// The graph's outputs keep their types, on which the node around a body relies.
void refine_types(Graph& graph, const GraphEditor& editor, const Node& node) {
  std::vector<TensorType> types = reinfer_outputs(graph, node);
  for (std::size_t i = 0; i < types.size(); ++i) {
    const ValueId id = node.outputs[i];
    if (!editor.is_output(id)) graph.values[id].type = std::move(types[i]);
  }
}

bool dequantizes_bytes(const Graph& graph, const Node& node) {
  return node.op.as<ops::Dequantize>() != nullptr && size_of(graph.type(node.inputs[0]).dtype) == 1;
}

/// Bodies and constants that are shared count once.
double constant_bytes(const Graph& graph, std::unordered_set<const void*>& seen) {
  double bytes = 0;
  for (const Value& value : graph.values) {
    const Bytes& stored = in_any_alignment(value.constant);
    const void* place = stored.deferred();
    if (!stored || !seen.insert(place != nullptr ? place : stored.data()).second) continue;
    bytes += static_cast<double>(value.constant.size());
  }
  for (const Node& node : graph.nodes) {
    for (const Body& body : node.bodies) {
      if (seen.insert(body.get()).second) bytes += constant_bytes(*body, seen);
    }
  }
  return bytes;
}

double allowed_work(const Graph& graph) {
  if (const auto limit = current_limits().folding_work) return static_cast<double>(*limit);
  std::unordered_set<const void*> seen;
  return kFreeWork + kWorkPerConstantByte * constant_bytes(graph, seen);
}

/// What is folded is held for good, and a run needs memory too.
double allowed_growth() {
  const std::shared_ptr<Allowance> allowance = current_allowance();
  return allowance ? static_cast<double>(allowance->memory()) / 4
                   : std::numeric_limits<double>::infinity();
}

}  // namespace

ConstantFolder::ConstantFolder(const Graph& graph)
    : work_left_(allowed_work(graph)), growth_left_(allowed_growth()) {}

void ConstantFolder::fold(Graph& graph, Weights weights) {
  GraphEditor editor(graph);
  for (Node& node : graph.nodes) {
    refine_types(graph, editor, node);
    if (!has_known_result(graph, node)) continue;
    if (weights == Weights::kept && dequantizes_bytes(graph, node)) continue;
    std::optional<std::vector<Bytes>> results = evaluate(graph, node);
    if (!results) continue;
    for (std::size_t i = 0; i < results->size(); ++i) {
      graph.values[node.outputs[i]].constant = std::move((*results)[i]);
    }
    editor.erase(node);
  }
  editor.finish();
}

std::optional<std::vector<Bytes>> ConstantFolder::evaluate(const Graph& graph, const Node& node) {
  if (node.op.role() == Role::view) return std::vector{graph.values[node.inputs[0]].constant};
  const std::vector<Operand> inputs = graph.operands(node);
  std::vector<TensorType> outputs;
  outputs.reserve(node.outputs.size());
  for (const ValueId id : node.outputs) outputs.push_back(graph.type(id));
  try {
    if (!afford(node.op, {inputs}, outputs)) return std::nullopt;
    if (std::optional<Bytes> result = deferred_result(graph, node)) return std::vector{*result};
    return evaluate_node(node, inputs, outputs);
  } catch (const Error&) {
    return std::nullopt;  // A run reports it, if it ever reaches the node.
  }
}

bool ConstantFolder::afford(const Operator& op, Operands inputs,
                            std::span<const TensorType> outputs) {
  double read = 0;
  for (const Operand& input : inputs) {
    if (input.is_known()) read += static_cast<double>(byte_size(*input.type));
  }
  double written = 0;
  for (const TensorType& type : outputs) written += static_cast<double>(byte_size(type));
  const double work = read + written + static_cast<double>(op.work(inputs, outputs.front()));
  const double growth = std::max(written - read, 0.0);
  if (written > kMaxGrowth * read + kFreeBytes || work > work_left_ || growth > growth_left_) {
    return false;
  }
  growth_left_ -= growth;
  work_left_ -= work;
  return true;
}

void fold_constants(Graph& graph) { ConstantFolder(graph).fold(graph); }

}  // namespace pinnace::passes
