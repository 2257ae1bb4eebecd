// Resizing and sampling images.
#include <algorithm>
#include <cmath>

#include "formats/onnx/checks.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "graph/type_check.hpp"
#include "ops/grid_sample.hpp"
#include "ops/resample.hpp"
#include "ops/resize.hpp"
#include "ops/roi_align.hpp"
#include "ops/rules.hpp"

namespace pinnace::onnx {
namespace {

using Coordinates = ops::Resample::Coordinates;
using NearestChoice = ops::Resample::Choice;
using ops::Filter;

/// How one axis is resized.
struct AxisResize {
  std::int64_t axis;
  Term size;
  Term scale;
  Term region;
  bool is_exact;  ///< Whether the scale is the ratio of the sizes.
};

Term unless_empty(Term x) { return x && x.shape().element_count() != 0 ? x : Term{}; }

Term entry_of(Term list, std::int64_t index) { return slice(list, 0, index, index + 1); }

std::vector<AxisResize> resize_by_scales(Term x, const Ints& axes, Term scales) {
  scales = checked_all(scales, less(0, scales) & equal(scales - scales, 0),
                       "each scale must be finite and above 0");
  std::vector<AxisResize> plan;
  for (const std::int64_t axis : axes) {
    const Term scale = entry_of(scales, std::ssize(plan));
    const Term size = cast(cast(dimension(x, axis), scale.dtype()) * scale, DataType::int64);
    const double known = scale.number().value_or(0.5);
    const double stretched = x.size(axis) == kUnknown || !scale.is_constant()
                                 ? known
                                 : known * static_cast<double>(x.size(axis));
    plan.push_back({axis_of(x, axis), size, scale, {}, stretched == std::floor(stretched)});
  }
  return plan;
}

std::vector<AxisResize> resize_to_sizes(Layer& layer, Term x, const Ints& axes, Term sizes) {
  const Term old_sizes = cast(gather(shape_of(x), x.builder().list(axes)), DataType::float64);
  Term scales = cast(sizes, DataType::float64) / old_sizes;
  using Common = std::optional<ops::Reduce::Kind>;
  const auto common =
      layer.choice<Common>("keep_aspect_ratio_policy", {{"stretch", std::nullopt},
                                                        {"not_larger", ops::Reduce::Kind::min},
                                                        {"not_smaller", ops::Reduce::Kind::max}});
  if (common) {
    scales = broadcast(reduce(*common, scales, {0}), shape_of(scales));
    sizes = cast(scales * old_sizes + 0.5, DataType::int64);
  }
  std::vector<AxisResize> plan;
  for (const std::int64_t axis : axes) {
    const auto index = std::ssize(plan);
    plan.push_back(
        {axis_of(x, axis), entry_of(sizes, index), entry_of(scales, index), {}, !common});
  }
  return plan;
}

bool is_unchanged(Term x, const AxisResize& part) {
  const std::optional<Ints> size = x.builder().entries(part.size);
  const bool keeps_size =
      size != Ints{PartialLists::kOpen} && size == x.builder().entries(dimension(x, part.axis));
  return !part.region && (part.scale.number() == 1 || (part.is_exact && keeps_size));
}

/// Whether each output along the axis is a blend of two neighbours.
bool blends_neighbours(const ops::Resample& op, const AxisResize& part) {
  const bool widens_filter = op.antialias && !(part.scale.number() >= 1);
  return op.filter == Filter::linear && !part.region && !widens_filter;
}

/// Resize has the fastest kernels, for the spatial axes of an image or a signal.
bool suits_plain_resize(const ops::Resample& op, Term x, const AxisResize& part) {
  const bool is_wide = part.size.number() > 1 || part.scale.number() > 1;
  return blends_neighbours(op, part) && x.rank() <= 4 && x.shape().element_count() != 0 &&
         op.coordinates != Coordinates::unshifted &&
         (part.is_exact || op.coordinates == Coordinates::align_corners) &&
         (op.coordinates != Coordinates::half_pixel_or_zero || is_wide);
}

Term resize_plainly(const ops::Resample& op, Term x, const std::vector<AxisResize>& plan) {
  const bool is_signal = x.rank() == 3;
  const Term image = is_signal ? unsqueeze(channels_last(x), {2}) : channels_last(x);
  Terms sizes{dimension(x, 2), is_signal ? x.builder().list({1}) : dimension(x, 3)};
  for (const AxisResize& part : plan) sizes[part.axis - 2] = part.size;
  const bool aligns = op.coordinates == Coordinates::align_corners;
  const ops::Resize resize{
      .align_corners = aligns,
      .half_pixel_centers = !aligns && op.coordinates != Coordinates::asymmetric};
  const Term y = emit(resize, {image, concatenate(sizes)});
  return channels_first(is_signal ? squeeze(y, {2}) : y);
}

/// `positions` say where along `axis` each output lies.
Term blend_at(Term x, Term positions, std::int64_t axis) {
  const Term lower = unary(ops::Unary::Kind::floor, positions);
  const Term upper = unary(ops::Unary::Kind::ceil, positions);
  // Where both are one element, a weight of 0 would make NaN of an infinity.
  const Term weights = select(equal(lower, upper), 0.5, positions - lower);
  const auto share = [&](Term indices, Term weight) {
    const Term inside = minimum(cast(indices, DataType::int64), dimension(x, axis) - 1);
    return gather(x, inside, axis) * along_axis(cast(weight, x.dtype()), axis, x.rank());
  };
  const Term first = share(lower, 1 - weights);
  return first + share(upper, weights);
}

Term resample_axis(ops::Resample op, Term x, const AxisResize& part) {
  const bool only_copies = !part.region && op.filter == Filter::nearest;
  if (!only_copies && !blends_neighbours(op, part)) {
    op.axis = part.axis;
    return emit(op, {x, part.size, part.scale, part.region});
  }
  // Resampling the indices says where each output lies, and leaves the rest to fast kernels.
  op.axis = 0;
  const Term indices = cast(iota(dimension(x, part.axis)), DataType::float64);
  const Term positions = emit(op, {indices, part.size, part.scale});
  return only_copies ? gather(x, cast(positions, DataType::int64), part.axis)
                     : blend_at(x, positions, part.axis);
}

Term resize(const ops::Resample& op, Term x, std::vector<AxisResize> plan) {
  const bool only_copies = op.filter == Filter::nearest && op.coordinates != Coordinates::crop;
  const bool rounds = !only_copies && !is_float(x.dtype());
  Term y = rounds ? cast(x, size_of(x.dtype()) < 4 ? DataType::float32 : DataType::float64) : x;
  std::erase_if(plan, [&](const AxisResize& part) { return is_unchanged(x, part); });
  // Resize takes all spatial axes or none, since it fails on one that has been emptied.
  const bool is_plain = std::ranges::all_of(plan, [&](const AxisResize& part) {
    return part.axis < 2 || suits_plain_resize(op, x, part);
  });
  std::vector<AxisResize> plain;
  for (const AxisResize& part : plan) {
    if (is_plain && part.axis >= 2) {
      plain.push_back(part);
    } else {
      y = resample_axis(op, only_copies ? y : widened(y), part);
    }
  }
  if (!plain.empty()) y = resize_plainly(op, y, plain);
  return cast(rounds ? unary(ops::Unary::Kind::round, y) : y, x.dtype());
}

void require_entries(Term list, std::int64_t count, std::string_view what) {
  require(list.rank() == 1 && ops::may_equal(list.size(0), count),
          "{} must have {} entries, not the shape {}", what, count, list.shape());
}

/// Upsample, and Resize in opset 10.
Term resize_asymmetrically(Layer& layer, Term scales) {
  const Term x = layer.input(0);
  require_entries(scales, x.rank(), "the scales");
  const auto filter = layer.choice<Filter>(
      "mode",
      {{"nearest", Filter::nearest}, {"linear", Filter::linear}, {"bilinear", Filter::linear}});
  return resize(
      {.filter = filter, .coordinates = Coordinates::asymmetric, .choice = NearestChoice::by_scale},
      x, resize_by_scales(x, axis_range(0, x.rank()), scales));
}

Term lower_upsample(Layer& layer) {
  if (layer.opset() >= 9) return resize_asymmetrically(layer, layer.input(1));
  Terms scales;
  for (const float scale : layer.reals("scales").value_or(std::vector<float>{})) {
    scales.push_back(flatten(layer.builder().scalar(DataType::float32, scale)));
  }
  require(!scales.empty(), "the attribute 'scales' is missing");
  return resize_asymmetrically(layer, concatenate(scales));
}

ops::Resample read_resampling(Layer& layer) {
  return {.filter = layer.choice<Filter>(
              "mode",
              {{"nearest", Filter::nearest}, {"linear", Filter::linear}, {"cubic", Filter::cubic}}),
          .coordinates =
              layer.choice<Coordinates>("coordinate_transformation_mode",
                                        {{"half_pixel", Coordinates::half_pixel},
                                         {"half_pixel_symmetric", Coordinates::half_pixel_centred},
                                         {"pytorch_half_pixel", Coordinates::half_pixel_or_zero},
                                         {"align_corners", Coordinates::align_corners},
                                         {"asymmetric", Coordinates::asymmetric},
                                         {"tf_half_pixel_for_nn", Coordinates::unshifted},
                                         {"tf_crop_and_resize", Coordinates::crop}}),
          .choice = layer.choice<NearestChoice>("nearest_mode",
                                                {{"round_prefer_floor", NearestChoice::half_down},
                                                 {"round_prefer_ceil", NearestChoice::half_up},
                                                 {"floor", NearestChoice::floor},
                                                 {"ceil", NearestChoice::ceil}}),
          .cubic_slope = layer.real("cubic_coeff_a", -0.75F),
          .exclude_outside = layer.flag("exclude_outside"),
          .antialias = layer.flag("antialias"),
          .fill = layer.real("extrapolation_value", 0)};
}

Term lower_resize(Layer& layer) {
  if (layer.opset() < 11) return resize_asymmetrically(layer, layer.input(1));
  const Term x = layer.input(0);
  const ops::Resample op = read_resampling(layer);
  const Ints axes = layer.integers("axes").value_or(axis_range(0, x.rank()));
  ops::distinct_axes(axes, x.shape().rank());
  const Term region = unless_empty(layer.optional_input(1));
  const Term scales = unless_empty(layer.optional_input(2));
  const Term sizes = unless_empty(layer.optional_input(3));
  require(static_cast<bool>(scales) != static_cast<bool>(sizes), "it needs either scales or sizes");
  require_entries(sizes ? sizes : scales, std::ssize(axes), sizes ? "the sizes" : "the scales");
  if (scales) layer.attribute("keep_aspect_ratio_policy");  // It bears on sizes alone.
  std::vector<AxisResize> plan =
      sizes ? resize_to_sizes(layer, x, axes, sizes) : resize_by_scales(x, axes, scales);
  if (op.coordinates == Coordinates::crop) {
    require(static_cast<bool>(region), "tf_crop_and_resize needs a region");
    require_entries(region, 2 * std::ssize(axes), "the region");
    for (std::int64_t i = 0; i < std::ssize(plan); ++i)
      plan[i].region = slice(region, 0, i, kEnd, std::ssize(plan));
  }
  return resize(op, x, std::move(plan));
}

Term lower_grid_sample(Layer& layer) {
  const bool is_old = layer.opset() < 20;
  using enum ops::GridSample::Outside;
  const ops::GridSample op{
      layer.choice<Filter>("mode", {{is_old ? "bilinear" : "linear", Filter::linear},
                                    {"nearest", Filter::nearest},
                                    {is_old ? "bicubic" : "cubic", Filter::cubic}}),
      layer.choice<ops::GridSample::Outside>(
          "padding_mode", {{"zeros", zeros}, {"border", border}, {"reflection", reflection}}),
      layer.flag("align_corners")};
  return channels_first(emit(op, {channels_last(layer.input(0)), layer.input(1)}));
}

Term lower_affine_grid(Layer& layer) {
  const Term matrices = widened(layer.input(0));
  require_rank(matrices, 3, "theta");
  require_rank(layer.input(1), 1, "size");
  const std::int64_t rank =
      matrices.size(1) == kUnknown ? layer.input(1).size(0) - 2 : matrices.size(1);
  if (rank != 2 && rank != 3)
    fail(ErrorCode::unsupported, "theta must be [n, 2, 3] or [n, 3, 4], not {}", matrices.shape());
  require_shape(layer.input(1), {2 + rank}, "size");
  const Term sizes = slice(layer.input(1), 0, 2, 2 + rank);
  const bool aligns = layer.flag("align_corners");
  // Each point is (x, y, ..., 1), and x runs along the last axis.
  Terms point{filled(list_of({sizes, 1}), matrices.dtype(), 1)};
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    const Term size = cast(entry_of(sizes, axis), matrices.dtype());
    const Term twice = 2 * cast(iota(entry_of(sizes, axis)), matrices.dtype());
    const Term line = (aligns ? twice / maximum(size - 1, 1) : (twice + 1) / size) - 1;
    point.insert(point.begin(),
                 broadcast(along_axis(line, axis, rank + 1), shape_of(point.back())));
  }
  const Term moved =
      matrix_product(reshape(concatenate(point, -1), {-1, rank + 1}), matrices, true);
  const Term grid = reshape(moved, list_of({dimension(matrices, 0), sizes, rank}));
  return cast(checked_equal(grid, dimension(matrices, 0), entry_of(layer.input(1), 0),
                            "theta and size differ in batch"),
              layer.input(0).dtype());
}

Term lower_roi_align(Layer& layer) {
  using enum ops::RoiAlign::Kind;
  const ops::RoiAlign op{
      layer.choice<ops::RoiAlign::Kind>("mode", {{"avg", average}, {"max", max}}),
      layer.count("output_height", 1),
      layer.count("output_width", 1),
      layer.integer("sampling_ratio", 0),
      layer.real("spatial_scale", 1),
      layer.opset() >= 16 &&
          layer.choice<bool>("coordinate_transformation_mode",
                             {{"half_pixel", true}, {"output_half_pixel", false}})};
  return channels_first(emit(op, {channels_last(layer.input(0)), layer.input(1), layer.input(2)}));
}

}  // namespace

std::span<const Row> image_rows() {
  static constexpr Row kRows[] = {
      {"AffineGrid", 20, lower_affine_grid}, {"GridSample", 16, lower_grid_sample},
      {"Resize", 10, lower_resize},          {"RoiAlign", 10, lower_roi_align},
      {"Upsample", 7, lower_upsample},
  };
  return kRows;
}

}  // namespace pinnace::onnx
