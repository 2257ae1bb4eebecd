#include "ops/transposed_convolution.hpp"

#include "base/sizes.hpp"
#include "ops/rules.hpp"
#include "ops/sliding.hpp"

namespace pinnace::ops {
namespace {

/// Calls visit(input, tap) for each tap along one axis that carries an input to `output`.
template <class Visit>
void for_each_source(const WindowAxis& axis, std::int64_t output, const Visit& visit) {
  for (std::int64_t tap = 0; tap < axis.kernel; ++tap) {
    const std::int64_t start = output + axis.pad_before - tap * axis.dilation;
    if (start >= 0 && start % axis.stride == 0 && start / axis.stride < axis.input) {
      visit(start / axis.stride, tap);
    }
  }
}

/// The same over all axes, with input pixels and taps numbered in row-major order.
template <class Visit>
void for_each_source(const WindowAxes& axes, const Pixel& pixel, const Visit& visit) {
  for_each_source(axes[0], pixel.at[0], [&](std::int64_t z, std::int64_t kz) {
    for_each_source(axes[1], pixel.at[1], [&](std::int64_t y, std::int64_t ky) {
      for_each_source(axes[2], pixel.at[2], [&](std::int64_t x, std::int64_t kx) {
        visit(((pixel.batch * axes[0].input + z) * axes[1].input + y) * axes[2].input + x,
              (kz * axes[1].kernel + ky) * axes[2].kernel + kx);
      });
    });
  });
}

}  // namespace

void TransposedConvolution::fields(FieldVisitor& visit) {
  window.fields(visit);
  visit("rounding", rounding);
  visit("input_quantization", input_quantization);
}

std::vector<TensorType> TransposedConvolution::infer(const Inference& inference) const {
  const Shape& x = inference.inputs[0].shape();
  const Shape& weights = inference.inputs[1].shape();
  const auto spatial_rank = static_cast<std::int64_t>(check_window(window, x));
  require_rank(inference.inputs[1], x.rank(), "the weights");
  require(may_equal(x.back(), weights.back()), "the weights {} do not fit the input {}", weights,
          x);
  if (inference.inputs[3]) require_indices(inference.inputs[3], {spatial_rank}, "the sizes");
  const Shape shape = output_shape(x, axes(inference.inputs), weights[0]);
  require_filters(inference.inputs[1]);
  return {infer_weighted_sum(inference, shape, input_quantization)};
}

std::size_t TransposedConvolution::scratch_bytes(Operands inputs) const {
  return WeightedSum::scratch_bytes(form(inputs));
}

void TransposedConvolution::evaluate(const Evaluation& evaluation) const {
  const Shape& weights = evaluation.inputs[1].shape();
  WeightedSum sums(evaluation, form(evaluation.inputs));
  const WindowAxes geometry = axes(evaluation.inputs);
  const std::int64_t channels = weights[0];
  const std::int64_t depth = weights.back();

  const std::int64_t pixels = pixel_count(evaluation.outputs[0].shape());
  for (std::int64_t number = 0; number < pixels; ++number) {
    const Pixel pixel(geometry, number);
    sums.select_row(pixel.batch);
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      double sum = 0;
      for_each_source(geometry, pixel, [&](std::int64_t source, std::int64_t tap) {
        sum += sums.dot(source * depth, channel, tap * depth, depth);
      });
      sums.store(number * channels + channel, channel, sum);
    }
  }
}

std::int64_t TransposedConvolution::multiply_adds(Operands inputs,
                                                  const TensorType& /*output*/) const {
  const Shape& x = inputs[0].shape();
  const Shape& weights = inputs[1].shape();
  if (!x.is_known() || !weights.is_known()) return 0;
  return checked_multiply(pixel_count(x), weights.element_count());
}

std::int64_t TransposedConvolution::work(Operands inputs, const TensorType& output) const {
  // Each output tries each tap, though with a long stride or a short input few of them add to it.
  const Shape& weights = inputs[1].shape();
  const std::int64_t taps = extent(weights, 1, weights.rank() - 1);
  return std::max(multiply_adds(inputs, output),
                  checked_multiply(output.shape.element_count(), taps));
}

WindowAxes TransposedConvolution::axes(Operands inputs) const {
  return spread(window, inputs[0].shape(), spatial_part(inputs[1].shape()), inputs[3]);
}

}  // namespace pinnace::ops
