// Functions of elements, reductions, and changes of type.

#include "formats/tflite/lowerings.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/quantize.hpp"
#include "ops/softmax.hpp"

namespace pinnace::tflite {
namespace {

using schema::Activation;

template <class Options>
void lower_arithmetic(Layer& layer, ops::Binary::Kind kind) {
  const ValueId y =
      layer.add_quantized(ops::Binary{kind, kRounding}, {layer.input(0), layer.input(1)});
  layer.output(activate(layer, y, layer.options<Options>().fused_activation_function()));
}

/// Input 0, with its real values stored in the quantization of the output.
ValueId rescaled_input(Layer& layer) {
  const ValueId x = layer.input(0);
  const TensorType type = layer.type(x);
  if (type.quantization == layer.declared_output().quantization) return x;
  return layer.add_quantized(ops::Quantize{type.dtype, kRounding}, {x});
}

}  // namespace

ValueId activate(Layer& layer, ValueId value, Activation activation) {
  switch (activation) {
    case Activation::NONE: return value;
    case Activation::RELU: return layer.add(ops::Clamp{.min = 0}, {value});
    case Activation::RELU6: return layer.add(ops::Clamp{0, 6}, {value});
    case Activation::RELU_N1_TO_1: return layer.add(ops::Clamp{-1, 1}, {value});
    case Activation::TANH:
      // The file has no scale for what goes into the function.
      if (!layer.type(value).quantization.empty()) break;
      return layer.add(ops::Unary{ops::Unary::Kind::tanh}, {value});
    default: break;
  }
  fail(ErrorCode::unsupported, "the fused activation {} is not supported for {}",
       name_or_number(schema::EnumNameActivation, activation), layer.type(value).dtype);
}

void lower_add(Layer& layer) {
  lower_arithmetic<schema::AddOptions>(layer, ops::Binary::Kind::add);
}

void lower_sub(Layer& layer) {
  lower_arithmetic<schema::SubOptions>(layer, ops::Binary::Kind::subtract);
}

void lower_mul(Layer& layer) {
  lower_arithmetic<schema::MulOptions>(layer, ops::Binary::Kind::multiply);
}

void lower_div(Layer& layer) {
  lower_arithmetic<schema::DivOptions>(layer, ops::Binary::Kind::divide);
}

void lower_binary(Layer& layer, ops::Binary::Kind kind) {
  layer.output(layer.add_quantized(ops::Binary{kind, kRounding}, {layer.input(0), layer.input(1)}));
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

void lower_relu(Layer& layer, Activation activation) {
  layer.output(activate(layer, rescaled_input(layer), activation));
}

void lower_relu_0_to_1(Layer& layer) {
  layer.output(layer.add(ops::Clamp{0, 1}, {rescaled_input(layer)}));
}

void lower_softmax(Layer& layer) {
  const float beta = layer.options<schema::SoftmaxOptions>().beta();
  layer.output(layer.add_quantized(ops::Softmax{.beta = beta}, {layer.input(0)}));
}

void lower_reduce(Layer& layer, ops::Reduce::Kind kind) {
  const bool keep_dims = layer.options<schema::ReducerOptions>().keep_dims();
  const ValueId x = layer.input(0);
  Ints axes = layer.constant_input(1, "the axes");
  if (layer.shape(x).rank() == 0) axes.clear();  // TFLite lets a scalar have any axes.
  layer.output(layer.add_quantized(ops::Reduce{kind, axes, keep_dims, kRounding}, {x}));
}

// These take their type from the output tensor. Their options only repeat it, and often are absent.

void lower_arg_reduce(Layer& layer, ops::ArgReduce::Kind kind) {
  const ops::ArgReduce op{kind, layer.constant_scalar(1, "the axis"),
                          layer.declared_output().dtype};
  layer.output(layer.add(op, {layer.input(0)}));
}

void lower_cast(Layer& layer) {
  layer.output(layer.add_quantized(ops::Cast{layer.declared_output().dtype}, {layer.input(0)}));
}

void lower_quantize(Layer& layer) {
  const DataType to = layer.declared_output().dtype;
  if (to == DataType::int32) fail(ErrorCode::unsupported, "int32 quantization is not supported");
  layer.output(layer.add_quantized(ops::Quantize{to, kRounding}, {layer.input(0)}));
}

void lower_dequantize(Layer& layer) {
  const ValueId x = layer.input(0);
  const bool is_half = layer.type(x).dtype == DataType::float16;
  layer.output(is_half ? layer.add(ops::Cast{DataType::float32}, {x})
                       : layer.add(ops::Dequantize{}, {x}));
}

}  // namespace pinnace::tflite
