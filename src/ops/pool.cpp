#include "ops/pool.hpp"

#include <cmath>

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

/// Of stored values.
double reduce_window(Pool::Kind kind, const PlacedWindow& window, Operand x, std::int64_t channel) {
  double largest = -std::numeric_limits<double>::infinity();
  double sum = 0;
  double count = 0;
  window.for_each_tap([&](std::int64_t source, std::int64_t /*tap*/) {
    const double value = read_stored(x, source * x.shape().back() + channel);
    largest = max_or_nan(largest, value);
    sum += kind == Pool::Kind::l2 ? value * value : value;
    ++count;
  });
  if (kind == Pool::Kind::max) return largest;
  return kind == Pool::Kind::l2 ? std::sqrt(sum / count) : sum / count;
}

}  // namespace

void Pool::fields(FieldVisitor& visit) {
  visit("kind", kind);
  visit("kernel", kernel);
  window.fields(visit);
  visit("rounding", rounding);
}

std::vector<TensorType> Pool::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  require_real_values(x);
  if (kind == Kind::l2 && !x.quantization.empty()) {
    fail(ErrorCode::unsupported, "l2 is not supported on {}", describe_elements(x));
  }
  const std::size_t spatial_rank = check_window(window, x.shape);
  require(kernel.size() == spatial_rank, "kernel has {} entries for {} spatial axes", kernel.size(),
          spatial_rank);
  for (const std::int64_t size : kernel) require_setting(size, 1, "a kernel size");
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
    const PlacedWindow placed(geometry, Pixel(geometry, pixel));
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      write_stored(y, pixel * channels + channel, reduce_window(kind, placed, x, channel),
                   rounding);
    }
  }
}

WindowAxes Pool::axes(Operands inputs) const { return slide(window, inputs[0].shape(), kernel); }

}  // namespace pinnace::ops
