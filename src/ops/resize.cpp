#include "ops/resize.hpp"

#include <cmath>

#include "ops/elements.hpp"
#include "ops/fixed_point.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

using Sample = Resize::Sample;

/// Inputs per output along one axis, as a fraction.
struct Ratio {
  std::int64_t inputs;
  std::int64_t outputs;

  float value() const { return static_cast<float>(inputs) / static_cast<float>(outputs); }
};

Ratio ratio_of(const Resize& resize, std::int64_t input_size, std::int64_t output_size) {
  const std::int64_t edge = resize.align_corners && output_size > 1 ? 1 : 0;
  return {input_size - edge, output_size - edge};
}

/// The neighbours of `position`. Past an edge both are the edge, and the weight leaves [0, 1].
Sample between(double position, std::int64_t size) {
  const IntegerRange inside{0, size - 1};
  const std::int64_t lower = saturate(std::floor(position), inside);
  return {lower, saturate(std::ceil(position), inside),
          static_cast<float>(position - static_cast<double>(lower))};
}

Sample fine_sample(const Resize& resize, std::int64_t index, std::int64_t input_size,
                   std::int64_t output_size) {
  const float half = resize.half_pixel_centers ? 0.5F : 0;
  const float ratio = ratio_of(resize, input_size, output_size).value();
  return between((static_cast<float>(index) + half) * ratio - half, input_size);
}

Sample coarse_sample(const Resize& resize, std::int64_t index, std::int64_t input_size,
                     std::int64_t output_size) {
  constexpr std::int64_t kUnit = 1024;
  const auto [inputs, outputs] = ratio_of(resize, input_size, output_size);
  const std::int64_t ratio = divide_rounded(inputs * kUnit, outputs);
  const std::int64_t shift = resize.half_pixel_centers ? ratio / 2 - kUnit / 2 : 0;
  return between(static_cast<double>(index * ratio + shift) / kUnit, input_size);
}

Sample linear_sample(const Resize& resize, std::int64_t index, std::int64_t input_size,
                     std::int64_t output_size) {
  return (resize.coarse_ratio ? coarse_sample : fine_sample)(resize, index, input_size,
                                                             output_size);
}

/// Of the stored values around one output. `corner(row, column)` reads one.
template <class T, class Corner>
T blend(const Sample& row, const Sample& column, const Corner& corner) {
  const auto at = [&](std::int64_t y, std::int64_t x) { return static_cast<T>(corner(y, x)); };
  const T down = row.weight;
  const T right = column.weight;
  return at(row.lower, column.lower) * (1 - down) * (1 - right) +
         at(row.upper, column.lower) * down * (1 - right) +
         at(row.lower, column.upper) * (1 - down) * right +
         at(row.upper, column.upper) * down * right;
}

void interpolate(const Resize& resize, Operand x, Result y) {
  const Shape& from = x.shape();
  const Shape& to = y.shape();
  const bool is_fixed_point = resize.rounding == Rounding::fixed_point;
  for_each_index({to[0], to[1], to[2]}, [&](std::int64_t pixel, const Shape& index) {
    const Sample row = linear_sample(resize, index[1], from[1], to[1]);
    const Sample column = linear_sample(resize, index[2], from[2], to[2]);
    for (std::int64_t channel = 0; channel < to[3]; ++channel) {
      const auto corner = [&](std::int64_t top, std::int64_t left) {
        return read_stored(x, ((index[0] * from[1] + top) * from[2] + left) * from[3] + channel);
      };
      // TFLite blends uint8 in float32, whose errors decide the near ties.
      const double value = is_fixed_point && x.dtype() == DataType::uint8
                               ? std::floor(blend<float>(row, column, corner) + 0.5F)
                               : blend<double>(row, column, corner);
      write_stored(y, pixel * to[3] + channel, value, resize.rounding);
    }
  });
}

}  // namespace

void Resize::fields(FieldVisitor& visit) {
  visit("mode", mode);
  visit("align_corners", align_corners);
  visit("half_pixel_centers", half_pixel_centers);
  visit("rounding", rounding);
  visit("coarse_ratio", coarse_ratio);
}

std::vector<TensorType> Resize::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  const Operand sizes = inference.inputs[1];
  require_rank(inference.inputs[0], 4, "the input");
  require_indices(sizes, {2}, "the sizes");
  if (mode == Mode::linear) {
    require_real_values(x);
    require(!align_corners || !half_pixel_centers,
            "align_corners and half_pixel_centers exclude each other in linear mode");
  }
  Shape shape{x.shape[0], kUnknown, kUnknown, x.shape[3]};
  for (const std::size_t axis : {1, 2}) {
    if (x.shape[axis] != kUnknown) require_setting(x.shape[axis], 1, "an input size");
    if (!sizes.is_known()) continue;
    shape[axis] = sizes.integer(axis - 1);
    require_setting(shape[axis], 1, "an output size");
  }
  return {inherited(x, shape)};
}

void Resize::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  const Shape& from = x.shape();
  const Shape& to = y.shape();
  if (to.element_count() == 0) return;
  if (mode == Mode::linear) return interpolate(*this, x, y);
  for_each_index({to[0], to[1], to[2]}, [&](std::int64_t pixel, const Shape& index) {
    const std::int64_t row = index[0] * from[1] + sample(index[1], from[1], to[1]).lower;
    const std::int64_t source = row * from[2] + sample(index[2], from[2], to[2]).lower;
    copy_elements(x, source * to[3], y, pixel * to[3], to[3]);
  });
}

Sample Resize::sample(std::int64_t index, std::int64_t input_size, std::int64_t output_size) const {
  if (mode == Mode::linear) {
    const Sample found = linear_sample(*this, index, input_size, output_size);
    return {found.lower, found.upper, found.lower == found.upper ? 0 : found.weight};
  }
  const float position = (static_cast<float>(index) + (half_pixel_centers ? 0.5F : 0)) *
                         ratio_of(*this, input_size, output_size).value();
  const std::int64_t nearest =
      saturate(align_corners ? std::round(position) : position, {0, input_size - 1});
  return {nearest, nearest, 0};
}

}  // namespace pinnace::ops
