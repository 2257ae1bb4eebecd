// Functions of one or two elements.

#include <algorithm>
#include <cmath>
#include <optional>

#include "formats/tflite/lowerings.hpp"
#include "ops/binary.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/quantize.hpp"
#include "ops/unary.hpp"

namespace pinnace::tflite {
namespace {

using schema::Activation;

/// `quantization`, if its scale is within TFLite's tolerance of a power of two, with that power.
std::optional<Quantization> as_power_of_two(const Quantization& quantization) {
  if (quantization.scales.size() != 1) return {};
  const float exponent = std::log2(quantization.scales[0]);
  if (!(std::abs(exponent - std::round(exponent)) < 1e-3F)) return {};
  return Quantization{{std::exp2(std::round(exponent))}, quantization.zero_points};
}

/// With int16 scales that are all powers of two, TFLite rounds the finer operand to the output's
/// scale before it adds. Gives kNoValue for any other scales.
ValueId sum_by_shifting(Layer& layer, ops::Binary::Kind kind) {
  const TensorType declared = layer.declared_output();
  const auto a = as_power_of_two(layer.type(layer.input(0)).quantization);
  const auto b = as_power_of_two(layer.type(layer.input(1)).quantization);
  const auto y = as_power_of_two(declared.quantization);
  if (declared.dtype != DataType::int16 || !a || !b || !y) return kNoValue;
  if (std::max(a->scales[0], b->scales[0]) != y->scales[0]) return kNoValue;
  const auto shifted = [&](std::size_t index, const Quantization& exact) {
    const ValueId x = layer.relabel(layer.input(index), exact);
    if (exact == *y) return x;
    return layer.add(ops::Quantize{layer.type(x).dtype, ops::Rounding::nearest_away}, {x}, *y);
  };
  return layer.add(ops::Binary{kind, kRounding}, {shifted(0, *a), shifted(1, *b)}, *y);
}

ValueId combine(Layer& layer, ops::Binary::Kind kind) {
  return layer.add_quantized(ops::Binary{kind, kRounding}, {layer.input(0), layer.input(1)});
}

template <class Options>
void output_activated(Layer& layer, ValueId y) {
  layer.output(activate(layer, y, layer.options<Options>().fused_activation_function()));
}

template <class Options>
void lower_sum(Layer& layer, ops::Binary::Kind kind) {
  const bool may_shift = layer.has_options() && layer.options<Options>().pot_scale_int16();
  const ValueId y = may_shift ? sum_by_shifting(layer, kind) : kNoValue;
  output_activated<Options>(layer, y != kNoValue ? y : combine(layer, kind));
}

void lower_mul(Layer& layer) {
  const TensorType declared = layer.declared_output();
  const bool narrows = layer.type(layer.input(0)).dtype == DataType::int16 &&
                       size_of(declared.dtype) == 1 && declared.quantization.scales.size() == 1;
  if (!narrows) {
    return output_activated<schema::MulOptions>(layer, combine(layer, ops::Binary::Kind::multiply));
  }
  // The last step of an unrolled LSTM cell. Its product, which is below 1, is first kept in int16.
  const Quantization fine{{declared.quantization.scales[0] / 256}, {0}};
  const ValueId product = layer.add(ops::Binary{ops::Binary::Kind::multiply, kRounding},
                                    {layer.input(0), layer.input(1)}, fine);
  output_activated<schema::MulOptions>(
      layer,
      layer.add_quantized(ops::Quantize{declared.dtype, ops::Rounding::nearest_away}, {product}));
}

void lower_div(Layer& layer) {
  output_activated<schema::DivOptions>(layer, combine(layer, ops::Binary::Kind::divide));
}

void lower_add_n(Layer& layer) {
  ValueId sum = layer.input(0);
  if (!layer.type(sum).quantization.empty()) {
    fail(ErrorCode::unsupported, "it is not supported on quantized {}", layer.type(sum).dtype);
  }
  for (std::size_t index = 1; index < layer.input_count(); ++index) {
    sum = layer.add(ops::Binary{ops::Binary::Kind::add}, {sum, layer.input(index)});
  }
  layer.output(sum);
}

/// For the operators that TFLite applies to stored values, whatever their scales.
void lower_on_stored(Layer& layer, ops::Binary::Kind kind) {
  layer.output(layer.add(ops::Binary{kind},
                         {layer.relabel(layer.input(0), {}), layer.relabel(layer.input(1), {})}));
}

void lower_binary(Layer& layer, ops::Binary::Kind kind) { layer.output(combine(layer, kind)); }

void lower_prelu(Layer& layer) {
  const ValueId x = layer.input(0);
  ValueId slopes = layer.input(1);
  const TensorType type = layer.type(slopes);
  if (layer.type(x).dtype == DataType::int16 && type.dtype == DataType::int8) {
    slopes = layer.add(ops::Cast{DataType::int16}, {slopes}, type.quantization);
  }
  layer.output(layer.add_quantized(ops::Binary{ops::Binary::Kind::prelu, kRounding}, {x, slopes}));
}

void lower_extremum(Layer& layer, ops::Binary::Kind kind) {
  // TFLite compares the stored values, whatever their scales.
  const Quantization quantization = layer.declared_output().quantization;
  const ValueId a = layer.relabel(layer.input(0), quantization);
  const ValueId b = layer.relabel(layer.input(1), quantization);
  layer.output(layer.add(ops::Binary{kind, kRounding}, {a, b}, quantization));
}

void lower_unary(Layer& layer, ops::Unary::Kind kind) {
  layer.output(
      layer.add_quantized(ops::Unary{.kind = kind, .rounding = kRounding}, {layer.input(0)}));
}

void lower_leaky_relu(Layer& layer) {
  const float alpha = layer.options<schema::LeakyReluOptions>().alpha();
  layer.output(layer.add_quantized(ops::Unary{ops::Unary::Kind::leaky_relu, alpha, kRounding},
                                   {layer.input(0)}));
}

void lower_gelu(Layer& layer) {
  const bool approximate = layer.options<schema::GeluOptions>().approximate();
  lower_unary(layer, approximate ? ops::Unary::Kind::gelu_tanh : ops::Unary::Kind::gelu);
}

/// Input 0, with its real values stored in the quantization of the output.
ValueId rescaled_input(Layer& layer) {
  const ValueId x = layer.input(0);
  if (layer.type(x).quantization == layer.declared_output().quantization) return x;
  // With a slope of 1 this only rescales, by the multiplier that TFLite's ReLUs use.
  return layer.add_quantized(ops::Unary{ops::Unary::Kind::leaky_relu, 1, kRounding}, {x});
}

void lower_relu(Layer& layer, Activation activation) {
  layer.output(activate(layer, rescaled_input(layer), activation));
}

void lower_relu_0_to_1(Layer& layer) {
  layer.output(layer.add(ops::Clamp{0, 1}, {rescaled_input(layer)}));
}

}  // namespace

Lowerings elementwise_lowerings() {
  using enum schema::BuiltinOperator;
  return {
      {ABS, with<lower_unary, ops::Unary::Kind::abs>},
      {ADD, with<lower_sum<schema::AddOptions>, ops::Binary::Kind::add>},
      {ADD_N, lower_add_n},
      {ATAN2, with<lower_binary, ops::Binary::Kind::atan2>},
      {BITWISE_XOR, with<lower_on_stored, ops::Binary::Kind::bitwise_xor>},
      {CEIL, with<lower_unary, ops::Unary::Kind::ceil>},
      {COMPLEX_ABS, with<lower_unary, ops::Unary::Kind::abs>},
      {COS, with<lower_unary, ops::Unary::Kind::cos>},
      {DIV, lower_div},
      {ELU, with<lower_unary, ops::Unary::Kind::elu>},
      {EXP, with<lower_unary, ops::Unary::Kind::exp>},
      {FLOOR, with<lower_unary, ops::Unary::Kind::floor>},
      {FLOOR_DIV, with<lower_on_stored, ops::Binary::Kind::floor_divide>},
      {FLOOR_MOD, with<lower_on_stored, ops::Binary::Kind::floor_modulo>},
      {GELU, lower_gelu},
      {HARD_SWISH, with<lower_unary, ops::Unary::Kind::hard_swish>},
      {IMAG, with<lower_unary, ops::Unary::Kind::imaginary>},
      {LEAKY_RELU, lower_leaky_relu},
      {LOG, with<lower_unary, ops::Unary::Kind::log>},
      {LOGISTIC, with<lower_unary, ops::Unary::Kind::logistic>},
      {MAXIMUM, with<lower_extremum, ops::Binary::Kind::maximum>},
      {MINIMUM, with<lower_extremum, ops::Binary::Kind::minimum>},
      {MUL, lower_mul},
      {NEG, with<lower_unary, ops::Unary::Kind::negate>},
      {POW, with<lower_binary, ops::Binary::Kind::power>},
      {PRELU, lower_prelu},
      {RELU, with<lower_relu, Activation::RELU>},
      {RELU6, with<lower_relu, Activation::RELU6>},
      {RELU_0_TO_1, lower_relu_0_to_1},
      {RELU_N1_TO_1, with<lower_relu, Activation::RELU_N1_TO_1>},
      {RIGHT_SHIFT, with<lower_on_stored, ops::Binary::Kind::shift_right>},
      {ROUND, with<lower_unary, ops::Unary::Kind::round>},
      {RSQRT, with<lower_unary, ops::Unary::Kind::rsqrt>},
      {SIGN, with<lower_unary, ops::Unary::Kind::sign>},
      {SIN, with<lower_unary, ops::Unary::Kind::sin>},
      {SQRT, with<lower_unary, ops::Unary::Kind::sqrt>},
      {SQUARE, with<lower_unary, ops::Unary::Kind::square>},
      {SQUARED_DIFFERENCE, with<lower_binary, ops::Binary::Kind::squared_difference>},
      {SUB, with<lower_sum<schema::SubOptions>, ops::Binary::Kind::subtract>},
      {TANH, with<lower_unary, ops::Unary::Kind::tanh>},
  };
}

}  // namespace pinnace::tflite
