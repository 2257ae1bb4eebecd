#include "layer.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

namespace pinnace::nnapi {
namespace {

template <class T>
T read_unaligned(std::span<const std::byte> bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

double decode_float16(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return (bits >> 15) != 0 ? -magnitude : magnitude;
}

}  // namespace

Lowered lower(std::span<const Operation> operations, const OperandIds& outputs,
              std::vector<Operand>& operands) {
  Layer::Graph graph{operands};
  for (const Operation& operation : operations) {
    require(operation.kind != nullptr, operation.name, " is not among the supported operations");
    Layer layer(graph, operation);
    try {
      operation.kind->lower(layer);
    } catch (const Failure& failure) {
      fail(failure.result(), operation.name, ": ", failure.what());
    }
  }
  for (const std::uint32_t id : outputs)
    graph.builder.output(text("operand ", id), graph.values.at(id));
  return {graph.builder.build(), std::move(graph.inputs)};
}

bool Layer::has(std::size_t input) const {
  return input < input_count() &&
         graph_.operands[operation_.inputs[input]].source != Operand::Source::omitted;
}

const Operand& Layer::operand(std::size_t input) const {
  require(has(input), "input ", input, " is omitted");
  return graph_.operands[operation_.inputs[input]];
}

bool Layer::is_constant(std::size_t input) const {
  return operand(input).source == Operand::Source::constant;
}

const OperandType& Layer::declared(std::size_t input) const {
  return graph_.operands[operation_.inputs.at(input)].type;
}

const OperandType& Layer::declared_output() const {
  return graph_.operands[operation_.outputs.front()].type;
}

Value Layer::input(std::size_t index) {
  const Operand& given = operand(index);
  const std::uint32_t id = operation_.inputs[index];
  if (const auto found = graph_.values.find(id); found != graph_.values.end()) return found->second;

  const TensorType type{given.type.dtype(), given.type.shape(), given.type.quantization()};
  Value value;
  if (!is_constant(index)) {
    value = graph_.builder.input(text("operand ", id), type);
    graph_.inputs.push_back(id);
  } else if (type.dtype == DataType::boolean) {
    value = constant({type.dtype, type.shape, as_zeros_and_ones(given.value).data()});
  } else {
    value = constant({type.dtype, type.shape, given.value.data()}, type.quantization);
  }
  return graph_.values[id] = value;
}

Value Layer::input(std::size_t index, std::size_t rank) {
  require(shape(index).rank() == rank, "input ", index, " must have the rank ", rank, ", but is ",
          to_string(shape(index)));
  return input(index);
}

Value Layer::optional_input(std::size_t index) { return has(index) ? input(index) : Value(); }

Shape Layer::shape(std::size_t input) const { return operand(input).type.shape(); }

std::span<const std::byte> Layer::bytes(std::size_t input) const {
  require(is_constant(input), "the value of input ", input, " is not known before the run");
  return operand(input).value;
}

Ints Layer::integers(std::size_t input) const {
  Ints numbers;
  for (std::span rest = bytes(input); !rest.empty(); rest = rest.subspan(sizeof(std::int32_t))) {
    numbers.push_back(read_unaligned<std::int32_t>(rest));
  }
  return numbers;
}

Ints Layer::integers(std::size_t input, const Shape& required) const {
  require(shape(input) == required, "input ", input, " must be ", to_string(required), ", but is ",
          to_string(shape(input)));
  return integers(input);
}

std::int64_t Layer::integer(std::size_t input) const { return integers(input).at(0); }

std::int64_t Layer::integer_or(std::size_t input, std::int64_t fallback) const {
  return has(input) ? integer(input) : fallback;
}

double Layer::real(std::size_t input) const {
  if (declared(input).code == OperandCode::float32) return read_unaligned<float>(bytes(input));
  return decode_float16(read_unaligned<std::uint16_t>(bytes(input)));
}

bool Layer::flag(std::size_t input) const { return has(input) && bytes(input)[0] != std::byte{0}; }

Value Layer::constant(const TensorView& tensor, const Quantization& quantization) {
  return graph_.builder.constant(tensor, quantization);
}

Value Layer::list(const Ints& numbers) {
  return constant({DataType::int64, {std::ssize(numbers)}, numbers.data()});
}

Value Layer::add(std::string_view op, std::vector<Value> inputs, Attributes attributes,
                 const Quantization& quantization) {
  return graph_.builder
      .add({std::string(op),
            std::move(inputs),
            std::move(attributes),
            {quantization},
            {},
            operation_.name})
      .front();
}

std::vector<Value> Layer::add_with_outputs(std::string_view op, std::vector<Value> inputs,
                                           Attributes attributes) {
  return graph_.builder.add(
      {std::string(op), std::move(inputs), std::move(attributes), {}, {}, operation_.name});
}

Value Layer::add_rescaled(std::string_view op, std::vector<Value> inputs, Attributes attributes) {
  attributes.emplace_back("rounding", "fixed_point");  // Android's own kernels are TFLite's.
  return add(op, std::move(inputs), std::move(attributes), declared_output().quantization());
}

Value Layer::cast(Value value, DataType dtype, const Quantization& quantization) {
  const TensorType from = type(value);
  if (from.dtype == dtype && from.quantization == quantization) return value;
  return add("Cast", {value}, {{"to", std::string(to_string(dtype))}}, quantization);
}

Value Layer::requantize(Value value, const Quantization& quantization) {
  const TensorType from = type(value);
  if (from.quantization == quantization) return value;
  return add("Quantize", {value},
             {{"to", std::string(to_string(from.dtype))}, {"rounding", "nearest_away"}},
             quantization);
}

Value Layer::activate(Value value, std::size_t input) {
  enum : std::int64_t { none, relu, relu1, relu6 };
  const std::int64_t code = integer(input);
  if (code == none) return value;
  require(type(value).dtype != DataType::int32, "int32 takes no fused activation");
  switch (code) {
    case relu: return add("Clamp", {value}, {{"min", 0.0}});
    case relu1: return add("Clamp", {value}, {{"min", -1.0}, {"max", 1.0}});
    case relu6: return add("Clamp", {value}, {{"min", 0.0}, {"max", 6.0}});
    default: fail(Result::bad_data, code, " is no fused activation");
  }
}

void Layer::output(Value value) {
  const std::uint32_t id = operation_.outputs.at(outputs_given_++);
  OperandType& expected = graph_.operands[id].type;
  require(type(value).dtype == expected.dtype(), "its result is ", to_string(type(value)));
  // NNAPI's tensors have at least one axis.
  if (!expected.is_scalar() && type(value).shape.rank() == 0)
    value = add("Reshape", {value, list({1})});
  const Shape inferred = type(value).shape;
  require(inferred.is_known(), "the shape of its result is not known before the run");
  expected.narrow(Ints(inferred.begin(), inferred.end()));
  graph_.values[id] = requantize(value, expected.quantization());
}

}  // namespace pinnace::nnapi
