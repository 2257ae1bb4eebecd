#include "formats/tflite/layer.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "formats/tflite/custom.hpp"
#include "formats/tflite/newer_options.hpp"
#include "formats/tflite/table.hpp"
#include "formats/tflite/tensors.hpp"
#include "graph/specialize.hpp"
#include "ops/cast.hpp"
#include "ops/rules.hpp"

namespace pinnace::tflite {
namespace {

constexpr TensorIndex kOmitted = -1;

/// The most elements in a list of axes, sizes or bounds.
constexpr std::int64_t kMaxListSize = 1024;

bool is_short(const Shape& shape) {
  return shape.is_known() && shape.element_count() <= kMaxListSize;
}

bool is_short_list(const TensorType& type) {
  return (type.dtype == DataType::int32 || type.dtype == DataType::int64) && is_short(type.shape);
}

/// Converters compute axes by way of comparisons, too.
bool is_short_list_or_mask(const TensorType& type) {
  return is_short_list(type) || (type.dtype == DataType::boolean && is_short(type.shape));
}

std::size_t quantization_bytes(const TensorType& type) {
  return type.quantization.scales.size() * (sizeof(float) + sizeof(std::int32_t));
}

/// Old converters declare no shape where they know none, and differ from TFLite's kernels on axes
/// of size 1. TFLite goes by what it infers, and so do we unless the sizes are at odds.
bool contradicts(const Shape& declared, const Shape& inferred) {
  if (declared.rank() == inferred.rank()) {
    return !std::ranges::equal(declared, inferred, ops::may_equal);
  }
  return declared.rank() != 0 && declared.is_known() && inferred.is_known() &&
         declared.element_count() != inferred.element_count();
}

void lower_operator(Subgraph& subgraph, const schema::Operator& op, std::size_t index) {
  const schema::OperatorCode* code = nullptr;
  const auto describe = [&] {
    std::string description = fmt::format("operator {}", index);
    if (code) description += fmt::format(" ({})", operator_name(*code));
    if (const auto& outputs = list(op.outputs()); outputs.size() != 0 && subgraph.has(outputs[0])) {
      description += fmt::format(" for '{}'", text(subgraph.tensor(outputs[0]).name()));
    }
    return description;
  };
  with_context(describe, [&] {
    code = &table_at(subgraph.file().model().operator_codes(), op.opcode_index(), "operator code");
    refuse_newer_options(subgraph.file(), op);
    Layer layer(subgraph, op, index);
    const Lowering lower = is_left_to_caller(*code) ? lower_custom : find_lowering(*code);
    lower(layer);
    layer.check_complete();
  });
}

}  // namespace

Layer::Layer(Subgraph& subgraph, const schema::Operator& source, std::size_t position)
    : subgraph_(subgraph),
      graph_(subgraph.graph()),
      source_(source),
      position_(position),
      name_(output_count() == 0 ? fmt::format("operator_{}", position)
                                : subgraph.name(output_tensor(0))),
      first_own_value_(graph_.values.size()) {
  charge(input_count() * sizeof(Operand));
}

TensorIndex Layer::input_tensor(std::size_t index) const {
  if (index >= input_count()) return kOmitted;
  return source_.inputs()->Get(static_cast<flatbuffers::uoffset_t>(index));
}

TensorIndex Layer::output_tensor(std::size_t index) const {
  require(index < output_count(), "output {} is missing", index);
  return source_.outputs()->Get(static_cast<flatbuffers::uoffset_t>(index));
}

ValueId Layer::input(std::size_t index) {
  const ValueId value = optional_input(index);
  require(value != kNoValue, "input {} is missing", index);
  return value;
}

ValueId Layer::optional_input(std::size_t index) {
  inputs_read_ = std::max(inputs_read_, index + 1);
  return input_tensor(index) == kOmitted ? kNoValue : subgraph_.read(input_tensor(index));
}

Ints Layer::constant_input(std::size_t index, std::string_view what) {
  const ValueId value = input(index);
  if (std::optional<Ints> elements = known_integers(value)) return *std::move(elements);
  ops::require_index_type(graph_.type(value).dtype, what);
  if (graph_.values[value].is_constant()) {
    fail(ErrorCode::limit_exceeded, "{} may have at most {} elements", what, kMaxListSize);
  }
  fail(ErrorCode::unsupported, "{} must be constant, and '{}' is not", what,
       graph_.values[value].name);
}

std::int64_t Layer::constant_scalar(std::size_t index, std::string_view what) {
  const Ints elements = constant_input(index, what);
  require(elements.size() == 1, "{} has {} elements, not one", what, elements.size());
  return elements[0];
}

TensorType Layer::declared_input(std::size_t index) const {
  return subgraph_.declared_type(input_tensor(index));
}

TensorType Layer::declared_output(std::size_t index) const {
  return subgraph_.declared_type(output_tensor(index));
}

TensorType Layer::declared_intermediate(std::size_t index) const {
  require(index < intermediate_count(), "intermediate {} is missing", index);
  return subgraph_.declared_type(
      source_.intermediates()->Get(static_cast<flatbuffers::uoffset_t>(index)));
}

Quantization Layer::stored_input_quantization(std::size_t index) const {
  return stored_quantization(subgraph_.file(), subgraph_.tensor(input_tensor(index)));
}

Quantization Layer::stored_output_quantization() const {
  return stored_quantization(subgraph_.file(), subgraph_.tensor(output_tensor(0)));
}

bool Layer::has_options() const {
  return source_.builtin_options_type() != schema::BuiltinOptions::NONE &&
         source_.builtin_options() != nullptr;
}

const void* Layer::options_of_type(schema::BuiltinOptions type) const {
  // A vtable of no fields, and then a table that points back to it.
  alignas(4) static constexpr std::array<std::uint8_t, 8> kEmptyTable{4, 0, 4, 0, 4, 0, 0, 0};
  if (!has_options()) return &kEmptyTable[4];
  const schema::BuiltinOptions given = source_.builtin_options_type();
  require(given == type, "its options are {}, not {}",
          name_or_number(schema::EnumNameBuiltinOptions, given),
          schema::EnumNameBuiltinOptions(type));
  return source_.builtin_options();
}

TensorType Layer::type(ValueId value) const {
  charge(quantization_bytes(graph_.type(value)));
  return graph_.type(value);
}

std::optional<Ints> Layer::known_integers(ValueId value) const {
  const Operand operand = graph_.values[value].operand();
  if (!operand.is_known() || !is_short_list(*operand.type)) return std::nullopt;
  Ints elements(operand.shape().element_count());
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = operand.integer(i);
  charge(std::span(elements).size_bytes());
  return elements;
}

ValueId Layer::integers(const Ints& values) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  charge(sizeof(Value) + name_.size() + bytes.size());
  return graph_.add_constant(name_, {DataType::int64, {std::ssize(values)}}, Bytes::copy_of(bytes));
}

