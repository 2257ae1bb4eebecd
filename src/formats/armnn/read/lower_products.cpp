// Weighted sums. Releases moved the weights of one kind of layer after another onto input slots,
// all under one version number, so each layer is asked where its own are.

#include <numeric>
#include <utility>

#include "formats/armnn/read/lowerings.hpp"
#include "ops/convolution.hpp"
#include "ops/fully_connected.hpp"
#include "ops/mat_mul.hpp"
#include "ops/rules.hpp"
#include "ops/transposed_convolution.hpp"

namespace pinnace::armnn_file {
namespace {

ValueId weights_of(Layer& layer, const schema::Tensor* held, std::size_t rank) {
  const ValueId weights = held != nullptr ? layer.tensor(held, "its weights") : layer.input(1);
  require(layer.shape(weights).rank() == rank, "its weights must have {} dimensions, but are {}",
          rank, layer.type(weights));
  return weights;
}

/// It keeps its scales for the operator to check, as Arm NN's backends differ on wrong ones.
ValueId bias_of(Layer& layer, bool has_bias, const schema::Tensor* held) {
  if (!has_bias) return kNoValue;
  ValueId bias = held != nullptr ? layer.tensor(held, "its bias") : layer.input(2);
  if (layer.shape(bias).rank() != 1) bias = layer.reshape(bias, {kUnknown});
  if (layer.type(bias).dtype != DataType::int32) return bias;
  Quantization scales =
      layer.file().scales_of(held != nullptr ? *held->type() : layer.declared_input(2));
  scales.axis = 0;
  return layer.relabel(bias, scales);
}

template <class Options>
ops::Window window_of(const Options& options) {
  return {.strides = {options.stride_y(), options.stride_x()},
          .pads_before = {options.top(), options.left()},
          .pads_after = {options.bottom(), options.right()}};
}

void convolve_2d(Layer& layer, ValueId x, ValueId weights, std::int64_t groups) {
  const auto& options = layer.options<schema::Convolution2d>();
  ops::Convolution op{.window = window_of(options), .groups = groups, .rounding = kRounding};
  op.window.dilations = {options.dilation_y(), options.dilation_x()};
  const ValueId bias =
      bias_of(layer, options.has_bias(), layer.table<schema::Convolution2d>().bias());
  layer.output(
      from_channels_last(layer, layer.add_rescaled(op, {x, weights, bias}), options.layout()));
}

void lower_convolution_2d(Layer& layer) {
  const schema::Layout layout = layer.options<schema::Convolution2d>().layout();
  const ValueId x = to_channels_last(layer, layer.input_of_rank(0, 4), layout);
  const ValueId weights = weights_of(layer, layer.table<schema::Convolution2d>().weights(), 4);
  convolve_2d(layer, x, to_channels_last(layer, weights, layout), 1);
}

/// From [multiplier, channels, height, width]. Several scales are one for each output channel,
/// whatever axis the file names.
ValueId old_depthwise_weights(Layer& layer, const schema::Tensor* held) {
  ValueId weights = held != nullptr ? layer.unscaled_tensor(held, "its weights") : layer.input(1);
  Quantization scales = layer.file()
                            .declared(held != nullptr ? *held->type() : layer.declared_input(1))
                            .type.quantization;
  scales.axis = 0;
  const Shape shape = layer.shape(weights);
  require(shape.rank() == 4, "its weights must have 4 dimensions, but are {}", shape);
  weights = layer.transpose(layer.relabel(weights, {}), {1, 0, 2, 3});
  return layer.relabel(layer.reshape(weights, {kUnknown, shape[2], shape[3], 1}), scales);
}

void lower_depthwise(Layer& layer) {
  const schema::Layout layout = layer.options<schema::Convolution2d>().layout();
  const ValueId x = to_channels_last(layer, layer.input_of_rank(0, 4), layout);
  const std::int64_t channels = layer.shape(x).back();
  if (channels == kUnknown) fail(ErrorCode::unsupported, "its input's channels must be known");
  const schema::Tensor* held = layer.table<schema::Convolution2d>().weights();
  const ValueId weights = layer.file().has_old_depthwise_weights()
                              ? old_depthwise_weights(layer, held)
                              : layer.transpose(weights_of(layer, held, 4), {3, 1, 2, 0});
  convolve_2d(layer, x, weights, channels);
}

/// The weights are [depth, height, width, in, out] in either layout.
void lower_convolution_3d(Layer& layer) {
  const auto& options = layer.options<schema::Convolution3d>();
  const ops::Convolution op{
      .window = {.strides = {options.stride_z(), options.stride_y(), options.stride_x()},
                 .dilations = {options.dilation_z(), options.dilation_y(), options.dilation_x()},
                 .pads_before = {options.front(), options.top(), options.left()},
                 .pads_after = {options.back(), options.bottom(), options.right()}},
      .rounding = kRounding};
  const ValueId y =
      layer.add_rescaled(op, {to_channels_last(layer, layer.input_of_rank(0, 5), options.layout()),
                              layer.transpose(weights_of(layer, nullptr, 5), {4, 0, 1, 2, 3}),
                              bias_of(layer, options.has_bias(), nullptr)});
  layer.output(from_channels_last(layer, y, options.layout()));
}

/// The file has no field for the size that Arm NN's API lets a caller ask for.
ValueId declared_image_size(Layer& layer, schema::Layout layout) {
  const Shape shape = layer.declared_output().type.shape;
  if (shape.rank() != 4) return kNoValue;
  const std::size_t height = has_channels_first(layout) ? 2 : 1;
  if (shape[height] == kUnknown || shape[height + 1] == kUnknown) return kNoValue;
  return layer.integers({shape[height], shape[height + 1]});
}

void lower_transpose_convolution(Layer& layer) {
  const auto& table = layer.table<schema::TransposeConvolution2d>();
  const auto& options = layer.options<schema::TransposeConvolution2d>();
  const schema::Layout layout = options.layout();
  const ValueId y = layer.add_rescaled(
      ops::TransposedConvolution{window_of(options), kRounding},
      {to_channels_last(layer, layer.input_of_rank(0, 4), layout),
       to_channels_last(layer, weights_of(layer, table.weights(), 4), layout),
       bias_of(layer, options.has_bias(), table.bias()), declared_image_size(layer, layout)});
  layer.output(from_channels_last(layer, y, layout));
}

void lower_fully_connected(Layer& layer) {
  const auto& table = layer.table<schema::FullyConnected>();
  const auto& options = layer.options<schema::FullyConnected>();
  ValueId x = layer.input(0);
  ValueId weights = weights_of(layer, table.weights(), 2);
  if (!options.transposed()) weights = layer.transpose(weights, {1, 0});
  if (layer.shape(x).rank() != 2) x = layer.reshape(x, {kUnknown, layer.shape(weights)[1]});
  layer.output(layer.add_rescaled(ops::FullyConnected{kRounding},
                                  {x, weights, bias_of(layer, options.has_bias(), table.bias())}));
}

/// With the channels last, the matrices lie along the two axes before them. `steps` of 2 moves the
/// channels in front of the matrices, and 1 moves them back.
ValueId rotate_last_three(Layer& layer, ValueId value, int steps) {
  Ints axes(layer.shape(value).rank());
  require(axes.size() >= 3, "{} has no channels after its matrices", layer.shape(value));
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.end() - 3, axes.end() - 3 + steps, axes.end());
  return layer.transpose(value, axes);
}

void lower_batch_mat_mul(Layer& layer) {
  const auto& options = layer.options<schema::BatchMatMul>();
  if (options.adjoint_x() || options.adjoint_y()) {
    fail(ErrorCode::unsupported, "the adjoint, which is the adjugate matrix, is not supported");
  }
  const bool matrices_are_last = has_channels_first(options.layout_x());
  require(matrices_are_last == has_channels_first(options.layout_y()),
          "its inputs must both have their channels first, or both last");
  std::vector inputs{layer.input(0), layer.input(1)};
  for (ValueId& input : inputs) {
    if (!matrices_are_last) input = rotate_last_three(layer, input, 2);
  }
  const ValueId y = layer.add_rescaled(
      ops::MatMul{options.transpose_x(), options.transpose_y(), kRounding}, std::move(inputs));
  layer.output(matrices_are_last ? y : rotate_last_three(layer, y, 1));
}

}  // namespace

Lowerings product_lowerings() {
  using enum schema::Layer;
  return {
      {BatchMatMul, lower_batch_mat_mul},
      {Convolution2d, lower_convolution_2d},
      {Convolution3d, lower_convolution_3d},
      {DepthwiseConvolution2d, lower_depthwise},
      {FullyConnected, lower_fully_connected},
      {TransposeConvolution2d, lower_transpose_convolution},
  };
}

}  // namespace pinnace::armnn_file
