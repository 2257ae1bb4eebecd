// Operations that move elements, or make tensors.

#include <algorithm>
#include <numeric>

#include "layer.hpp"

namespace pinnace::nnapi {
namespace {

std::int64_t rank_of(const Layer& layer, std::size_t input) {
  return static_cast<std::int64_t>(layer.shape(input).rank());
}

Ints all_axes(const Layer& layer) {
  Ints axes(layer.shape(0).rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void lower_concatenation(Layer& layer) {
  const std::size_t count = layer.input_count() - 1;
  std::vector<Value> parts;
  parts.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    parts.push_back(layer.requantize(layer.input(i), layer.declared_output().quantization()));
  }
  layer.output(layer.add("Concatenate", parts, {{"axis", layer.integer(count)}}));
}

void lower_reshape(Layer& layer) {
  layer.output(layer.add("Reshape", {layer.input(0), layer.input(1, 1)}));
}

void lower_expand_dims(Layer& layer) {
  layer.output(layer.add("Unsqueeze", {layer.input(0)}, {{"axes", {layer.integer(1)}}}));
}

void lower_squeeze(Layer& layer) {
  Ints axes = all_axes(layer);
  std::erase_if(axes, [&](std::int64_t axis) { return layer.shape(0)[axis] != 1; });
  layer.output(
      layer.add("Squeeze", {layer.input(0)}, {{"axes", layer.has(1) ? layer.integers(1) : axes}}));
}

void lower_transpose(Layer& layer) {
  Ints reversed = all_axes(layer);
  std::ranges::reverse(reversed);
  layer.output(layer.add("Transpose", {layer.input(0)},
                         {{"permutation", layer.has(1) ? layer.integers(1) : reversed}}));
}

void lower_gather(Layer& layer) {
  layer.output(layer.add("Gather", {layer.input(0), layer.input(2)}, {{"axis", layer.integer(1)}}));
}

/// Input 2 of PAD_V2. For a quantized tensor it is a stored value.
Value pad_value(Layer& layer) {
  const OperandType& type = layer.declared(0);
  if (type.quantization().empty()) return layer.input(2);
  const std::int64_t stored = layer.integer(2);
  const std::int64_t least = type.dtype() == DataType::int8 ? -128 : 0;
  require(least <= stored && stored <= least + 255, "the pad value ", stored, " does not fit");
  const auto byte = static_cast<std::uint8_t>(stored);
  return layer.constant({type.dtype(), {}, &byte}, type.quantization());
}

void lower_pad(Layer& layer) {
  const Value value = layer.input_count() == 3 ? pad_value(layer) : Value();
  layer.output(layer.add("Pad", {layer.input(0), layer.input(1, 2), value}));
}

void lower_strided_slice(Layer& layer) {
  const Shape shape = layer.shape(0);
  Ints begins = layer.integers(1, {rank_of(layer, 0)});
  Ints ends = layer.integers(2, {rank_of(layer, 0)});
  Ints steps = layer.integers(3, {rank_of(layer, 0)});
  Ints shrunk;
  for (const std::int64_t axis : all_axes(layer)) {
    const auto is_masked = [&](std::size_t mask) {
      return ((layer.integer(mask) >> axis) & 1) != 0;
    };
    const std::int64_t size = shape[axis];
    require(steps[axis] != 0, "the stride of axis ", axis, " is 0");
    if (is_masked(4)) begins[axis] = steps[axis] > 0 ? 0 : -1;
    if (is_masked(5)) ends[axis] = steps[axis] > 0 ? size : -size - 1;
    if (!is_masked(6)) continue;
    require(-size <= begins[axis] && begins[axis] < size, "axis ", axis, " has no index ",
            begins[axis]);
    if (begins[axis] < 0) begins[axis] += size;
    ends[axis] = begins[axis] + 1;
    steps[axis] = 1;
    shrunk.push_back(axis);
  }
  const Value slice = layer.add("Slice", {layer.input(0), layer.list(begins), layer.list(ends)},
                                {{"axes", all_axes(layer)}, {"steps", steps}});
  layer.output(shrunk.empty() ? slice : layer.add("Squeeze", {slice}, {{"axes", shrunk}}));
}

void lower_fill(Layer& layer) {
  layer.output(layer.add("BroadcastTo", {layer.input(1), layer.input(0, 1)}));
}

void lower_rank(Layer& layer) {
  const std::int64_t rank = rank_of(layer, 0);
  layer.output(layer.cast(layer.constant({DataType::int64, {}, &rank}), DataType::int32));
}

}  // namespace

OperationKinds movement_kinds() {
  return {
      {2, "CONCATENATION", kReals, {kSameRepeated + kInt}, kSame, lower_concatenation},
      {22, "RESHAPE", kNumbers, {kSame + kList}, kSame, lower_reshape},
      {50, "EXPAND_DIMS", kNumbers, {kSame + kInt}, kSame, lower_expand_dims},
      {34, "SQUEEZE", kReals, {kSame + kMayEnd + kList}, kSame, lower_squeeze},
      {37, "TRANSPOSE", kReals, {kSame + kMayEnd + kList}, kSame, lower_transpose},
      {51, "GATHER", kNumbers, {kSame + kInt + one_of(kInt32s)}, kSame, lower_gather},
      {32, "PAD", kReals, {kSame + kList}, kSame, lower_pad},
      {69, "PAD_V2", kReals, {kSame + kList + kElement}, kSame, lower_pad},
      {35, "STRIDED_SLICE", kReals, {kSame + 3 * kList + 3 * kInt}, kSame, lower_strided_slice},
      {100, "FILL", kFloats | kInt32s, {kList + kElement}, kSame, lower_fill},
      {101, "RANK", kAnyTensors, {kSame}, kInt, lower_rank},
  };
}

}  // namespace pinnace::nnapi
