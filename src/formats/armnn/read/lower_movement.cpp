// Layers that move all the elements of one tensor.

#include <algorithm>
#include <limits>
#include <numeric>

#include "formats/armnn/read/lowerings.hpp"
#include "ops/elements.hpp"
#include "ops/pad.hpp"
#include "ops/repeat.hpp"
#include "ops/reshape.hpp"
#include "ops/rules.hpp"
#include "ops/scatter.hpp"
#include "ops/slice.hpp"

namespace pinnace::armnn_file {
namespace {

Ints listed(Layer& layer) {
  return layer.file().integers(
      present(layer.table<schema::Listed>().list(), "its options").values());
}

/// As in Arm NN's reader, the result keeps the input's quantization whatever is declared.
void lower_reshape(Layer& layer) {
  constexpr std::int64_t kWhateverIsLeft = std::numeric_limits<std::uint32_t>::max();
  Ints sizes = listed(layer);
  std::ranges::replace(sizes, kWhateverIsLeft, kUnknown);
  const ValueId y = layer.reshape(layer.input(0), Shape(sizes));
  const TensorType declared = layer.declared_output().type;
  const TensorType inferred = layer.type(y);
  if (inferred.dtype == declared.dtype && inferred.quantization != declared.quantization) {
    return layer.output_as_inferred(y);
  }
  layer.output_stored(y);
}

void lower_transpose(Layer& layer) {
  layer.output_stored(layer.transpose(layer.input(0), listed(layer)));
}

void lower_permute(Layer& layer) {
  const Ints destinations = listed(layer);
  const ValueId x = layer.input_of_rank(0, destinations.size());
  ops::distinct_axes(destinations, destinations.size());
  Ints sources(destinations.size());
  for (std::int64_t axis = 0; axis < std::ssize(sources); ++axis)
    sources[destinations[axis]] = axis;
  layer.output_stored(layer.transpose(x, sources));
}

void lower_channel_shuffle(Layer& layer) {
  const auto& options = layer.options<schema::ChannelShuffle>();
  const ValueId x = layer.input(0);
  const Shape shape = layer.shape(x);
  const std::size_t axis = ops::resolve_axis(options.axis(), shape.rank());
  const std::int64_t groups = options.groups();
  require(groups > 0 && shape[axis] >= 0 && shape[axis] % groups == 0,
          "axis {} of {} does not divide into {} groups", axis, shape, groups);
  Shape grouped;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    if (i == axis) grouped.push_back(groups);
    grouped.push_back(i == axis ? shape[i] / groups : shape[i]);
  }
  Ints swapped(grouped.rank());
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped[axis], swapped[axis + 1]);
  layer.output(layer.reshape(layer.transpose(layer.reshape(x, grouped), swapped), shape));
}

/// The value of a quantized pad is the stored one.
void lower_pad(Layer& layer) {
  using enum ops::Pad::Mode;
  const auto& options = layer.options<schema::Pad>();
  const ops::Pad op{counterpart(options.kind(), {constant, reflect, symmetric}, "kind of padding")};
  const TensorType type = layer.declared_output().type;
  const ValueId x = layer.convert(layer.input(0), type);
  const Ints margins = layer.file().integers(options.margins());
  const auto rank = static_cast<std::int64_t>(layer.shape(x).rank());
  require(std::ssize(margins) == 2 * rank, "it has {} pads for {} axes", margins.size(), rank);
  const auto [scale, zero_point] = ops::affine_of(type.quantization);
  const double real = (double{options.value()} - static_cast<double>(zero_point)) * scale;
  const ValueId value = op.mode == constant && real != 0 ? layer.scalar(real, type) : kNoValue;
  layer.output(layer.add(op, {x, layer.integers(margins, {rank, 2}), value}));
}

void lower_tile(Layer& layer) {
  layer.output(layer.add(ops::Tile{}, {layer.input(0), layer.integers(listed(layer))}));
}

/// A Slice of every axis, whose lists fold to constants if the axes are constant.
void lower_reverse(Layer& layer) {
  const ValueId x = layer.input(0);
  const Shape shape = layer.shape(x);
  const ValueId axes = layer.reshape(layer.input(1), {kUnknown, 1});
  const auto list = [&](std::int64_t forwards, std::int64_t backwards) {
    return layer.add(
        ops::ScatterNd{.from_end = true},
        {layer.integers(Ints(shape.rank(), forwards)), axes, layer.integers({backwards}, {})});
  };
  constexpr std::int64_t kPastTheEnd = std::numeric_limits<std::int64_t>::max();
  ops::Slice slice{.axes = Ints(shape.rank())};
  std::iota(slice.axes.begin(), slice.axes.end(), 0);
  const ValueId y =
      layer.add(slice, {x, list(0, -1), list(kPastTheEnd, -kPastTheEnd), list(1, -1)});
  layer.output(shape.is_known() ? layer.reshape(y, shape) : y);
}

}  // namespace

Lowerings movement_lowerings() {
  using enum schema::Layer;
  return {
      {ChannelShuffle, lower_channel_shuffle},
      {Pad, lower_pad},
      {Permute, lower_permute},
      {Reshape, lower_reshape},
      {ReverseV2, lower_reverse},
      {Tile, lower_tile},
      {Transpose, lower_transpose},
  };
}

}  // namespace pinnace::armnn_file
