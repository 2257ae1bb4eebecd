// Convolutions and products of matrices.

#include <algorithm>
#include <cmath>
#include <utility>

#include "image.hpp"

namespace pinnace::nnapi {
namespace {

/// Input 2. Its integers count steps of the input's scale times the weights', so a scale of its own
/// must agree, to TFLite's tolerance.
Value checked_bias(Layer& layer) {
  const double scale = layer.declared(2).scale;
  const double product = double{layer.declared(0).scale} * layer.declared(1).scale;
  require(scale == 0 || product == 0 ||
              std::abs(scale - product) <= 0.02 * layer.declared_output().scale,
          "the scale of the bias is ", scale, ", and must be ", product);
  return layer.input(2, 1);
}

void convolve(Layer& layer, Window window, Value weights, std::int64_t groups) {
  const ImageLayout layout(layer, window.layout);
  window.attributes.emplace_back("groups", groups);
  const Value sums = layer.add_rescaled(
      "Convolution", {layout.input(), weights, checked_bias(layer)}, window.attributes);
  layout.output(layer.activate(sums, window.activation));
}

void lower_convolution(Layer& layer) { convolve(layer, Window(layer, 3, 0), layer.input(1, 4), 1); }

void lower_grouped_convolution(Layer& layer) {
  const Window window(layer, 3, 1);
  convolve(layer, window, layer.input(1, 4), layer.integer(window.own));
}

/// [1, height, width, out] as [out, height, width, 1]. Constants are moved here, so that a backend
/// sees constant weights even in a model that is not optimized.
Value depthwise_weights(Layer& layer) {
  const Shape shape = layer.shape(1);
  require(shape.rank() == 4 && shape[0] == 1, "the filter cannot be ", to_string(shape));
  if (!layer.is_constant(1))
    return layer.add("Transpose", {layer.input(1)}, {{"permutation", {3, 1, 2, 0}}});

  const OperandType& type = layer.declared(1);
  Quantization quantization = type.quantization();
  require(!quantization.is_per_axis() || quantization.axis == 3,
          "the filter's channels are not axis 3");
  quantization.axis = 0;
  const std::span from = layer.bytes(1);
  std::vector<std::byte> to(from.size());
  const auto size = static_cast<std::int64_t>(size_of(type.dtype()));
  const std::int64_t taps = shape[1] * shape[2];
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    for (std::int64_t out = 0; out < shape[3]; ++out) {
      std::copy_n(from.data() + (tap * shape[3] + out) * size, size,
                  to.data() + (out * taps + tap) * size);
    }
  }
  return layer.constant({type.dtype(), {shape[3], shape[1], shape[2], 1}, to.data()}, quantization);
}

void lower_depthwise_convolution(Layer& layer) {
  const Window window(layer, 3, 1);
  const Value weights = depthwise_weights(layer);
  const std::int64_t channels =
      layer.type(layer.input(0, 4)).shape[layer.flag(window.layout) ? 1 : 3];
  require(layer.shape(1)[3] == channels * layer.integer(window.own), "the filter does not have ",
          layer.integer(window.own), " outputs for each of ", channels, " channels");
  convolve(layer, window, weights, channels);
}

/// The height and width that input 3 asks for, which must be such that the convolution from them
/// has the input's.
Ints transposed_sizes(const Layer& layer, const Window& window, const ImageLayout& layout,
                      const Shape& image) {
  Ints wanted = layer.integers(3, {4});
  if (layout.is_nchw()) std::rotate(wanted.begin() + 1, wanted.begin() + 2, wanted.end());
  const Shape filter = layer.shape(1);
  bool fits = wanted[0] == image[0] && wanted[3] == filter[0];
  for (const std::size_t axis : {1, 2}) {
    const std::int64_t room = wanted[axis] - (window.is_same ? 1 : filter[axis]);
    const std::int64_t stride = window.strides[axis - 1];
    fits = fits && room >= 0 && stride > 0 && room / stride + 1 == image[axis];
  }
  require(fits, "the output's shape does not fit the input and the filter");
  return {wanted[1], wanted[2]};
}

void lower_transposed_convolution(Layer& layer) {
  const bool has_shape = !layer.declared(3).is_scalar();
  const Window window(layer, has_shape ? 4 : 3, 0);
  const ImageLayout layout(layer, window.layout);
  std::vector inputs{layout.input(), layer.input(1, 4), checked_bias(layer)};
  if (has_shape)
    inputs.push_back(
        layer.list(transposed_sizes(layer, window, layout, layer.type(inputs[0]).shape)));
  const Value sums = layer.add_rescaled("TransposedConvolution", inputs, window.attributes);
  layout.output(layer.activate(sums, window.activation));
}

void lower_fully_connected(Layer& layer) {
  const Value weights = layer.input(1, 2);
  const std::int64_t depth = layer.shape(1)[1];
  Value rows = layer.input(0);
  if (layer.shape(0).rank() != 2 || layer.shape(0)[1] != depth) {
    rows = layer.add("Reshape", {rows, layer.list({-1, depth})});
  }
  layer.output(layer.activate(
      layer.add_rescaled("FullyConnected", {rows, weights, checked_bias(layer)}), 3));
}

/// MatMul takes no int32, so this sums all products: [..., rows, depth, 1] × [..., 1, depth,
/// columns].
Value multiply_int32_matrices(Layer& layer) {
  const auto matrices = [&](std::size_t index) {
    const auto rank = static_cast<std::int64_t>(layer.shape(index).rank());
    require(rank >= 2, "input ", index, " has no matrices");
    if (!layer.flag(2 + index)) return layer.input(index);
    Ints order;
    for (std::int64_t axis = 0; axis < rank - 2; ++axis) order.push_back(axis);
    order.insert(order.end(), {rank - 1, rank - 2});
    return layer.add("Transpose", {layer.input(index)}, {{"permutation", order}});
  };
  const Value left = matrices(0);
  const Value right = matrices(1);
  const Shape right_shape = layer.type(right).shape;
  require(layer.type(left).shape.back() == right_shape[right_shape.rank() - 2],
          "the matrices differ in depth");
  const Value products = layer.add("Binary",
                                   {layer.add("Unsqueeze", {left}, {{"axes", {-1}}}),
                                    layer.add("Unsqueeze", {right}, {{"axes", {-3}}})},
                                   {{"kind", "multiply"}});
  return layer.add("Reduce", {products}, {{"kind", "sum"}, {"axes", {-2}}});
}

void lower_batch_matmul(Layer& layer) {
  if (layer.declared(0).code == OperandCode::tensor_int32)
    return layer.output(multiply_int32_matrices(layer));
  layer.output(
      layer.add_rescaled("MatMul", {layer.input(0), layer.input(1)},
                         {{"transpose_a", layer.flag(2)}, {"transpose_b", layer.flag(3)}}));
}

}  // namespace

