// Functions of elements, and conversions.

#include <algorithm>

#include "formats/armnn/read/lowerings.hpp"
#include "ops/binary.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/compare.hpp"
#include "ops/unary.hpp"

namespace pinnace::armnn_file {
namespace {

using ops::Binary;
using ops::Compare;
using ops::Unary;

ValueId boolean_input(Layer& layer, std::size_t index) {
  const ValueId x = layer.input(index);
  require(layer.type(x).dtype == DataType::boolean, "input {} must be bool, but is {}", index,
          layer.type(x));
  return x;
}

void apply_unary(Layer& layer, Unary::Kind kind, float alpha) {
  const ValueId x = kind == Unary::Kind::bitwise_not ? boolean_input(layer, 0) : layer.input(0);
  layer.output(layer.add_rescaled(Unary{kind, alpha, kRounding}, {x}));
}

void lower_unary(Layer& layer, Unary::Kind kind) { apply_unary(layer, kind, 1); }

void lower_clamp(Layer& layer, const ops::Clamp& clamp) {
  layer.output(layer.add(clamp, {layer.input_like_output(0)}));
}

ValueId times(Layer& layer, ValueId x, float factor) {
  return factor == 1 ? x : layer.add(Binary{Binary::Kind::multiply}, {x, layer.scalar(factor)});
}

void lower_linear(Layer& layer, float a, float b) {
  const ValueId scaled = times(layer, layer.real(layer.input(0)), a);
  layer.output(b == 0 ? scaled : layer.add(Binary{}, {scaled, layer.scalar(b)}));
}

/// a tanh(bx)
void lower_tanh(Layer& layer, float a, float b) {
  if (a == 1 && b == 1) return lower_unary(layer, Unary::Kind::tanh);
  const ValueId inner = times(layer, layer.real(layer.input(0)), b);
  layer.output(times(layer, layer.add(Unary{Unary::Kind::tanh}, {inner}), a));
}

void lower_activation(Layer& layer) {
  using enum schema::ActivationKind;
  const auto& options = layer.options<schema::Activation>();
  const float a = options.a();
  const float b = options.b();
  switch (options.kind()) {
    case Sigmoid: return lower_unary(layer, Unary::Kind::logistic);
    case TanH: return lower_tanh(layer, a, b);
    case Linear: return lower_linear(layer, a, b);
    case ReLu: return lower_clamp(layer, {.min = 0});
    case BoundedReLu: return lower_clamp(layer, {.min = std::min(a, b), .max = a});
    case SoftReLu: return lower_unary(layer, Unary::Kind::softplus);
    case LeakyReLu: return apply_unary(layer, Unary::Kind::leaky_relu, a);
    case Abs: return lower_unary(layer, Unary::Kind::abs);
    case Sqrt: return lower_unary(layer, Unary::Kind::sqrt);
    case Square: return lower_unary(layer, Unary::Kind::square);
    case Elu: return apply_unary(layer, Unary::Kind::elu, a);
    case HardSwish: return lower_unary(layer, Unary::Kind::hard_swish);
    case Gelu: return lower_unary(layer, Unary::Kind::gelu);
  }
  refuse_enumerator(static_cast<int>(options.kind()), "activation");
}

void lower_elementwise_unary(Layer& layer) {
  using enum Unary::Kind;
  lower_unary(layer, counterpart(layer.options<schema::ElementwiseUnary>().kind(),
                                 {abs, rsqrt, sqrt, exp, negate, bitwise_not, log, sin, ceil},
                                 "operation"));
}

void lower_binary(Layer& layer, Binary::Kind kind) {
  layer.output(layer.add_rescaled(Binary{kind, kRounding}, {layer.input(0), layer.input(1)}));
}

void lower_elementwise_binary(Layer& layer) {
  using enum Binary::Kind;
  lower_binary(layer, counterpart(layer.options<schema::ElementwiseBinary>().kind(),
                                  {add, divide, maximum, minimum, multiply, subtract,
                                   squared_difference, power, floor_divide},
                                  "operation"));
}

void lower_logical(Layer& layer) {
  using enum Binary::Kind;
  const Binary op{counterpart(layer.options<schema::LogicalBinary>().kind(),
                              {bitwise_and, bitwise_or}, "operation")};
  layer.output(layer.add(op, {boolean_input(layer, 0), boolean_input(layer, 1)}));
}

void lower_compare(Layer& layer, Compare::Kind kind) {
  layer.output(layer.add(Compare{kind}, {layer.input(0), layer.input(1)}));
}

void lower_comparison(Layer& layer) {
  using enum Compare::Kind;
  lower_compare(layer, counterpart(layer.options<schema::Comparison>().kind(),
                                   {equal, greater, greater_equal, less, less_equal, not_equal},
                                   "operation"));
}

/// The declared type says all that there is to do.
void lower_conversion(Layer& layer) { layer.output(layer.input(0)); }

/// It ignores scales and drops fractions. To a type that can be quantized, it saturates.
void lower_cast(Layer& layer) {
  const TensorType to = layer.declared_output().type;
  ValueId value = layer.input(0);
  if (layer.type(value).dtype == to.dtype) return layer.output_stored(value);
  if (to.quantization.empty()) return layer.output(layer.add(ops::Cast{to.dtype}, {value}));
  value = layer.add(ops::Cast{DataType::float32}, {value});
  layer.output_stored(layer.add(ops::Cast{to.dtype}, {value}));
}

}  // namespace

Lowerings elementwise_lowerings() {
  using enum schema::Layer;
  return {
      {Abs, with<lower_unary, Unary::Kind::abs>},
      {Activation, lower_activation},
      {Addition, with<lower_binary, Binary::Kind::add>},
      {Cast, lower_cast},
      {Comparison, lower_comparison},
      {Dequantize, lower_conversion},
      {Division, with<lower_binary, Binary::Kind::divide>},
      {ElementwiseBinary, lower_elementwise_binary},
      {ElementwiseUnary, lower_elementwise_unary},
      {Equal, with<lower_compare, Compare::Kind::equal>},
      {Floor, with<lower_unary, Unary::Kind::floor>},
      {Greater, with<lower_compare, Compare::Kind::greater>},
      {LogicalBinary, lower_logical},
      {Maximum, with<lower_binary, Binary::Kind::maximum>},
      {Minimum, with<lower_binary, Binary::Kind::minimum>},
      {Multiplication, with<lower_binary, Binary::Kind::multiply>},
      {Prelu, with<lower_binary, Binary::Kind::prelu>},
      {Quantize, lower_conversion},
      {Rsqrt, with<lower_unary, Unary::Kind::rsqrt>},
      {Subtraction, with<lower_binary, Binary::Kind::subtract>},
  };
}

}  // namespace pinnace::armnn_file
