// Quantizing, and products of quantized tensors. One with a quantized result is lowered as it is
// defined, in real numbers, and a pass puts it on integers as it does a QDQ graph.
#include <cstddef>
#include <cstdint>
#include <span>

#include "formats/onnx/layer.hpp"
#include "formats/onnx/products.hpp"
#include "formats/onnx/scaling.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "formats/onnx/windows.hpp"
#include "graph/type_check.hpp"
#include "ops/dynamic_quantize.hpp"
#include "ops/mat_mul.hpp"
#include "ops/rules.hpp"

namespace pinnace::onnx {
namespace {

/// Of QuantizeLinear and DequantizeLinear.
Scaling read_linear_scaling(Layer& layer) {
  const Scaling scaling{layer.input(1), layer.named_input(2).term, layer.integer("axis", 1),
                        layer.integer("block_size", 0)};
  ops::require_setting(scaling.block_size, 0, "block_size");
  const Shape shape = scaling.scale.shape();
  if (shape.element_count() == 1) return {scaling.scale, scaling.zero_point, scaling.axis};
  require(scaling.block_size > 0 || shape.rank() == 1, "scales of the shape {} need a block_size",
          shape);
  return scaling;
}

DataType division_precision(Layer& layer, Term scale) {
  if (!is_float(scale.dtype())) return layer.data_type("precision", DataType::float64);
  return layer.data_type("precision", layer.opset() >= 23 ? scale.dtype() : DataType::float32);
}

Term lower_quantize_linear(Layer& layer) {
  const Scaling scaling = read_linear_scaling(layer);
  ElementType to{DataType::uint8};
  if (const std::int64_t code = layer.integer("output_dtype", 0); code != 0) {
    to = element_type(code);
  } else if (scaling.zero_point) {
    to = {scaling.zero_point.dtype(), layer.named_input(2).is_4_bit};
  }
  layer.attribute("saturate");  // It is for float8 alone.
  const Term x = cast(layer.input(0), division_precision(layer, scaling.scale));
  layer.set_output(0, quantize(x, scaling, to), to.is_4_bit);
  return {};
}

Term lower_dequantize_linear(Layer& layer) {
  const Term x = layer.named_input(0).term;
  require(static_cast<bool>(x), "input 0 is missing");
  const Scaling scaling = read_linear_scaling(layer);
  return cast(dequantize(x, scaling), layer.data_type("output_dtype", scaling.scale.dtype()));
}

Term lower_dynamic_quantize_linear(Layer& layer) {
  layer.set_outputs(emit_all(ops::DynamicQuantize{}, {layer.input(0)}));
  return {};
}

Term lower_mat_mul_integer(Layer& layer) {
  return integer_matrix_product(layer.input(0), layer.optional_input(2), layer.input(1),
                                layer.optional_input(3));
}

Term lower_conv_integer(Layer& layer) {
  const Term x = layer.input(0);
  const Term weights = layer.input(1);
  const ops::Convolution op = read_convolution(layer, x, weights);
  const std::int64_t count = weights.shape().element_count();
  return channels_first(integer_sums(
      channels_last(x), {{}, layer.optional_input(2), -1}, weights,
      {{}, layer.optional_input(3), 0}, count > 0 ? count / weights.size(0) : kUnknown,
      [&](Term image, Term filters) { return emit(op, {image, channels_last(filters)}); }));
}

/// An int32 bias as real numbers. Its channels are last.
Term real_bias(Term bias, const Scaling& of_x, const Scaling& of_weights) {
  if (!bias) return {};
  const Term unit = flatten(widened(of_x.scale)) * flatten(widened(of_weights.scale));
  return cast(bias, DataType::float32) * unit;
}

/// As the scale at input `first` and the zero point after it say.
Term quantized_product(Layer& layer, Term real, std::size_t first, std::int64_t axis) {
  return quantize(real, read_scaling(layer, first, axis), {layer.input(first + 1).dtype()});
}

Term lower_q_linear_conv(Layer& layer) {
  const Scaling of_x = read_scaling(layer, 1);
  const Scaling of_weights = read_scaling(layer, 4, 0);
  const Term x = dequantize(layer.input(0), of_x);
  const Term weights = dequantize(layer.input(3), of_weights);
  const Term y = emit(read_convolution(layer, x, weights),
                      {channels_last(x), channels_last(weights),
                       real_bias(layer.optional_input(8), of_x, of_weights)});
  return quantized_product(layer, channels_first(y), 6, 1);
}

Term lower_q_linear_mat_mul(Layer& layer) {
  const Term a = dequantize(layer.input(0), read_scaling(layer, 1, -2));
  const Term b = dequantize(layer.input(3), read_scaling(layer, 4, -1));
  const Term y = with_vectors_as_matrices(
      a, b, [](Term rows, Term columns) { return matrix_product(rows, columns); });
  return quantized_product(layer, y, 6, -2);
}

Term lower_q_gemm(Layer& layer) {
  const ops::MatMul op{layer.flag("transA"), layer.flag("transB")};
  const Scaling of_a = read_scaling(layer, 1);
  const Scaling of_b = read_scaling(layer, 4, op.transpose_b ? 0 : 1);
  const Term a = dequantize(layer.input(0), of_a);
  const Term b = dequantize(layer.input(3), of_b);
  const Term bias = real_bias(layer.optional_input(6), of_a, of_b);
  const bool is_by_column = !bias || bias.shape() == Shape{b.size(of_b.axis)};
  const Term y = scaled(is_by_column ? emit(op, {a, b, bias}) : emit(op, {a, b}) + bias,
                        layer.real("alpha", 1));
  return layer.optional_input(7) ? quantized_product(layer, y, 7, 0) : y;
}

Term lower_dynamic_quantize_mat_mul(Layer& layer) {
  const Terms a = emit_all(ops::DynamicQuantize{}, {layer.input(0)});
  const Term y =
      scaled_matrix_product(a[0], {a[1], a[2]}, layer.input(1), read_scaling(layer, 2, -1));
  return layer.optional_input(4) ? y + layer.input(4) : y;
}

/// A vector of scales goes with the result's columns, whichever factor has it: ONNX Runtime's
/// optimizer may write the two in either order.
Term lower_mat_mul_integer_to_float(Layer& layer) {
  const Term y =
      scaled_matrix_product(layer.input(0), {layer.input(2), layer.optional_input(4), -1},
                            layer.input(1), {layer.input(3), layer.optional_input(5), -1});
  const Term bias = widened(layer.optional_input(6));
  return cast(bias ? y + bias : y, layer.input(2).dtype());
}

}  // namespace

std::span<const Row> quantization_rows() {
  static constexpr Row kRows[] = {
      {"ConvInteger", 10, lower_conv_integer},
      {"DequantizeLinear", 10, lower_dequantize_linear},
      {"DynamicQuantizeLinear", 11, lower_dynamic_quantize_linear},
      {"MatMulInteger", 10, lower_mat_mul_integer},
      {"QLinearConv", 10, lower_q_linear_conv},
      {"QLinearMatMul", 10, lower_q_linear_mat_mul},
      {"QuantizeLinear", 10, lower_quantize_linear},
      {"com.microsoft.DequantizeLinear", 1, lower_dequantize_linear},
      {"com.microsoft.DynamicQuantizeMatMul", 1, lower_dynamic_quantize_mat_mul},
      {"com.microsoft.MatMulIntegerToFloat", 1, lower_mat_mul_integer_to_float},
      {"com.microsoft.QGemm", 1, lower_q_gemm},
      {"com.microsoft.QuantizeLinear", 1, lower_quantize_linear},
  };
  return kRows;
}

}  // namespace pinnace::onnx
