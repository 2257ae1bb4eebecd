#include "ops/weighted_sum.hpp"

#include <cmath>

#include "base/sizes.hpp"
#include "ops/elements.hpp"
#include "ops/fixed_point.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

/// By what part of an output step the scale of a bias may be off. The figure is TFLite's.
constexpr double kBiasScaleTolerance = 0.02;

void check_weights(Operand x, Operand weights) {
  const bool is_quantized = !weights.quantization().empty() && size_of(weights.dtype()) == 1;
  const bool is_built = x.dtype() == DataType::float32
                            ? weights.dtype() == DataType::float32
                            : is_quantized && weights.dtype() == x.dtype();
  if (!is_built) {
    fail(ErrorCode::unsupported, "an input of {} with weights of {} is not supported",
         describe_elements(*x.type), describe_elements(*weights.type));
  }
  require_real_values(*x.type);
  if (weights.quantization().axis != 0) {
    fail(ErrorCode::unsupported, "weights may be quantized along axis 0, but not along axis {}",
         weights.quantization().axis);
  }
  if (weights.shape().element_count() == 0) {
    fail(ErrorCode::unsupported, "the empty weights {} are not supported", weights.shape());
  }
}

void check_bias_scales(Operand x, Operand weights, Operand bias, const TensorType& output) {
  const std::int64_t channels =
      std::max(std::ssize(weights.quantization().scales), std::ssize(bias.quantization().scales));
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    const auto [scale, zero_point] = affine_of(bias.quantization(), channel);
    const double expected = double{affine_of(x.quantization()).scale} *
                            affine_of(weights.quantization(), channel).scale;
    require(zero_point == 0, "the zero point of the bias is {}, not 0", zero_point);
    require(
        std::abs(scale - expected) <= kBiasScaleTolerance * affine_of(output.quantization).scale,
        "the scale of the bias is {}, but that of the input times that of the weights is {}", scale,
        static_cast<float>(expected));
  }
}

void check_bias(Operand x, Operand weights, Operand bias, const TensorType& output) {
  require(bias.shape().rank() == 1 && may_equal(bias.shape()[0], weights.shape()[0]),
          "the bias {} does not fit the weights {}", bias.shape(), weights.shape());
  const DataType expected = x.quantization().empty() ? DataType::float32 : DataType::int32;
  require(bias.dtype() == expected, "the bias must be {}, not {}", expected, bias.dtype());
  if (!bias.quantization().empty()) check_bias_scales(x, weights, bias, output);
}

template <class T, class Sum>
double dot_of(Operand x, std::int64_t x_first, Operand weights, std::int64_t channel,
              std::int64_t weights_first, std::int64_t count) {
  const T* a = x.as<T>() + x_first;
  const T* b = weights.as<T>() + weights_first;
  const auto a_zero = static_cast<Sum>(affine_of(x.quantization()).zero_point);
  const auto b_zero = static_cast<Sum>(affine_of(weights.quantization(), channel).zero_point);
  Sum sum = 0;
  for (std::int64_t i = 0; i < count; ++i) sum += (a[i] - a_zero) * (b[i] - b_zero);
  return static_cast<double>(sum);
}

}  // namespace

TensorType infer_weighted_sum(const Inference& inference, const Shape& shape) {
  const Operands inputs = inference.inputs;
  check_weights(inputs[0], inputs[1]);
  TensorType output = rescaled(inference, shape);
  if (inputs[2]) check_bias(inputs[0], inputs[1], inputs[2], output);
  return output;
}

std::int64_t count_multiply_adds(std::int64_t positions, const Shape& weights) {
  if (positions == kUnknown || !weights.is_known()) return 0;
  return checked_multiply(positions, extent(weights, 1, weights.rank()));
}

WeightedSum::WeightedSum(const Evaluation& evaluation, Rounding rounding,
                         ScaleProduct scale_product)
    : x_(evaluation.inputs[0]),
      weights_(evaluation.inputs[1]),
      bias_(evaluation.inputs[2]),
      y_(evaluation.outputs[0]),
      rounding_(rounding),
      scale_product_(scale_product),
      weights_per_channel_(extent(weights_.shape(), 1, weights_.shape().rank())),
      dot_(x_.dtype() == DataType::float32 ? dot_of<float, double>
           : x_.dtype() == DataType::int8  ? dot_of<std::int8_t, std::int64_t>
                                           : dot_of<std::uint8_t, std::int64_t>) {}

double WeightedSum::dot(std::int64_t x_first, std::int64_t channel, std::int64_t weights_first,
                        std::int64_t count) const {
  return dot_(x_, x_first, weights_, channel, channel * weights_per_channel_ + weights_first,
              count);
}

void WeightedSum::store(std::int64_t index, std::int64_t channel, double sum) const {
  if (bias_) sum += read_stored(bias_, channel);
  double unit = double{affine_of(x_.quantization()).scale} *
                affine_of(weights_.quantization(), channel).scale;
  if (y_.quantization().empty() || rounding_ != Rounding::fixed_point) {
    return write_real(y_, index, sum * unit, rounding_);
  }
  if (scale_product_ == ScaleProduct::float32) unit = static_cast<float>(unit);
  const Multiplier multiplier = Multiplier::of(unit / affine_of(y_.quantization()).scale);
  write_steps(y_, index, multiplier.times(static_cast<std::int64_t>(sum)));
}

}  // namespace pinnace::ops
