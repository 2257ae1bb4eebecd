// Functions of elements, and conversions.

#include <limits>
#include <string>

#include "layer.hpp"

namespace pinnace::nnapi {
namespace {

constexpr TypeSet kCastable = kFloats | kInt32s | only(OperandCode::tensor_quant8_asymm);

void lower_unary(Layer& layer, const char* kind) {
  layer.output(layer.add_rescaled("Unary", {layer.input(0)}, {{"kind", kind}}));
}

void lower_elu(Layer& layer) {
  // NNAPI's formula is then another function than ours.
  require(layer.real(1) >= 0, "a negative alpha is not supported");
  layer.output(layer.add("Unary", {layer.input(0)}, {{"kind", "elu"}, {"alpha", layer.real(1)}}));
}

Lowering clamp_to(double least, double most) {
  return [=](Layer& layer) {
    layer.output(layer.add("Clamp", {layer.input(0)}, {{"min", least}, {"max", most}}));
  };
}

void lower_binary(Layer& layer, const char* kind) {
  const Value result =
      layer.add_rescaled("Binary", {layer.input(0), layer.input(1)}, {{"kind", kind}});
  layer.output(layer.input_count() == 3 ? layer.activate(result, 2) : result);
}

void lower_division(Layer& layer) {
  if (layer.declared(0).code != OperandCode::tensor_int32) return lower_binary(layer, "divide");
  // Binary fails the run at a divisor of 0, where NNAPI leaves only that element undefined.
  const auto number = [&](std::int32_t n) { return layer.constant({DataType::int32, {}, &n}); };
  const Value is_zero = layer.add("Compare", {layer.input(1), number(0)}, {{"kind", "equal"}});
  const Value divisor = layer.add("Select", {is_zero, number(1), layer.input(1)});
  layer.output(layer.activate(
      layer.add("Binary", {layer.input(0), divisor}, {{"kind", "floor_divide"}}), 2));
}

void lower_comparison(Layer& layer, const char* kind) {
  layer.output(layer.add("Compare", {layer.input(0), layer.input(1)}, {{"kind", kind}}));
}

void lower_cast(Layer& layer) {
  const OperandCode from = layer.declared(0).code;
  const OperandType& to = layer.declared_output();
  require(from == to.code || ((only(from) | only(to.code)) & ~kCastable) == 0,
          "NNAPI has no such cast");
  Value value = layer.input(0);
  // Android saturates, where Cast would wrap around.
  if (from == OperandCode::tensor_int32 && to.dtype() == DataType::uint8) {
    value = layer.add("Clamp", {value}, {{"min", 0.0}, {"max", 255.0}});
  }
  layer.output(
      layer.add("Cast", {value}, {{"to", std::string(to_string(to.dtype()))}}, to.quantization()));
}

void lower_quantize(Layer& layer) {
  const OperandType& to = layer.declared_output();
  layer.output(layer.add("Quantize", {layer.cast(layer.input(0), DataType::float32)},
                         {{"to", std::string(to_string(to.dtype()))}, {"rounding", "nearest_away"}},
                         to.quantization()));
}

void lower_dequantize(Layer& layer) {
  layer.output(
      layer.cast(layer.add("Dequantize", {layer.input(0)}), layer.declared_output().dtype()));
}

}  // namespace

OperationKinds elementwise_kinds() {
  const auto unary = [](int code, const char* name, TypeSet types, const Lowering& lower) {
    return OperationKind{code, name, types, {kSame}, kSame, lower};
  };
  const auto binary = [](int code, const char* name, TypeSet types, const char* kind) {
    return OperationKind{code, name, types, {2 * kSame}, kSame, with(lower_binary, kind)};
  };
  const auto comparison = [](int code, const char* name, const char* kind) {
    return OperationKind{code,
                         name,
                         kNumbers | kBooleans,
                         {2 * kSame},
                         one_of(kBooleans),
                         with(lower_comparison, kind)};
  };
  const std::vector activated{2 * kSame + kInt};
  const TypeSet cast_types = kAnyTensors & ~only(OperandCode::tensor_quant8_symm_per_channel);
  return {
      unary(38, "ABS", kFloats | kInt32s, with(lower_unary, "abs")),
      unary(67, "NEG", kFloats | kInt32s, with(lower_unary, "negate")),
      unary(49, "EXP", kFloats, with(lower_unary, "exp")),
      unary(8, "FLOOR", kFloats, with(lower_unary, "floor")),
      unary(60, "LOG", kFloats, with(lower_unary, "log")),
      unary(83, "RSQRT", kFloats, with(lower_unary, "rsqrt")),
      unary(85, "SIN", kFloats, with(lower_unary, "sin")),
      unary(88, "SQRT", kFloats, with(lower_unary, "sqrt")),
      unary(99, "HARD_SWISH", kReals, with(lower_unary, "hard_swish")),
      unary(14, "LOGISTIC", kReals, with(lower_unary, "logistic")),
      unary(28, "TANH", kReals, with(lower_unary, "tanh")),
      unary(62, "LOGICAL_NOT", kBooleans, with(lower_unary, "bitwise_not")),
      unary(19, "RELU", kReals, clamp_to(0, std::numeric_limits<double>::infinity())),
      unary(20, "RELU1", kReals, clamp_to(-1, 1)),
      unary(21, "RELU6", kReals, clamp_to(0, 6)),
      {98, "ELU", kFloats, {kSame + kReal}, kSame, lower_elu},
      {0, "ADD", kNumbers, activated, kSame, with(lower_binary, "add")},
      {36, "SUB", kNumbers, activated, kSame, with(lower_binary, "subtract")},
      {18, "MUL", kNumbers, activated, kSame, with(lower_binary, "multiply")},
      {30, "DIV", kFloats | kInt32s, activated, kSame, lower_division},
      binary(65, "MAXIMUM", kNumbers, "maximum"),
      binary(66, "MINIMUM", kNumbers, "minimum"),
      binary(71, "PRELU", kReals, "prelu"),
      binary(61, "LOGICAL_AND", kBooleans, "bitwise_and"),
      binary(63, "LOGICAL_OR", kBooleans, "bitwise_or"),
      comparison(48, "EQUAL", "equal"),
      comparison(68, "NOT_EQUAL", "not_equal"),
      comparison(53, "GREATER", "greater"),
      comparison(54, "GREATER_EQUAL", "greater_equal"),
      comparison(58, "LESS", "less"),
      comparison(59, "LESS_EQUAL", "less_equal"),
      {45, "CAST", cast_types, {kSame}, one_of(cast_types), lower_cast},
      {72, "QUANTIZE", kFloats, {kSame}, one_of(kBytes), lower_quantize},
      {6, "DEQUANTIZE", kBytes | kSymmetricBytes, {kSame}, one_of(kFloats), lower_dequantize},
  };
}

}  // namespace pinnace::nnapi
