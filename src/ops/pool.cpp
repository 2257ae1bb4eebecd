#include "ops/pool.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "base/sizes.hpp"
#include "ops/elements.hpp"
#include "ops/rules.hpp"
#include "ops/sliding.hpp"

namespace pinnace::ops {
namespace {

/// The most windows along one axis that are checked one by one.
constexpr std::int64_t kMaxStraddlingWindows = std::int64_t{1} << 16;

void require_element(const WindowAxis& axis, std::int64_t output) {
  const Taps taps = taps_of(axis, output);
  require(taps.first < taps.end, "window {} along an axis holds nothing but padding", output);
}

void require_elements(const WindowAxis& axis) {
  if (axis.output == kUnknown || axis.output == 0) return;
  require_element(axis, 0);
  require_element(axis, axis.output - 1);
  if (axis.kernel == 1 || axis.dilation <= axis.input) return;

  // The whole input fits between two taps, so any window may miss it.
  if (axis.output > kMaxStraddlingWindows) {
    fail(ErrorCode::limit_exceeded, "a dilation that exceeds the input allows at most {} outputs",
         kMaxStraddlingWindows);
  }
  for (std::int64_t output = 1; output < axis.output; ++output) require_element(axis, output);
}

std::int64_t pad_after(const Window& window, std::size_t index) {
  return window.pads_after.empty() ? 0 : window.pads_after[index];
}

/// As `slide`, with the number of windows rounded up.
WindowAxes slide_past_the_end(const Window& window, const Ints& kernel, const Shape& x) {
  constexpr std::array<std::int64_t, kMaxSpatialRank> kOneTap{1, 1, 1};
  WindowAxes axes = slide(window, x, std::span(kOneTap).first(kernel.size()));
  const std::span present = std::span(axes).last(kernel.size());
  for (std::size_t i = 0; i < present.size(); ++i) {
    WindowAxis& axis = present[i];
    axis.kernel = kernel[i];
    if (axis.input == kUnknown) continue;
    const std::int64_t span = (axis.kernel - 1) * axis.dilation + 1;
    const std::int64_t padded = axis.pad_before + axis.input + pad_after(window, i);
    require_setting(span, 1, "the span of the dilated kernel");
    require(span < padded + axis.stride, "a window of {} does not fit a padded input of {}", span,
            padded);
    axis.output = std::min((padded - span + axis.stride - 1) / axis.stride + 1,
                           divide_up(axis.pad_before + axis.input, axis.stride));
  }
  return axes;
}

/// The taps of a pixel's window that fall on the input or on its padding.
double count_padded_taps(const Pool& pool, const WindowAxes& axes, const Pixel& pixel) {
  double count = 1;
  for (std::size_t i = 0; i < kMaxSpatialRank; ++i) {
    WindowAxis padded = axes[i];
    padded.input = pool.padded_size(axes, i) - padded.pad_before;
    count *= static_cast<double>(taps_of(padded, pixel.at[i]).end);
  }
  return count;
}

/// As a stored value. It divides by `least_count`, if that is more than the window holds.
double reduce_window(Pool::Kind kind, const PlacedWindow& window, Operand x, std::int64_t channel,
                     double least_count) {
  const auto zero_point = static_cast<double>(affine_of(x.quantization()).zero_point);
  double largest = -std::numeric_limits<double>::infinity();
  double sum = 0;
  double count = 0;
  window.for_each_tap([&](std::int64_t source, std::int64_t /*tap*/) {
    const double value = read_stored(x, source * x.shape().back() + channel) - zero_point;
    largest = max_or_nan(largest, value);
    sum += kind == Pool::Kind::l2 ? value * value : value;
    ++count;
  });
  if (kind == Pool::Kind::max) return largest + zero_point;
  const double mean = sum / std::max(count, least_count);
  return (kind == Pool::Kind::l2 ? std::sqrt(mean) : mean) + zero_point;
}

}  // namespace

WindowAxes pool_axes(const Window& window, const Ints& kernel, bool round_up, const Shape& x) {
  return round_up && window.padding == Padding::given ? slide_past_the_end(window, kernel, x)
                                                      : slide(window, x, kernel);
}

void check_kernel(const Ints& kernel, const Window& window, const Shape& x) {
  const std::size_t spatial_rank = check_window(window, x);
  require(kernel.size() == spatial_rank, "kernel has {} entries for {} spatial axes", kernel.size(),
          spatial_rank);
  for (const std::int64_t size : kernel) require_setting(size, 1, "a kernel size");
}

std::int64_t Pool::work(Operands inputs, const TensorType& output) const {
  std::int64_t taps = 1;  // Those on the padding are skipped.
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    taps = checked_multiply(taps, std::min(kernel[i], inputs[0].shape()[i + 1]));
  }
  return checked_multiply(output.shape.element_count(), taps);
}

void Pool::fields(FieldVisitor& visit) {
  visit("kind", kind);
  visit("kernel", kernel);
  window.fields(visit);
  visit("rounding", rounding);
  visit("count_padding", count_padding);
  visit("round_up", round_up);
}

std::vector<TensorType> Pool::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  require_real_values(x);
  check_kernel(kernel, window, x.shape);
  const WindowAxes geometry = axes(inference.inputs);
  for (const WindowAxis& axis : geometry) require_elements(axis);
  return {inherited(x, output_shape(x.shape, geometry, x.shape.back()))};
}

void Pool::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  const WindowAxes geometry = axes(evaluation.inputs);
  const std::int64_t channels = y.shape().back();
  const std::int64_t pixels = pixel_count(y.shape());
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    const Pixel place(geometry, pixel);
    const PlacedWindow placed(geometry, place);
    const double least_count = count_padding ? count_padded_taps(*this, geometry, place) : 0;
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      write_stored(y, pixel * channels + channel,
                   reduce_window(kind, placed, x, channel, least_count), rounding);
    }
  }
}

WindowAxes Pool::axes(Operands inputs) const {
  return pool_axes(window, kernel, round_up, inputs[0].shape());
}

std::int64_t Pool::padded_size(const WindowAxes& axes, std::size_t index) const {
  const WindowAxis& axis = axes[index];
  const std::size_t absent = kMaxSpatialRank - kernel.size();
  if (index < absent) return 1;
  if (window.padding == Padding::given) {
    return axis.pad_before + axis.input + pad_after(window, index - absent);
  }
  const std::int64_t reach =
      (axis.output - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
  return std::max(reach, axis.input);
}

}  // namespace pinnace::ops