ValueId Layer::floats(const Shape& shape, std::span<const float> values) {
  charge(sizeof(Value) + name_.size() + values.size_bytes());
  return graph_.add_constant(name_, {DataType::float32, shape},
                             Bytes::copy_of(std::as_bytes(values)));
}

std::vector<ValueId> Layer::add_node(Operator op, std::vector<ValueId> inputs,
                                     const Quantization& declared) {
  std::size_t cost = sizeof(Node) + sizeof(Value) + 2 * name_.size();
  for (const ValueId value : inputs) {
    if (value != kNoValue) cost += quantization_bytes(graph_.type(value));
  }
  charge(cost);
  Node node{.op = std::move(op), .inputs = std::move(inputs), .origins = {name_}};
  return graph_.add_node(std::move(node), {&declared, 1}).outputs;
}

std::vector<ValueId> Layer::add_control(Operator op, std::vector<ValueId> inputs, Graph first,
                                        Graph second) {
  charge(sizeof(Node) + (second.outputs.size() + 1) * (sizeof(Value) + name_.size()));
  Node node{.op = std::move(op), .inputs = std::move(inputs), .origins = {name_}};
  node.bodies = {std::make_shared<const Graph>(std::move(first)),
                 std::make_shared<const Graph>(std::move(second))};
  return graph_.add_node(std::move(node)).outputs;
}

bool Layer::is_short_arithmetic(const Node& node) const {
  const auto is_known = [&](ValueId id) {
    if (id == kNoValue) return true;
    if (node.op.role() == Role::shape_query) return graph_.type(id).shape.is_known();
    return graph_.values[id].is_constant() && is_short_list_or_mask(graph_.type(id));
  };
  return is_short_list_or_mask(graph_.type(node.outputs[0])) &&
         std::ranges::all_of(node.inputs, is_known);
}

