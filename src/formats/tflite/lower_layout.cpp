// Operators that rearrange, join or pad tensors.

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/tflite/integer_list.hpp"
#include "formats/tflite/list_write.hpp"
#include "formats/tflite/lowerings.hpp"
#include "formats/tflite/moving.hpp"
#include "ops/concatenate.hpp"
#include "ops/depth_space.hpp"
#include "ops/gather.hpp"
#include "ops/pad.hpp"
#include "ops/placed_slice.hpp"
#include "ops/quantize.hpp"
#include "ops/reshape.hpp"
#include "ops/rules.hpp"
#include "ops/shape_of.hpp"
#include "ops/space_batch.hpp"
#include "ops/transpose.hpp"

namespace pinnace::tflite {
namespace {

/// A list with at most one entry for each axis.
Ints read_per_axis(const flatbuffers::Vector<std::int32_t>& values, std::string_view name) {
  if (values.size() > kMaxRank) {
    fail(ErrorCode::limit_exceeded, "{} has {} entries, and a tensor at most {} dimensions", name,
         values.size(), kMaxRank);
  }
  return {values.begin(), values.end()};
}

/// RESHAPE has had its shape in the output tensor alone, then in an option, then in an input.
ValueId new_shape(Layer& layer) {
  const ValueId operand = layer.optional_input(1);
  const bool is_list = operand != kNoValue && layer.shape(operand).rank() == 1;
  // TFLite prefers the option to a list of any other type.
  if (is_list && layer.type(operand).dtype == DataType::int32) return operand;
  if (const auto* option = layer.options<schema::ReshapeOptions>().new_shape()) {
    const Ints sizes = read_per_axis(*option, "new_shape");
    return layer.integers(sizes == Ints{0} ? Ints{} : sizes);  // [0] once stood for a scalar.
  }
  if (is_list) return operand;
  const Shape declared = layer.declared_output().shape;
  return layer.integers({declared.begin(), declared.end()});
}

Ints axes_of_size_one(const Shape& shape) {
  if (!shape.is_known()) {
    fail(ErrorCode::unsupported, "without squeeze_dims, the rank of the output of {} is unknown",
         shape);
  }
  Ints axes;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) axes.push_back(static_cast<std::int64_t>(axis));
  }
  return axes;
}

/// Every input, with its real values stored in the quantization of the output.
std::vector<ValueId> parts_to_join(Layer& layer) {
  const TensorType output = layer.declared_output();
  std::vector<ValueId> parts;
  for (std::size_t index = 0; index < layer.input_count(); ++index) {
    const ValueId part =
        output.quantization.is_per_axis() ? stored_input(layer, index) : layer.input(index);
    const TensorType type = layer.type(part);
    const bool rescales = type.dtype == output.dtype && !type.quantization.empty() &&
                          !output.quantization.empty() && type.quantization != output.quantization;
    const ops::Quantize rescale{output.dtype, ops::Rounding::nearest_away};
    parts.push_back(rescales ? layer.add(rescale, {part}, output.quantization) : part);
  }
  return parts;
}

void lower_reshape(Layer& layer) {
  layer.output(layer.add(ops::Reshape{}, {moved_input(layer, 0), new_shape(layer)}));
}

void lower_squeeze(Layer& layer) {
  const ValueId x = moved_input(layer, 0);
  const Shape shape = layer.shape(x);
  Ints axes =
      read_per_axis(list(layer.options<schema::SqueezeOptions>().squeeze_dims()), "squeeze_dims");
  if (axes.empty()) axes = axes_of_size_one(shape);
  for (std::int64_t& axis : axes) axis = ops::resolve_axis(axis, shape.rank());
  std::ranges::sort(axes);
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  layer.output(layer.add(ops::Squeeze{axes}, {x}));
}

void lower_expand_dims(Layer& layer) {
  layer.output(
      layer.add(ops::Unsqueeze{{layer.constant_scalar(1, "the axis")}}, {moved_input(layer, 0)}));
}

void lower_transpose(Layer& layer) {
  const ValueId x = layer.input(0);
  Ints permutation = layer.constant_input(1, "the permutation");
  for (std::int64_t& axis : permutation) axis = ops::resolve_axis(axis, layer.shape(x).rank());
  layer.output(layer.add(ops::Transpose{permutation}, {x}));
}

void lower_depth_to_space(Layer& layer) {
  const ops::DepthToSpace op{layer.options<schema::DepthToSpaceOptions>().block_size()};
  layer.output(layer.add(op, {moved_input(layer, 0)}));
}

void lower_space_to_depth(Layer& layer) {
  const ops::SpaceToDepth op{layer.options<schema::SpaceToDepthOptions>().block_size()};
  layer.output(layer.add(op, {moved_input(layer, 0)}));
}

void lower_concatenation(Layer& layer) {
  const auto& options = layer.options<schema::ConcatenationOptions>();
  std::optional<ValueId> y = as_list_write(layer);
  if (!y) y = layer.add(ops::Concatenate{options.axis()}, parts_to_join(layer));
  layer.output(activate(layer, *y, options.fused_activation_function()));
}

