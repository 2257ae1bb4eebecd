#include "graph/specialize.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "graph/limit_checks.hpp"
#include "graph/type_check.hpp"

namespace pinnace {
namespace {

/// For each node, whether its result follows from shapes and constants alone.
std::vector<bool> find_foreseeable(const Graph& graph) {
  std::vector<bool> known(graph.values.size());
  for (ValueId id = 0; id < known.size(); ++id) known[id] = graph.values[id].is_constant();

  std::vector<bool> foreseeable;
  for (const Node& node : graph.nodes) {
    const bool has_known_inputs =
        std::ranges::all_of(node.inputs, [&](ValueId id) { return id == kNoValue || known[id]; });
    foreseeable.push_back(can_foresee(node, has_known_inputs));
    for (const ValueId id : node.outputs) known[id] = foreseeable.back();
  }
  return foreseeable;
}

/// Planning does this work before the caller has asked for a run, so it must be quick.
void check_arithmetic_is_small(const Node& node, std::span<const Operand> inputs,
                               std::span<const TensorType> outputs) {
  const auto check = [&](const TensorType& type) {
    if (type.shape.element_count() <= kMaxShapeArithmeticElements) return;
    fail(ErrorCode::limit_exceeded,
         "{}: a shape depends on a {} tensor, which is past the limit of {} elements",
         node.describe(), type, kMaxShapeArithmeticElements);
  };
  for (const TensorType& type : outputs) check(type);
  if (node.op.role() == Role::shape_query) return;
  for (const Operand& input : inputs) {
    if (input) check(*input.type);
  }
  constexpr std::int64_t kMostWork = std::int64_t{1} << 16;
  if (node.op.work({inputs}, outputs.front()) <= kMostWork) return;
  fail(ErrorCode::limit_exceeded,
       "{}: a shape depends on it, and it is past the limit of {} operations", node.describe(),
       kMostWork);
}

void bind_inputs(Graph& graph, std::span<const Operand> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Value& value = graph.values[graph.inputs[i]];
    value.type.shape = inputs[i].shape();
    if (inputs[i].is_known()) {
      value.constant = Bytes::copy_of({inputs[i].as<std::byte>(), byte_size(value.type)});
    }
  }
}

/// Infers the outputs of one node after another. Every plan does this, so it reuses its lists.
class ValueUpdater {
 public:
  explicit ValueUpdater(std::vector<Value>& values) : values_(values) {}

  /// Returns whether the outputs have become constants.
  bool update(const Node& node, bool is_arithmetic) {
    operands_.clear();
    for (const ValueId id : node.inputs) {
      operands_.push_back(id == kNoValue ? Operand{} : values_[id].operand());
    }
    declared_.resize(node.outputs.size());
    for (std::size_t i = 0; i < declared_.size(); ++i) {
      const Quantization& quantization = values_[node.outputs[i]].type.quantization;
      if (!quantization.empty() || !declared_[i].empty()) declared_[i] = quantization;
    }
    std::vector<TensorType> types = infer_outputs(node, operands_, declared_);
    check_limits(node, operands_, types);

    const bool is_evaluated = is_arithmetic && has_what_it_reads(node);
    if (is_evaluated) {
      check_arithmetic_is_small(node, operands_, types);
      std::vector<Bytes> constants = evaluate_node(node, operands_, types);
      for (std::size_t i = 0; i < constants.size(); ++i) {
        values_[node.outputs[i]].constant = std::move(constants[i]);
      }
    }
    for (std::size_t i = 0; i < types.size(); ++i) {
      values_[node.outputs[i]].type = std::move(types[i]);
    }
    return is_evaluated;
  }

 private:
  bool has_what_it_reads(const Node& node) const {
    const bool is_query = node.op.role() == Role::shape_query;
    return std::ranges::all_of(operands_, [&](const Operand& operand) {
      return !operand || (is_query ? operand.shape().is_known() : operand.is_known());
    });
  }

  std::vector<Value>& values_;
  std::vector<Operand> operands_;
  std::vector<Quantization> declared_;
};

}  // namespace

bool is_shape_input(const Node& node, std::size_t index) {
  return index < 32 && ((node.op.traits().shape_inputs >> index) & 1U) != 0;
}

bool can_foresee(const Node& node, bool has_known_inputs) {
  const Role role = node.op.role();
  return role == Role::shape_query ||
         (has_known_inputs && role != Role::control && role != Role::state);
}

std::vector<Bytes> evaluate_node(const Node& node, std::span<const Operand> inputs,
                                 std::span<const TensorType> outputs) {
  const auto describe = [&] { return node.describe(); };
  return with_context(describe, [&] {
    std::vector<Bytes> buffers;
    std::vector<Result> results;
    for (const TensorType& type : outputs) {
      const std::shared_ptr<std::byte> memory = allocate(byte_size(type));
      buffers.emplace_back(memory, byte_size(type));
      results.push_back({&type, memory.get()});
    }
    const std::size_t scratch_bytes = node.op.scratch_bytes(inputs);
    const std::shared_ptr<std::byte> scratch =
        scratch_bytes > 0 ? allocate(scratch_bytes) : nullptr;
    node.op.evaluate({inputs, results, {scratch.get(), scratch_bytes}});
    return buffers;
  });
}

std::vector<bool> find_shape_arithmetic(const Graph& graph) {
  std::vector<bool> found = find_foreseeable(graph);
  std::vector<bool> needed(graph.values.size());
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    const Node& node = graph.nodes[index];
    const bool is_query = node.op.role() == Role::shape_query;
    const bool is_needed =
        std::ranges::any_of(node.outputs, [&](ValueId id) { return needed[id]; });
    found[index] = found[index] && (is_query || is_needed);
    if (!found[index] && node.op.traits().shape_inputs == 0) continue;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const bool reads_elements = is_shape_input(node, i) || (found[index] && !is_query);
      if (reads_elements && node.inputs[i] != kNoValue) needed[node.inputs[i]] = true;
    }
  }
  return found;
}

Graph specialize(const Graph& graph, std::span<const Operand> inputs) {
  Graph special{.values = graph.values, .inputs = graph.inputs, .outputs = graph.outputs};
  special.nodes.reserve(graph.nodes.size());
  bind_inputs(special, inputs);
  const std::vector<bool> is_arithmetic = find_shape_arithmetic(graph);
  ValueUpdater updater(special.values);
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    if (!updater.update(node, is_arithmetic[index])) special.nodes.push_back(node);
  }
  return special;
}

Graph specialize_values(const Graph& graph, const std::vector<bool>& is_arithmetic,
                        std::span<const Operand> inputs) {
  Graph special{.inputs = graph.inputs, .outputs = graph.outputs};
  special.values.reserve(graph.values.size());
  for (const Value& value : graph.values)
    special.values.push_back({{}, value.type, value.constant});
  bind_inputs(special, inputs);
  ValueUpdater updater(special.values);
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    updater.update(graph.nodes[index], is_arithmetic[index]);
  }
  return special;
}

Graph specialize(const Graph& graph, std::span<const Shape> input_shapes) {
  std::vector<TensorType> types(input_shapes.size());
  std::vector<Operand> operands;
  for (std::size_t i = 0; i < types.size(); ++i) {
    types[i].shape = input_shapes[i];
    operands.push_back({&types[i]});
  }
  return specialize(graph, operands);
}

}  // namespace pinnace