OperationKinds product_kinds() {
  const Slots tensors = kSame + kWeights + kBias;
  const auto forms = [&](std::size_t own_count, const Slots& rest) {
    return std::vector{tensors + explicit_window(own_count) + rest,
                       tensors + implicit_window(own_count) + rest};
  };
  const Slots dilated = kMayEnd + kFlag + kMayEnd + 2 * kInt;
  const std::vector transposed{tensors + explicit_window(0) + kFlag,
                               tensors + kList + implicit_window(0) + kFlag};
  const TypeSet matrices = kFloats | kInt32s | only(OperandCode::tensor_quant8_asymm_signed);
  return {
      {3, "CONV_2D", kReals, forms(0, dilated), kSame, lower_convolution},
      {4, "DEPTHWISE_CONV_2D", kReals, forms(1, dilated), kSame, lower_depthwise_convolution},
      {55, "GROUPED_CONV_2D", kReals, forms(1, kFlag), kSame, lower_grouped_convolution},
      {91, "TRANSPOSE_CONV_2D", kReals, transposed, kSame, lower_transposed_convolution},
      {9, "FULLY_CONNECTED", kReals, {2 * kSame + kBias + kInt}, kSame, lower_fully_connected},
      {102,
       "BATCH_MATMUL",
       matrices,
       {2 * kSame + kMayEnd + kFlag + kMayEnd + kFlag},
       kSame,
       lower_batch_matmul},
  };
}

}  // namespace pinnace::nnapi
