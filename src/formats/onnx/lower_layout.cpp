// Operators that give the same elements another shape or order.
#include <algorithm>

#include "formats/onnx/axes.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "ops/cumulative_reduce.hpp"
#include "ops/depth_space.hpp"
#include "ops/repeat.hpp"
#include "ops/reshape.hpp"
#include "ops/reverse_sequence.hpp"
#include "ops/top_k.hpp"
#include "ops/transpose.hpp"

namespace pinnace::onnx {
namespace {

Term lower_identity(Layer& layer) { return layer.input(0); }

Term lower_optional_has_element(Layer& layer) {
  return layer.builder().scalar(DataType::boolean, layer.optional_input(0) ? 1 : 0);
}

Term lower_dropout(Layer& layer) {
  const Term x = layer.input(0);
  // These bear on training alone.
  layer.attribute(layer.opset() < 12 ? "ratio" : "seed");
  layer.optional_input(1);
  if (const Term trains = layer.optional_input(2); trains && trains.number() != 0) {
    fail(ErrorCode::unsupported,
         "training is not supported, so training_mode must be a constant false");
  }
  if (layer.wants(1)) {
    layer.set_output(1, filled(shape_of(x), layer.opset() < 10 ? x.dtype() : DataType::boolean, 1));
  }
  return x;
}

Term lower_shape(Layer& layer) {
  return dimensions(layer.input(0), layer.integer("start", 0), layer.integer("end", kEnd));
}

Term lower_size(Layer& layer) { return as_scalar(product(shape_of(layer.input(0)))); }

Term lower_reshape(Layer& layer) {
  const Term shape = layer.input(1);
  const std::optional<Ints> known = shape.integers();
  const bool may_hold_zero = !known || std::ranges::count(*known, 0) > 0;
  return reshape(layer.input(0), shape, !layer.flag("allowzero") && may_hold_zero);
}

Term lower_flatten(Layer& layer) {
  const Term x = layer.input(0);
  const std::int64_t given = layer.integer("axis", 1);
  const std::int64_t axis = given == x.rank() ? given : axis_of(x, given);
  const Term columns = product(dimensions(x, axis));
  if (const std::optional<Ints> known = columns.integers(); known && known->front() > 0) {
    return reshape(x, {axis == 1 ? 0 : -1, known->front()});
  }
  return reshape(x, list_of({product(dimensions(x, 0, axis)), columns}));
}

/// 1 for each of `rank` axes that is not among `axes`, and else 0.
Term mark_other_axes(Term axes, std::int64_t rank) {
  return spread_over_axes(flatten(axes) * 0, axes, rank, 1);
}

Term lower_squeeze(Layer& layer) {
  const Term x = layer.input(0);
  const Term axes = layer.list_argument("axes", 13, 1);
  if (!axes || known_length(axes, "the axes") == 0) {
    // Exporters leave the axes out for a size that they have seen to be 1. One that is free is
    // taken to be kept, which the run checks.
    Ints ones;
    Term kept = x;
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
      if (x.size(axis) == 1) ones.push_back(axis);
      if (x.size(axis) != kUnknown) continue;
      kept = checked(kept, ~equal(dimension(x, axis), 1),
                     "with no axes it would drop a free dimension of 1, and ranks cannot change");
    }
    return squeeze(kept, ones);
  }
  if (const std::optional<Ints> known = axes.integers()) return squeeze(x, *known);
  // Of equal marks, TopK takes the earlier first.
  const Term count = x.builder().list({x.rank() - known_length(axes, "the axes")});
  const Term kept = emit_all(ops::TopK{}, {mark_other_axes(axes, x.rank()), count})[1];
  return reshape(x, gather(shape_of(x), kept));
}

Term lower_unsqueeze(Layer& layer) {
  const Term x = layer.input(0);
  const Term axes = layer.list_argument("axes", 13, 1);
  require(static_cast<bool>(axes), "the axes are missing");
  if (const std::optional<Ints> known = axes.integers()) return unsqueeze(x, *known);
  const std::int64_t added = std::min(known_length(axes, "the axes"), std::int64_t{kMaxRank} + 1);
  const Term is_old = mark_other_axes(axes, x.rank() + added);
  // Each old axis takes its own size, and each new one the 1 in front.
  const Term sources = emit(ops::CumulativeReduce{}, {is_old}) * is_old;
  return reshape(x, gather(list_of({1, shape_of(x)}), sources));
}

Term lower_transpose(Layer& layer) {
  const Term x = layer.input(0);
  Ints reversed = axis_range(0, x.rank());
  std::ranges::reverse(reversed);
  return transpose(x, layer.integers("perm").value_or(reversed));
}

Term lower_concat(Layer& layer) {
  return concatenate(layer.inputs(), axis_of(layer.input(0), layer.integer("axis")));
}

Term lower_tile(Layer& layer) { return emit(ops::Tile{}, {layer.input(0), layer.input(1)}); }

Term lower_expand(Layer& layer) {
  const Term x = layer.input(0);
  return broadcast(
      x, emit(ops::BroadcastShapes{}, {shape_of(x), cast(layer.input(1), DataType::int64)}));
}

Term lower_reverse_sequence(Layer& layer) {
  return emit(ops::ReverseSequence{layer.integer("time_axis", 0), layer.integer("batch_axis", 1)},
              {layer.input(0), layer.input(1)});
}

/// Reads the channels, which are last, as [rows, columns] and gives them as [columns, rows].
Term swap_channel_groups(Term x, std::int64_t rows, std::int64_t columns) {
  return reshape(transpose(reshape(x, {0, 0, 0, rows, columns}), {0, 1, 2, 4, 3}), {0, 0, 0, -1});
}

bool has_blocks_within_channels(Layer& layer) {
  return layer.choice<bool>("mode", {{"DCR", false}, {"CRD", true}});
}

Term lower_depth_to_space(Layer& layer) {
  const std::int64_t block = layer.count("blocksize");
  Term x = channels_last(layer.input(0));
  if (has_blocks_within_channels(layer)) x = swap_channel_groups(x, -1, block * block);
  return channels_first(emit(ops::DepthToSpace{block}, {x}));
}

Term lower_space_to_depth(Layer& layer) {
  const std::int64_t block = layer.count("blocksize");
  const Term y = emit(ops::SpaceToDepth{block}, {channels_last(layer.input(0))});
  return channels_first(
      has_blocks_within_channels(layer) ? swap_channel_groups(y, block * block, -1) : y);
}

}  // namespace

std::span<const Row> layout_rows() {
  static constexpr Row kRows[] = {
      {"Concat", 1, lower_concat},
      {"DepthToSpace", 1, lower_depth_to_space},
      {"Dropout", 7, lower_dropout},
      {"Expand", 8, lower_expand},
      {"Flatten", 1, lower_flatten},
      {"Identity", 1, lower_identity},
      {"OptionalGetElement", 15, lower_identity},
      {"OptionalHasElement", 15, lower_optional_has_element},
      {"Reshape", 1, lower_reshape},
      {"ReverseSequence", 10, lower_reverse_sequence},
      {"Shape", 1, lower_shape},
      {"Size", 1, lower_size},
      {"SpaceToDepth", 1, lower_space_to_depth},
      {"Squeeze", 1, lower_squeeze},
      {"Tile", 1, lower_tile},
      {"Transpose", 1, lower_transpose},
      {"Unsqueeze", 1, lower_unsqueeze},
  };
  return kRows;
}

}  // namespace pinnace::onnx
