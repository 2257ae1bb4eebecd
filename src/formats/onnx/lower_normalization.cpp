// Normalizations. Each computes in float32 at least.
#include "formats/onnx/checks.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "ops/normalize.hpp"

namespace pinnace::onnx {
namespace {

using NormKind = ops::Normalize::Kind;

Term normalize(NormKind kind, Term x, Ints axes, float epsilon) {
  return emit(ops::Normalize{kind, std::move(axes), epsilon}, {x});
}

float epsilon_of(Layer& layer) { return layer.real("epsilon", 1e-5F); }

/// The first input, as wide as `stash_type` asks.
Term stashed_input(Layer& layer) {
  const bool is_double = layer.data_type("stash_type", DataType::float32) == DataType::float64;
  return is_double ? cast(layer.input(0), DataType::float64) : widened(layer.input(0));
}

/// Input `index`, which has a value for each channel, shaped and typed for `x`.
Term by_channel(Layer& layer, std::size_t index, Term x) {
  const Term values = cast(layer.input(index), x.dtype());
  require_shape(values, {x.rank() > 1 ? x.size(1) : 1}, fmt::format("input {}", index));
  return x.rank() > 1 ? along_axis(values, 1, x.rank()) : values;
}

/// Input `index`, which broadcasts to `x`, in its type.
Term by_element(Layer& layer, std::size_t index, Term x) {
  const Term values = cast(layer.input(index), x.dtype());
  require_broadcasts_to(values, x, fmt::format("input {}", index));
  return values;
}

Term lower_batch_normalization(Layer& layer) {
  if (layer.flag("training_mode") || layer.wants(1))
    fail(ErrorCode::unsupported, "training is not supported");
  layer.attribute("momentum");
  const bool is_spatial = layer.opset() >= 9 || layer.flag("spatial", true);
  const Term x = widened(layer.input(0));
  const auto given = [&](std::size_t index) {
    // A vector is for the channels, whatever `spatial` says.
    const bool is_by_channel = is_spatial || layer.input(index).rank() == 1;
    return (is_by_channel ? by_channel : by_element)(layer, index, x);
  };
  const Term gain = given(1) / unary(ops::Unary::Kind::sqrt, given(4) + epsilon_of(layer));
  return cast(x * gain + (given(2) - given(3) * gain), layer.input(0).dtype());
}

Term lower_instance_normalization(Layer& layer) {
  const Term x = widened(layer.input(0));
  require(x.rank() >= 3, "the input must be [batch, channels, spatial...], not {}", x.shape());
  const Term y = normalize(NormKind::standard, x, axis_range(2, x.rank()), epsilon_of(layer));
  return cast(y * by_channel(layer, 1, x) + by_channel(layer, 2, x), layer.input(0).dtype());
}

Term lower_group_normalization(Layer& layer) {
  const Term x = stashed_input(layer);
  const std::int64_t groups = layer.count("num_groups");
  const Term whole = checked(x, equal(modulo(dimension(x, 1), groups), 0),
                             "num_groups does not divide the number of channels");
  Term y = normalize(NormKind::standard, reshape(whole, {0, groups, -1}), {2}, epsilon_of(layer));
  // Before opset 21 there is a gain and a bias for each group, and not for each channel.
  if (layer.opset() >= 21) y = reshape(y, shape_of(x));
  y = y * by_channel(layer, 1, y) + by_channel(layer, 2, y);
  return cast(layer.opset() >= 21 ? y : reshape(y, shape_of(x)), layer.input(0).dtype());
}

Ints trailing_axes(Layer& layer) {
  const Term x = layer.input(0);
  return axis_range(axis_of(x, layer.integer("axis", -1)), x.rank());
}

Term lower_layer_normalization(Layer& layer) {
  const Term x = stashed_input(layer);
  const Ints axes = trailing_axes(layer);
  if (layer.wants(1) || layer.wants(2)) {
    const DataType stash = layer.data_type("stash_type", DataType::float32);
    const Term mean = reduce(ops::Reduce::Kind::mean, x, axes, true);
    const Term variance =
        reduce(ops::Reduce::Kind::mean, unary(ops::Unary::Kind::square, x - mean), axes, true);
    layer.set_output(1, cast(mean, stash));
    layer.set_output(2, cast(unary(ops::Unary::Kind::rsqrt, variance + epsilon_of(layer)), stash));
  }
  const Term y =
      normalize(NormKind::standard, x, axes, epsilon_of(layer)) * by_element(layer, 1, x);
  return cast(layer.optional_input(2) ? y + by_element(layer, 2, x) : y, layer.input(0).dtype());
}

Term lower_rms_normalization(Layer& layer) {
  const Term x = stashed_input(layer);
  const Term y = normalize(NormKind::rms, x, trailing_axes(layer), epsilon_of(layer));
  return cast(y * by_element(layer, 1, x), layer.input(1).dtype());
}

Term lower_lp_normalization(Layer& layer) {
  const Term x = widened(layer.input(0));
  const std::int64_t power = layer.integer("p", 2);
  require(power == 1 || power == 2, "p is {}, and not 1 or 2", power);
  using enum ops::Unary::Kind;
  const Term sum = reduce(ops::Reduce::Kind::sum, unary(power == 1 ? abs : square, x),
                          {layer.integer("axis", -1)}, true);
  const Term length = power == 1 ? sum : unary(sqrt, sum);
  return cast(select(equal(length, 0), 0, x / length), layer.input(0).dtype());
}

Term lower_mean_variance_normalization(Layer& layer) {
  const Term x = widened(layer.input(0));
  Ints axes = layer.integers("axes").value_or(Ints{0, 2, 3});
  if (axes.empty()) axes = axis_range(0, x.rank());
  const Term centred = x - reduce(ops::Reduce::Kind::mean, x, axes, true);
  const Term variance =
      reduce(ops::Reduce::Kind::mean, unary(ops::Unary::Kind::square, centred), axes, true);
  return cast(centred / (unary(ops::Unary::Kind::sqrt, variance) + layer.real("epsilon", 1e-9F)),
              layer.input(0).dtype());
}

Term lower_lrn(Layer& layer) {
  const std::int64_t size = layer.count("size");
  const ops::LocalNormalize op{.size = size,
                               .bias = layer.real("bias", 1),
                               .alpha = layer.real("alpha", 1e-4F) / static_cast<float>(size),
                               .beta = layer.real("beta", 0.75F)};
  return channels_first(emit(op, {channels_last(layer.input(0))}));
}

}  // namespace

std::span<const Row> normalization_rows() {
  static constexpr Row kRows[] = {
      {"BatchNormalization", 7, lower_batch_normalization},
      {"GroupNormalization", 18, lower_group_normalization},
      {"InstanceNormalization", 1, lower_instance_normalization},
      {"LRN", 1, lower_lrn},
      {"LayerNormalization", 1, lower_layer_normalization},
      {"LpNormalization", 1, lower_lp_normalization},
      {"MeanVarianceNormalization", 9, lower_mean_variance_normalization},
      {"RMSNormalization", 23, lower_rms_normalization},
  };
  return kRows;
}

}  // namespace pinnace::onnx