ValueId Layer::add(Operator op, std::vector<ValueId> inputs, const Quantization& declared) {
  const ValueId result = add_node(std::move(op), std::move(inputs), declared)[0];
  if (const Node& node = graph_.nodes.back(); is_short_arithmetic(node)) {
    Value& value = graph_.values[result];
    const std::vector<Operand> operands = graph_.operands(node);
    charge(static_cast<std::size_t>(node.op.work({operands}, value.type)));
    value.constant = evaluate_node(node, operands, {&value.type, 1})[0];
    graph_.nodes.pop_back();
    charge(value.constant.size());
  }
  return result;
}

ValueId Layer::add_quantized(Operator op, std::vector<ValueId> inputs) {
  return add(std::move(op), std::move(inputs), declared_output().quantization);
}

ValueId Layer::relabel(ValueId value, const Quantization& quantization) {
  if (graph_.type(value).quantization == quantization) return value;
  if (!graph_.values[value].is_constant()) {
    return add(ops::Cast{graph_.type(value).dtype}, {value}, quantization);
  }
  // The two share their bytes, which may be those of a large table.
  Value twin = graph_.values[value];
  twin.type.quantization = quantization;
  charge(sizeof(Value) + twin.name.size() + quantization_bytes(graph_.type(value)));
  return graph_.add_constant(std::move(twin.name), std::move(twin.type), std::move(twin.constant));
}

bool Layer::is_variable_input(std::size_t index) const {
  return input_tensor(index) != kOmitted && subgraph_.tensor(input_tensor(index)).is_variable();
}

ValueId Layer::state_input(std::size_t index, const Shape& shape) {
  require(input_tensor(index) != kOmitted, "input {} is missing", index);
  inputs_read_ = std::max(inputs_read_, index + 1);
  return subgraph_.read_state(input_tensor(index), shape);
}

void Layer::update_input(std::size_t index, ValueId value) {
  subgraph_.write(input_tensor(index), value);
}

const Value& Layer::own_variable(TensorType type, Bytes initial) {
  std::string name =
      fmt::format("{} (subgraph {}, operator {})", name_, subgraph_.index(), position_);
  charge(sizeof(Value) + name.size() + initial.size());
  return subgraph_.file().variables().declare(
      {std::move(name), std::move(type), std::move(initial)});
}

bool Layer::is_handle_input(std::size_t index) const {
  return subgraph_.handle(input_tensor(index)) != nullptr;
}

std::string Layer::handle_input(std::size_t index) {
  inputs_read_ = std::max(inputs_read_, index + 1);
  const std::string* variable = subgraph_.handle(input_tensor(index));
  require(variable != nullptr, "input {} is not a handle that VAR_HANDLE has made", index);
  charge(variable->size());
  return *variable;
}

void Layer::output_handle(std::string variable) {
  charge(variable.size());
  subgraph_.write_handle(output_tensor(outputs_made_++), std::move(variable));
}

void Layer::output(ValueId value) {
  const TensorType declared = declared_output(outputs_made_);
  const TensorType inferred = type(value);
  if (declared.dtype != inferred.dtype) {
    fail(ErrorCode::unsupported, "output {} is declared as {}, but these inputs give {}",
         outputs_made_, declared.dtype, inferred.dtype);
  }
  require(subgraph_.is_reshaped() || !contradicts(declared.shape, inferred.shape),
          "output {} is declared with the shape {}, but these inputs give {}", outputs_made_,
          declared.shape, inferred.shape);
  output_as_inferred(relabel(value, declared.quantization));
}

void Layer::output_as_inferred(ValueId value) {
  const TensorIndex tensor = output_tensor(outputs_made_++);
  if (value == kNoValue) return;  // Whatever reads it then finds that nothing has written it.
  subgraph_.write(tensor, value, &source_);
  if (value >= first_own_value_) graph_.values[value].name = subgraph_.name(tensor);
}

void Layer::check_complete() const {
  for (std::size_t index = inputs_read_; index < input_count(); ++index) {
    require(input_tensor(index) == kOmitted, "it takes at most {} inputs, but has {}", inputs_read_,
            input_count());
  }
  require(outputs_made_ == output_count(), "it makes {} outputs, but has {}", outputs_made_,
          output_count());
}

void lower_operators(Subgraph& subgraph) {
  std::size_t index = 0;
  for (const schema::Operator* op : list(subgraph.source().operators())) {
    lower_operator(subgraph, *op, index++);
  }
}

void refuse_option(bool is_set, std::string_view name) {
  if (is_set) fail(ErrorCode::unsupported, "the option {} is not supported", name);
}

}  // namespace pinnace::tflite
