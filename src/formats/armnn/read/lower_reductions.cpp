// Reductions and normalizations.

#include <numeric>

#include "formats/armnn/read/lowerings.hpp"
#include "ops/arg_reduce.hpp"
#include "ops/binary.hpp"
#include "ops/normalize.hpp"
#include "ops/reduce.hpp"
#include "ops/softmax.hpp"
#include "ops/unary.hpp"

namespace pinnace::armnn_file {
namespace {

Ints spatial_axes(schema::Layout layout) {
  return has_channels_first(layout) ? Ints{2, 3} : Ints{1, 2};
}

template <class Options>
void reduce_with(Layer& layer, const Options& options, ops::Reduce::Kind kind) {
  const ValueId x = layer.input(0);
  Ints axes = layer.file().integers(options.axes());
  if (axes.empty()) {
    axes.resize(layer.shape(x).rank());
    std::iota(axes.begin(), axes.end(), 0);
  }
  layer.output(
      layer.add_rescaled(ops::Reduce{kind, axes, options.keep_dimensions(), kRounding}, {x}));
}

void lower_mean(Layer& layer) {
  reduce_with(layer, layer.options<schema::Mean>(), ops::Reduce::Kind::mean);
}

void lower_reduce(Layer& layer) {
  using enum ops::Reduce::Kind;
  const auto& options = layer.options<schema::Reduce>();
  reduce_with(layer, options,
              counterpart(options.kind(), {sum, max, mean, min, product}, "operation"));
}

void lower_arg_min_max(Layer& layer) {
  using enum ops::ArgReduce::Kind;
  const auto& options = layer.options<schema::ArgMinMax>();
  const ops::ArgReduce op{counterpart(options.kind(), {min, max}, "operation"), options.axis(),
                          layer.declared_output().type.dtype};
  layer.output(layer.add(op, {layer.input(0)}));
}

void lower_softmax(Layer& layer) {
  const auto& options = layer.options<schema::Softmax>();
  const ops::Softmax op{.axis = options.axis(), .beta = options.beta(), .rounding = kRounding};
  const ValueId x = layer.input(0);
  if (layer.type(x).dtype != DataType::uint8) return layer.output(layer.add_rescaled(op, {x}));
  // Arm NN gives uint8 this quantization whatever the file says.
  const Quantization fixed{{1.0F / 256}, {0}};
  const ValueId y = layer.add(op, {x}, fixed);
  if (layer.declared_output().type.quantization == fixed) return layer.output(y);
  layer.output_as_inferred(y);
}

void lower_log_softmax(Layer& layer) {
  const auto& options = layer.options<schema::LogSoftmax>();
  const ops::Softmax op{
      .axis = options.axis(), .beta = options.beta(), .log = true, .rounding = kRounding};
  layer.output(layer.add_rescaled(op, {layer.input(0)}));
}

ValueId combine(Layer& layer, ops::Binary::Kind kind, ValueId a, ValueId b) {
  return layer.add(ops::Binary{kind}, {a, b});
}

/// The constants fold into one factor and one term.
void lower_batch_normalization(Layer& layer) {
  using enum ops::Binary::Kind;
  const auto& table = layer.table<schema::BatchNormalization>();
  const auto& options = layer.options<schema::BatchNormalization>();
  const ValueId x = layer.real(layer.input_of_rank(0, 4));
  const bool is_first = has_channels_first(options.layout());
  const std::int64_t channels = layer.shape(x)[is_first ? 1 : 3];
  const auto per_channel = [&](const schema::Tensor* tensor, std::string_view what) {
    return layer.reshape(layer.real(layer.tensor(tensor, what)),
                         is_first ? Shape{channels, 1, 1} : Shape{channels});
  };
  const ValueId mean = per_channel(table.mean(), "its mean");
  const ValueId variance = per_channel(table.variance(), "its variance");
  const ValueId beta = per_channel(table.beta(), "its beta");
  const ValueId gamma = per_channel(table.gamma(), "its gamma");
  const ValueId deviation =
      layer.add(ops::Unary{ops::Unary::Kind::sqrt},
                {combine(layer, add, variance, layer.scalar(options.epsilon()))});
  const ValueId factor = combine(layer, divide, gamma, deviation);
  const ValueId term = combine(layer, subtract, beta, combine(layer, multiply, factor, mean));
  layer.output(combine(layer, add, combine(layer, multiply, x, factor), term));
}

void lower_instance_normalization(Layer& layer) {
  using enum ops::Binary::Kind;
  const auto& options = layer.options<schema::InstanceNormalization>();
  ValueId y = layer.add(
      ops::Normalize{.axes = spatial_axes(options.layout()), .epsilon = options.epsilon()},
      {layer.real(layer.input_of_rank(0, 4))});
  if (options.gamma() != 1) y = combine(layer, multiply, y, layer.scalar(options.gamma()));
  if (options.beta() != 0) y = combine(layer, add, y, layer.scalar(options.beta()));
  layer.output(y);
}

/// A tensor of fewer than four dimensions is the end of one that has four.
void lower_l2_normalization(Layer& layer) {
  const auto& options = layer.options<schema::L2Normalization>();
  const ValueId x = layer.input(0);
  const std::int64_t channels = has_channels_first(options.layout()) ? -3 : -1;
  const bool has_channels = -channels <= static_cast<std::int64_t>(layer.shape(x).rank());
  const ops::Normalize op{ops::Normalize::Kind::l2, has_channels ? Ints{channels} : Ints{},
                          options.epsilon()};
  layer.output(layer.add_rescaled(op, {x}));
}

void lower_normalization(Layer& layer) {
  const auto& options = layer.options<schema::Normalization>();
  if (counterpart(options.kind(), {false, true}, "kind of normalization")) {
    fail(ErrorCode::unsupported, "LocalContrast is not supported, nor is it by Arm NN");
  }
  const bool is_within = counterpart(options.neighbours(), {false, true}, "kind of neighbours");
  const ops::LocalNormalize op{
      .axes = is_within ? spatial_axes(options.layout())
                        : Ints{has_channels_first(options.layout()) ? 1 : 3},
      .size = options.size() | 1U,  // It reaches half the size to either side.
      .bias = options.k(),
      .alpha = options.alpha(),
      .beta = options.beta()};
  layer.output(layer.add_rescaled(op, {layer.input_of_rank(0, 4)}));
}

}  // namespace

Lowerings reduction_lowerings() {
  using enum schema::Layer;
  return {
      {ArgMinMax, lower_arg_min_max},
      {BatchNormalization, lower_batch_normalization},
      {InstanceNormalization, lower_instance_normalization},
      {L2Normalization, lower_l2_normalization},
      {LogSoftmax, lower_log_softmax},
      {Mean, lower_mean},
      {Normalization, lower_normalization},
      {Reduce, lower_reduce},
      {Softmax, lower_softmax},
  };
}

}  // namespace pinnace::armnn_file