void lower_pack(Layer& layer) {
  const auto& options = layer.options<schema::PackOptions>();
  require(std::cmp_equal(options.values_count(), layer.input_count()),
          "values_count is {}, but there are {} inputs", options.values_count(),
          layer.input_count());
  std::vector<ValueId> parts = parts_to_join(layer);
  for (ValueId& part : parts) part = layer.add(ops::Unsqueeze{{options.axis()}}, {part});
  layer.output(layer.add(ops::Concatenate{options.axis()}, std::move(parts)));
}

/// TFLite copies the stored values, and pads with the zero point of the output.
ValueId input_to_pad(Layer& layer) {
  const Quantization quantization = layer.declared_output().quantization;
  return layer.relabel(layer.input(0), quantization.is_per_axis() ? Quantization{} : quantization);
}

void lower_pad(Layer& layer) {
  layer.output(
      layer.add(ops::Pad{}, {input_to_pad(layer), layer.input(1), layer.optional_input(2)}));
}

/// An input that has a row of amounts, before and after, for each of `blocks`.
ValueId block_margins(Layer& layer, const Ints& blocks, std::string_view what) {
  const ValueId margins = layer.input(2);
  const TensorType type = layer.type(margins);
  ops::require_indices({&type}, {std::ssize(blocks), 2}, what);
  return margins;
}

void lower_space_to_batch(Layer& layer) {
  const ValueId x = input_to_pad(layer);
  const Ints blocks = layer.constant_input(1, "the block shape");
  const std::int64_t inner =
      static_cast<std::int64_t>(layer.shape(x).rank()) - 1 - std::ssize(blocks);
  require(inner >= 0, "{} blocks do not fit the shape {}", blocks.size(), layer.shape(x));
  // The other axes get rows of zeros.
  const ValueId more_rows =
      layer.add(ops::Reshape{}, {layer.integers({1, inner, 0, 0}), layer.integers({2, 2})});
  const ValueId pads = layer.add(ops::Pad{}, {block_margins(layer, blocks, "the pads"), more_rows});
  layer.output(layer.add(ops::SpaceToBatch{blocks}, {layer.add(ops::Pad{}, {x, pads})}));
}

void lower_batch_to_space(Layer& layer) {
  const Ints blocks = layer.constant_input(1, "the block shape");
  const ValueId y = layer.add(ops::BatchToSpace{blocks}, {moved_input(layer, 0)});
  const ValueId crops = block_margins(layer, blocks, "the crops");
  const auto side = [&](std::int64_t column) {
    const ValueId index = stored_scalar(layer, DataType::int64, column);
    return IntegerList(layer, layer.add(ops::Gather{1}, {crops, index}));
  };
  const Ints axes = counting(1, blocks.size() + 1);
  const IntegerList starts = side(0);
  const IntegerList sizes = IntegerList::dimensions(layer, y, axes) - starts - side(1);
  const bool crops_nothing = layer.known_integers(crops) == Ints(2 * blocks.size());
  layer.output(crops_nothing ? y
                             : layer.add(ops::ExtractSlice{axes}, {y, starts.id(), sizes.id()}));
}

void lower_mirror_pad(Layer& layer) {
  const schema::MirrorPadMode mode = layer.options<schema::MirrorPadOptions>().mode();
  const bool reflects = mode == schema::MirrorPadMode::REFLECT;
  require(reflects || mode == schema::MirrorPadMode::SYMMETRIC,
          "the mode {} is neither REFLECT nor SYMMETRIC", static_cast<int>(mode));
  const ops::Pad pad{reflects ? ops::Pad::Mode::reflect : ops::Pad::Mode::symmetric};
  layer.output(layer.add(pad, {moved_input(layer, 0), layer.input(1)}));
}

void lower_shape(Layer& layer) {
  layer.output(layer.add(ops::ShapeOf{layer.declared_output().dtype}, {layer.input(0)}));
}

// A sparse tensor is expanded as it is read.
void lower_densify(Layer& layer) { layer.output(layer.input(0)); }

}  // namespace

Lowerings layout_lowerings() {
  using enum schema::BuiltinOperator;
  return {
      {BATCH_TO_SPACE_ND, lower_batch_to_space},
      {CONCATENATION, lower_concatenation},
      {DENSIFY, lower_densify},
      {DEPTH_TO_SPACE, lower_depth_to_space},
      {EXPAND_DIMS, lower_expand_dims},
      {MIRROR_PAD, lower_mirror_pad},
      {PACK, lower_pack},
      {PAD, lower_pad},
      {PADV2, lower_pad},
      {RESHAPE, lower_reshape},
      {SHAPE, lower_shape},
      {SPACE_TO_BATCH_ND, lower_space_to_batch},
      {SPACE_TO_DEPTH, lower_space_to_depth},
      {SQUEEZE, lower_squeeze},
      {TRANSPOSE, lower_transpose},
  };
}

}  // namespace pinnace::tflite
