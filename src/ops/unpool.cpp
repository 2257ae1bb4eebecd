#include "ops/unpool.hpp"

#include <optional>

#include "base/sizes.hpp"
#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/pool.hpp"
#include "ops/rules.hpp"
#include "ops/sliding.hpp"

namespace pinnace::ops {
namespace {

/// For a kernel that has been checked.
std::int64_t count_taps(const Ints& kernel) { return Shape(kernel).element_count(); }

/// The output pixel under a tap of an input pixel's window, unless that falls on the padding.
std::optional<std::int64_t> pixel_under_tap(const WindowAxes& axes, std::int64_t pixel,
                                            std::int64_t tap) {
  std::int64_t found = 0;
  std::int64_t stride = 1;
  for (std::size_t i = axes.size(); i-- > 0;) {
    const WindowAxis& axis = axes[i];
    const std::int64_t at =
        pixel % axis.input * axis.stride + tap % axis.kernel * axis.dilation - axis.pad_before;
    if (at < 0 || at >= axis.output) return std::nullopt;
    found += at * stride;
    stride *= axis.output;
    pixel /= axis.input;
    tap /= axis.kernel;
  }
  return pixel * stride + found;
}

}  // namespace

void ArgPool::fields(FieldVisitor& visit) {
  visit("kernel", kernel);
  window.fields(visit);
  visit("round_up", round_up);
}

std::vector<TensorType> ArgPool::infer(const Inference& inference) const {
  const Pool pool{.kernel = kernel, .window = window, .round_up = round_up};
  const Shape shape = pool.infer(inference).front().shape;
  require_setting(count_taps(kernel), 1, "the number of taps");
  return {{DataType::int32, shape}};
}

void ArgPool::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  const WindowAxes axes = pool_axes(window, kernel, round_up, x.shape());
  const std::int64_t channels = y.shape().back();
  const std::int64_t pixels = pixel_count(y.shape());
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    const PlacedWindow placed(axes, Pixel(axes, pixel));
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      std::int64_t best = -1;
      double largest = 0;
      placed.for_each_tap([&](std::int64_t source, std::int64_t tap) {
        const double value = read_stored(x, source * channels + channel);
        if (best < 0 || value > largest) {
          best = tap;
          largest = value;
        }
      });
      write_wrapped(y, pixel * channels + channel, best);
    }
  }
}

std::int64_t ArgPool::work(Operands /*inputs*/, const TensorType& output) const {
  return checked_multiply(output.shape.element_count(), count_taps(kernel));
}

void Unpool::fields(FieldVisitor& visit) {
  visit("kernel", kernel);
  window.fields(visit);
}

std::vector<TensorType> Unpool::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  require_real_values(x);
  require_indices(inference.inputs[1], x.shape, "the taps");
  check_kernel(kernel, window, x.shape);
  require_setting(count_taps(kernel), 1, "the number of taps");
  const WindowAxes axes = spread(window, x.shape, kernel, {});
  return {inherited(x, output_shape(x.shape, axes, x.shape.back()))};
}

void Unpool::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  const std::int64_t outputs = y.shape().element_count();
  for (std::int64_t out = 0; out < outputs; ++out) write_real(y, out, 0);

  const WindowAxes axes = spread(window, x.shape(), kernel, {});
  const std::int64_t channels = x.shape().back();
  const std::int64_t taps = count_taps(kernel);
  const std::int64_t elements = x.shape().element_count();
  for (std::int64_t element = 0; element < elements; ++element) {
    const std::int64_t tap = evaluation.inputs[1].integer(element);
    if (tap < 0 || tap >= taps) {
      fail(ErrorCode::invalid_argument, "the tap {} is out of range for a window of {}", tap, taps);
    }
    if (const auto pixel = pixel_under_tap(axes, element / channels, tap)) {
      copy_elements(x, element, y, *pixel * channels + element % channels, 1);
    }
  }
}

}  // namespace pinnace::ops
