#include "formats/onnx/builder.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "graph/editor.hpp"
#include "graph/specialize.hpp"
#include "graph/type_check.hpp"
#include "ops/elements.hpp"
#include "ops/rules.hpp"
#include "ops/transpose.hpp"

namespace pinnace::onnx {
namespace {

constexpr std::int64_t kMostFoldedWork = std::int64_t{1} << 16;

bool is_small_enough_to_fold(const TensorType& type) {
  // A quantized constant stays, so that it can reach an integer kernel.
  return type.shape.is_known() && type.shape.element_count() <= kMaxShapeArithmeticElements &&
         type.quantization.empty();
}

/// Tied weights reach their product so, and only constant bytes can take its integer kernel.
bool transposes_stored_weights(const Node& node, const TensorType& result) {
  return node.op.as<ops::Transpose>() != nullptr && is_integer(result.dtype) &&
         size_of(result.dtype) == 1 && result.quantization.empty();
}

std::size_t bytes_to_hold(const Value& value) {
  return sizeof(Value) + value.name.size() + 8 * value.type.quantization.scales.size();
}

}  // namespace

const Value& Term::value() const { return builder_->graph().values[id_]; }

std::int64_t Term::size(std::int64_t axis) const {
  return shape()[ops::resolve_axis(axis, shape().rank())];
}

std::optional<Ints> Term::integers() const {
  const Operand operand = value().operand();
  const bool is_whole = is_integer(dtype()) || dtype() == DataType::boolean;
  if (!is_whole || !operand.is_known() || !is_small_enough_to_fold(*operand.type))
    return std::nullopt;
  Ints all(static_cast<std::size_t>(operand.shape().element_count()));
  for (std::int64_t i = 0; i < std::ssize(all); ++i) all[i] = ops::read_integer(operand, i);
  return all;
}

std::optional<double> Term::number() const {
  if (!is_constant() || shape().element_count() != 1) return std::nullopt;
  return ops::read_stored(value().operand(), 0);
}

Builder::Builder(Builder* outer)
    : origin(outer->origin), budget_(outer->budget_), outer_(outer), depth_(outer->depth_ + 1) {}

Term Builder::input(std::string name, TensorType type) {
  const ValueId id = graph_.add_input(std::move(name), std::move(type));
  budget_.charge(bytes_to_hold(graph_.values[id]));
  std::rotate(graph_.inputs.end() - 1 - std::ssize(captured_), graph_.inputs.end() - 1,
              graph_.inputs.end());
  return {*this, id};
}

Term Builder::constant(const Value& value) {
  budget_.charge(bytes_to_hold(value));
  return {*this, graph_.add_constant(value.name, value.type, value.constant)};
}

Term Builder::list(const Ints& entries) {
  budget_.charge(entries.size() * sizeof(std::int64_t));
  return constant({origin,
                   {DataType::int64, {std::ssize(entries)}},
                   Bytes::copy_of(std::as_bytes(std::span(entries)))});
}

Term Builder::scalar(DataType dtype, double number) {
  const TensorType type{dtype};
  const std::shared_ptr<std::byte> memory = allocate(size_of(dtype));
  if (is_integer(dtype) || dtype == DataType::boolean) {
    ops::write_wrapped({&type, memory.get()}, 0, ops::saturate(number, range_of(dtype)));
  } else {
    ops::write_real({&type, memory.get()}, 0, number);
  }
  return constant({origin, type, {memory, size_of(dtype)}});
}

Terms Builder::add(Operator op, const Terms& inputs, std::vector<Body> bodies,
                   std::span<const Quantization> declared) {
  Node node{.op = std::move(op), .origins = {origin}, .bodies = std::move(bodies)};
  for (const Term input : inputs) node.inputs.push_back(input ? capture(input).id() : kNoValue);
  while (!node.inputs.empty() && node.inputs.back() == kNoValue) node.inputs.pop_back();
  budget_.charge(sizeof(Node) + origin.size() + inputs.size() * sizeof(Operand));
  const Node& added = graph_.add_node(std::move(node), declared);

  std::vector<Bytes> constants = foresee(added);
  Terms outputs;
  for (const ValueId id : added.outputs) {
    Value& value = graph_.values[id];
    if (!constants.empty()) value.constant = std::move(constants[outputs.size()]);
    budget_.charge(bytes_to_hold(value));
    outputs.emplace_back(*this, id);
  }
  if (!constants.empty()) graph_.nodes.pop_back();
  return outputs;
}

/// The elements of each output, or else nothing.
std::vector<Bytes> Builder::foresee(const Node& node) try {
  const std::vector<Operand> inputs = graph_.operands(node);
  const bool has_inputs = std::ranges::all_of(inputs, [](Operand x) { return !x || x.is_known(); });
  if (!has_inputs || node.op.role() == Role::shape_query) {
    const std::optional<Bytes> list = lists_.follow(graph_, node);
    return list ? std::vector{*list} : std::vector<Bytes>{};
  }
  if (node.op.role() == Role::view) return {graph_.values[node.inputs[0]].constant};

  std::vector<TensorType> outputs;
  outputs.reserve(node.outputs.size());
  for (const ValueId id : node.outputs) outputs.push_back(graph_.type(id));
  if (transposes_stored_weights(node, outputs.front())) {
    budget_.charge(byte_size(outputs.front()));
    return evaluate_node(node, inputs, outputs);
  }
  const auto is_small = [](Operand x) { return !x || is_small_enough_to_fold(*x.type); };
  if (!can_foresee(node, true) || !std::ranges::all_of(inputs, is_small) ||
      !std::ranges::all_of(outputs, is_small_enough_to_fold)) {
    return {};
  }
  const std::int64_t work = node.op.work({inputs}, outputs.front());
  if (work > kMostFoldedWork) return {};
  budget_.charge(static_cast<std::size_t>(work) + byte_size(outputs.front()));
  return evaluate_node(node, inputs, outputs);
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_argument) throw;
  return {};  // A run reports it, if it ever reaches the node.
}

Term Builder::capture(Term term) {
  if (!term || &term.builder() == this) return term;
  const Term outer = outer_->capture(term);
  if (const auto found = captures_.find(outer.id()); found != captures_.end()) {
    return {*this, found->second};
  }
  const Value& value = outer.value();
  if (value.is_constant()) return {*this, captures_[outer.id()] = constant(value).id()};
  budget_.charge(bytes_to_hold(value));
  const ValueId id = captures_[outer.id()] = graph_.add_input(value.name, value.type);
  captured_.push_back(outer);
  if (std::optional<Ints> known = outer_->entries(outer)) lists_.adopt(id, std::move(*known));
  return {*this, id};
}

Body Builder::finish(const Terms& outputs) {
  for (const Term output : outputs) graph_.outputs.push_back(capture(output).id());
  drop_unused_values(graph_);
  return std::make_shared<const Graph>(std::move(graph_));
}

}  // namespace pinnace::onnx
