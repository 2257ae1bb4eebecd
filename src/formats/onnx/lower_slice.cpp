// Cutting and padding.
#include <algorithm>

#include "formats/onnx/axes.hpp"
#include "formats/onnx/checks.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "ops/pad.hpp"
#include "ops/slice.hpp"

namespace pinnace::onnx {
namespace {

/// Going backwards, ONNX holds a start before the first element at that element. Python does not.
Term held_starts(Term x, Term starts, Term axes) {
  const Term sizes = gather(shape_of(x), axes);
  return maximum(cast(starts, DataType::int64), -sizes);
}

Term lower_slice(Layer& layer) {
  const Term x = layer.input(0);
  Term starts = layer.list_argument("starts", 10, 1);
  Term ends = layer.list_argument("ends", 10, 2);
  require(starts && ends, "the starts or the ends are missing");
  Term axes = layer.list_argument("axes", 10, 3);
  if (!axes)
    axes =
        x.builder().list(axis_range(0, std::min(known_length(starts, "the starts"), x.rank() + 1)));
  require_shape(flatten(starts), flatten(axes).shape(), "the starts");
  Term steps = layer.opset() < 10 ? Term{} : layer.optional_input(4);
  const std::optional<Ints> fixed_steps = steps ? steps.integers() : Ints{};

  const auto is_negative = [](std::int64_t number) { return number < 0; };
  const auto is_far_back = [](std::int64_t start) { return start < -1; };
  const std::optional<Ints> fixed_starts = starts.integers();
  if ((!fixed_steps || std::ranges::any_of(*fixed_steps, is_negative)) &&
      (!fixed_starts || std::ranges::any_of(*fixed_starts, is_far_back))) {
    starts = held_starts(x, starts, axes);
  }
  if (const std::optional<Ints> fixed_axes = axes.integers()) {
    return emit(ops::Slice{*fixed_axes, fixed_steps.value_or(Ints{})},
                {x, starts, ends, fixed_steps ? Term{} : steps});
  }
  return emit(
      ops::Slice{axis_range(0, x.rank())},
      {x, spread_over_axes(starts, axes, x.rank(), 0), spread_over_axes(ends, axes, x.rank(), kEnd),
       steps ? spread_over_axes(steps, axes, x.rank(), 1) : Term{}});
}

/// The sizes of `count` parts, of which the last may be smaller if `num_outputs` asks for them.
Term equal_parts(Layer& layer, Term size, std::int64_t count) {
  const std::optional<std::int64_t> asked = layer.optional_integer("num_outputs");
  require(!asked || asked == count, "num_outputs is not the {} that it has", count);
  if (!asked || layer.opset() < 18) return broadcast(size / count, size.builder().list({count}));
  const Term each = (size + (count - 1)) / count;
  const Term before = iota(size.builder().list({count})) * each;
  return minimum(each, maximum(size - before, 0));
}

Term lower_split(Layer& layer) {
  const Term x = layer.input(0);
  const std::int64_t axis = layer.integer("axis", 0);
  const auto count = static_cast<std::int64_t>(layer.output_count());
  Term sizes = layer.list_argument("split", 13, 1);
  if (!sizes || sizes.shape() == Shape{0}) sizes = equal_parts(layer, dimension(x, axis), count);
  require(sizes.rank() == 1 && (sizes.size(0) == count || sizes.size(0) == kUnknown),
          "the sizes {} do not fit {} outputs", sizes.shape(), count);
  using enum ops::Reduce::Kind;
  const Term adds_up = equal(reduce(sum, sizes, {0}, true), dimension(x, axis)) &
                       at_most(0, reduce(min, sizes, {0}, true));
  const Term whole =
      checked(x, adds_up, "the sizes of the parts do not add up to that of the axis");
  Term begin = x.builder().list({0});
  for (std::int64_t i = 0; i < count; ++i) {
    const Term end = begin + slice(sizes, 0, i, i + 1);
    layer.set_output(static_cast<std::size_t>(i), slice(whole, axis, begin, end));
    begin = end;
  }
  return {};
}

enum class PadMode { constant, reflect, edge, wrap };

/// Takes away what the negative entries of `pads` say.
Term crop_by_pads(Term x, Term pads) {
  const Term begins = maximum(-slice(pads, 0, 0, x.rank()), 0);
  const Term ends = maximum(shape_of(x) + minimum(slice(pads, 0, x.rank(), kEnd), 0), 0);
  return emit(ops::Slice{axis_range(0, x.rank())}, {x, begins, ends});
}

/// Reads each index of the padded axis from where `mode` says, for pads of any size.
Term pad_by_indices(Term x, std::int64_t axis, Term before, Term after, PadMode mode) {
  const Term size = dimension(x, axis);
  const Term index = iota(before + size + after) - before;
  if (mode == PadMode::edge) return gather(x, minimum(maximum(index, 0), size - 1), axis);
  if (mode == PadMode::wrap) return gather(x, modulo(index, size), axis);
  const Term period = maximum(2 * (size - 1), 1);
  const Term phase = modulo(index, period);
  return gather(x, minimum(phase, period - phase), axis);
}

bool fits_one_mirror(Term x, const Ints& pads) {
  for (std::int64_t i = 0; i < std::ssize(pads); ++i) {
    const std::int64_t size = x.size(i % x.rank());
    if (size != kUnknown && pads[i] > 0 && pads[i] >= size) return false;
  }
  return true;
}

/// `pads` lists those before each axis, and then those after.
Term pad(Term x, Term pads, PadMode mode, Term value) {
  if (x.rank() == 0) return x;
  const std::optional<Ints> known = pads.integers();
  const bool may_crop = !known || std::ranges::min(*known) < 0;
  const Term signed_pads = pads;
  if (may_crop) {
    const Term sizes = shape_of(x) + slice(pads, 0, 0, x.rank()) + slice(pads, 0, x.rank(), kEnd);
    x = checked_all(x, at_most(0, sizes), "the pads leave an axis with a negative size");
    pads = maximum(pads, 0);
  }
  const Term by_axis = transpose(reshape(pads, {2, x.rank()}), {1, 0});
  if (mode == PadMode::constant) {
    const Term padded = emit(ops::Pad{}, {x, by_axis, value});
    return may_crop ? crop_by_pads(padded, signed_pads) : padded;
  }
  if (may_crop) x = crop_by_pads(x, signed_pads);  // What is cropped is not repeated.
  if (mode == PadMode::reflect && known && fits_one_mirror(x, *known)) {
    return emit(ops::Pad{ops::Pad::Mode::reflect}, {x, by_axis});
  }
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const Term before = slice(pads, 0, axis, axis + 1);
    const Term after = slice(pads, 0, x.rank() + axis, x.rank() + axis + 1);
    if (before.number() != 0 || after.number() != 0)
      x = pad_by_indices(x, axis, before, after, mode);
  }
  return x;
}

Term pads_for_all_axes(Term before, Term after, Term axes, std::int64_t rank) {
  return concatenate(
      {spread_over_axes(before, axes, rank, 0), spread_over_axes(after, axes, rank, 0)});
}

Term lower_pad(Layer& layer) {
  const Term x = layer.input(0);
  using enum PadMode;
  const auto mode = layer.choice<PadMode>(
      "mode", {{"constant", constant}, {"reflect", reflect}, {"edge", edge}, {"wrap", wrap}});
  Term pads = layer.list_argument("pads", 11, 1);
  require(static_cast<bool>(pads), "the pads are missing");
  pads = flatten(pads);
  Term value = layer.opset() < 11 ? x.builder().scalar(x.dtype(), layer.real("value", 0))
                                  : layer.optional_input(2);
  if (value && value.shape().element_count() == 0) value = {};
  if (const Term axes = layer.optional_input(3)) {
    const std::int64_t count = known_length(axes, "the axes");
    pads = pads_for_all_axes(slice(pads, 0, 0, count), slice(pads, 0, count, kEnd), axes, x.rank());
  }
  require(pads.size(0) == 2 * x.rank() || pads.size(0) == kUnknown, "there are {} pads for {} axes",
          pads.size(0), x.rank());
  return pad(x, pads, mode, value);
}

Term lower_center_crop_pad(Layer& layer) {
  const Term x = layer.input(0);
  const Term axes = x.builder().list(layer.integers("axes").value_or(axis_range(0, x.rank())));
  require_shape(layer.input(1), axes.shape(), "the target");
  const Term growth = cast(layer.input(1), DataType::int64) - gather(shape_of(x), axes);
  const Term before = growth / 2;
  return pad(x, pads_for_all_axes(before, growth - before, axes, x.rank()), PadMode::constant, {});
}

Term lower_trilu(Layer& layer) {
  const Term x = layer.input(0);
  const Term offset = layer.optional_input(1);
  const Term diagonal = offset ? as_scalar(offset) : x.builder().scalar(DataType::int64, 0);
  const Term distance = indices_along(x, -1) - indices_along(x, -2);
  return select(
      layer.flag("upper", true) ? at_most(diagonal, distance) : at_most(distance, diagonal), x, 0);
}

}  // namespace

std::span<const Row> slice_rows() {
  static constexpr Row kRows[] = {
      {"CenterCropPad", 18, lower_center_crop_pad},
      {"Pad", 2, lower_pad},
      {"Slice", 1, lower_slice},
      {"Split", 2, lower_split},
      {"Trilu", 14, lower_trilu},
  };
  return kRows;
}

}  // namespace pinnace::onnx
