// Reading and writing by index, and finding indices.
#include <limits>

#include "formats/onnx/checks.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "graph/type_check.hpp"
#include "ops/gather.hpp"
#include "ops/generate.hpp"
#include "ops/non_max_suppression.hpp"
#include "ops/rules.hpp"
#include "ops/scatter.hpp"
#include "ops/search.hpp"
#include "ops/slice.hpp"

namespace pinnace::onnx {
namespace {

using ScatterKind = ops::ScatterNd::Kind;

Term lower_gather(Layer& layer) {
  return gather(layer.input(0), layer.input(1), layer.integer("axis", 0));
}

/// Where in the flattened x each element of `indices` points: along `axis` to its value, and along
/// the other axes to its own place.
Term flat_positions(Term x, Term indices, std::int64_t axis) {
  require_rank(indices, x.rank(), "the indices");
  Term position;
  for (std::int64_t i = 0; i < x.rank(); ++i) {
    // The lookup checks each index, and counts it from the front.
    const Term size = dimension(x, i);
    const Term own =
        gather(iota(size), i == axis_of(x, axis) ? indices : indices_along(indices, i));
    position = position ? position * size + own : own;
  }
  require(static_cast<bool>(position), "the input must not be a scalar");
  return position;
}

Term lower_gather_elements(Layer& layer) {
  const Term x = layer.input(0);
  return gather(flatten(x), flat_positions(x, layer.input(1), layer.integer("axis", 0)));
}

Term lower_gather_nd(Layer& layer) {
  const Term x = layer.input(0);
  Term indices = cast(layer.input(1), DataType::int64);
  const std::int64_t batch_axes = layer.integer("batch_dims", 0);
  require(batch_axes >= 0 && batch_axes < indices.rank(), "batch_dims cannot be {}", batch_axes);
  if (batch_axes > 0) {
    indices =
        checked_equal(indices, dimensions(indices, 0, batch_axes), dimensions(x, 0, batch_axes),
                      "the indices and the data differ in batch");
    const Term each = list_of({dimensions(indices, 0, -1), 1});
    Terms columns;
    for (std::int64_t axis = 0; axis < batch_axes; ++axis) {
      columns.push_back(broadcast(indices_along(indices, axis), each));
    }
    columns.push_back(indices);
    indices = concatenate(columns, -1);
  }
  return emit(ops::GatherNd{.from_end = true}, {x, indices});
}

Term scatter(ScatterKind kind, Term x, Term tuples, Term updates) {
  if (x.dtype() == DataType::boolean && kind == ScatterKind::add) kind = ScatterKind::maximum;
  if (x.dtype() == DataType::boolean && kind == ScatterKind::multiply) kind = ScatterKind::minimum;
  return emit(ops::ScatterNd{kind, true}, {x, tuples, updates});
}

Term scatter_mean(Term x, Term tuples, Term updates) {
  const DataType wide = is_float(x.dtype()) ? DataType::float64 : DataType::int64;
  const Term sums = scatter(ScatterKind::add, cast(x, wide), tuples, cast(updates, wide));
  const Term counts =
      scatter(ScatterKind::add, filled(shape_of(x), wide, 1), tuples, x.builder().scalar(wide, 1));
  using enum ops::Binary::Kind;
  return cast(binary(is_float(wide) ? divide : floor_divide, sums, counts), x.dtype());
}

Term scatter_by_reduction(Layer& layer, Term x, Term tuples, Term updates) {
  // The graph's operator would repeat a scalar.
  require(updates.rank() > 0 || (tuples.rank() == 1 && ops::may_equal(tuples.size(0), x.rank())),
          "the updates are a scalar, but the indices select more than one element");
  if (layer.text("reduction") == "mean") return scatter_mean(x, tuples, updates);
  const auto kind = layer.choice<ScatterKind>("reduction", {{"none", ScatterKind::replace},
                                                            {"add", ScatterKind::add},
                                                            {"mul", ScatterKind::multiply},
                                                            {"max", ScatterKind::maximum},
                                                            {"min", ScatterKind::minimum}});
  return scatter(kind, x, tuples, updates);
}

Term lower_scatter_nd(Layer& layer) {
  const Term x = layer.input(0);
  const Term tuples = layer.input(1);
  if (tuples.size(-1) != 0) return scatter_by_reduction(layer, x, tuples, layer.input(2));
  // An empty tuple points to all of x.
  return squeeze(
      scatter_by_reduction(layer, unsqueeze(x, {0}), pad_axis(tuples, -1, 0, 1), layer.input(2)),
      {0});
}

Term scatter_elements(Layer& layer, Term x, Term indices, Term updates, std::int64_t axis) {
  const Term tuples = unsqueeze(flat_positions(x, indices, axis), {-1});
  return reshape(scatter_by_reduction(layer, flatten(x), tuples, updates), shape_of(x));
}

Term lower_scatter_elements(Layer& layer) {
  return scatter_elements(layer, layer.input(0), layer.input(1), layer.input(2),
                          layer.integer("axis", 0));
}

Term lower_tensor_scatter(Layer& layer) {
  const Term cache = layer.input(0);
  const std::int64_t axis = axis_of(cache, layer.integer("axis", -2));
  require(axis > 0, "the axis must not be that of the batch");
  const Term update =
      checked_equal(layer.input(1), dimensions(layer.input(1), 0, axis), dimensions(cache, 0, axis),
                    "the update and the cache differ before the axis");
  const Term starts = layer.optional_input(2);
  if (starts) require_shape(starts, {cache.size(0)}, "write_indices");
  Term places = indices_along(update, axis);
  if (starts) places = places + along_axis(starts, 0, update.rank());
  if (layer.choice<bool>("mode", {{"linear", false}, {"circular", true}})) {
    places = modulo(places, dimension(cache, axis));
  }
  // Whole rows after the axis move together.
  const Term rows = dimensions(update, 0, axis + 1);
  Terms columns;
  for (std::int64_t i = 0; i <= axis; ++i) {
    const Term index = squeeze(i == axis ? places : indices_along(update, i),
                               axis_range(axis + 1 - update.rank(), 0));
    columns.push_back(unsqueeze(broadcast(index, rows), {-1}));
  }
  return emit(ops::ScatterNd{}, {cache, concatenate(columns, -1), update});
}

/// [count, rank]
Term nonzero_places(Term x) {
  const Terms found = emit_all(ops::NonZero{}, {x});
  return slice(found[0], 0, 0, found[1]);
}

Term lower_non_zero(Layer& layer) {
  const Term x = layer.input(0);
  return transpose(nonzero_places(x), {1, 0});
}

Term lower_compress(Layer& layer) {
  const Term x = layer.input(0);
  require_rank(layer.input(1), 1, "the condition");
  const Term kept = flatten(nonzero_places(layer.input(1)));
  const std::optional<std::int64_t> axis = layer.optional_integer("axis");
  return axis ? gather(x, kept, *axis) : gather(flatten(x), kept);
}

Term lower_unique(Layer& layer) {
  const std::optional<std::int64_t> axis = layer.optional_integer("axis");
  const Term x = axis ? move_axis(layer.input(0), *axis, 0) : flatten(layer.input(0));
  const Terms found = emit_all(ops::Unique{layer.flag("sorted", true)}, {x});
  const Term count = found[2];
  const Term numbers = unsqueeze(found[1], {1});
  const Term length = dimension(x, 0);
  const Term ones = x.builder().scalar(DataType::int64, 1);
  layer.set_output(1,
                   scatter(ScatterKind::minimum, broadcast(length, count), numbers, iota(length)));
  layer.set_output(2, found[1]);
  layer.set_output(3, scatter(ScatterKind::add, filled(count, DataType::int64, 0), numbers, ones));
  return move_axis(slice(found[0], 0, 0, count), 0, axis.value_or(0));
}

Term lower_one_hot(Layer& layer) {
  const Term indices = cast(layer.input(0), DataType::int64);
  const Term depth = as_scalar(cast(layer.input(1), DataType::int64));
  const Term values = layer.input(2);
  require_shape(values, {2}, "the values");
  const Term places =
      layer.opset() < 11 ? indices : select(less(indices, 0), indices + depth, indices);
  return emit(ops::OneHot{layer.integer("axis", -1)},
              {places, depth, pick(values, 0, 1), pick(values, 0, 0)});
}

Term lower_non_max_suppression(Layer& layer) {
  Term boxes = layer.input(0);
  require_shape(boxes, {kUnknown, kUnknown, 4}, "the boxes");
  if (layer.flag("center_point_box")) {
    const Term centre = slice(boxes, -1, 0, 2);
    const Term reach = slice(boxes, -1, 2, 4) / 2;
    boxes = concatenate({centre - reach, centre + reach}, -1);
  }
  const auto input_or = [&](std::size_t index, DataType dtype, double fallback) {
    const Term given = layer.optional_input(index);
    return given ? given : layer.builder().scalar(dtype, fallback);
  };
  // Exporters ask for the largest int64 to mean all.
  const Term most = minimum(maximum(input_or(2, DataType::int64, 0), 0),
                            std::numeric_limits<std::int32_t>::max());
  const Terms picked =
      emit_all(ops::ClassSuppression{},
               {boxes, layer.input(1), most, input_or(3, DataType::float32, 0),
                input_or(4, DataType::float32, -std::numeric_limits<double>::infinity())});
  return slice(picked[0], 0, 0, picked[1]);
}

}  // namespace

std::span<const Row> lookup_rows() {
  static constexpr Row kRows[] = {
      {"Compress", 9, lower_compress},
      {"Gather", 1, lower_gather},
      {"GatherElements", 11, lower_gather_elements},
      {"GatherND", 11, lower_gather_nd},
      {"NonMaxSuppression", 10, lower_non_max_suppression},
      {"NonZero", 9, lower_non_zero},
      {"OneHot", 9, lower_one_hot},
      {"Scatter", 9, lower_scatter_elements},
      {"ScatterElements", 11, lower_scatter_elements},
      {"ScatterND", 11, lower_scatter_nd},
      {"TensorScatter", 24, lower_tensor_scatter},
      {"Unique", 11, lower_unique},
  };
  return kRows;
}

}  // namespace pinnace::onnx
