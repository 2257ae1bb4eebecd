#pragma once

// What Convolution, TransposedConvolution and FullyConnected share. Their first inputs are x,
// weights [out, ...] and an optional bias [out], and each output is a sum of products.

#include "ops/rounding.hpp"

namespace pinnace::ops {

/// Checks the types and the quantization of those inputs, and the shape of the bias. Returns the
/// type of an output of `shape`.
TensorType infer_weighted_sum(const Inference& inference, const Shape& shape);

/// `positions` times the weights of one output channel, or 0 if either is unknown.
std::int64_t count_multiply_adds(std::int64_t positions, const Shape& weights);

/// Sums are doubles, which hold any sum of 8-bit products exactly.
class WeightedSum {
 public:
  /// In which precision Rounding::fixed_point multiplies the scales of x and of the weights.
  enum class ScaleProduct { float32, float64 };

  WeightedSum(const Evaluation& evaluation, Rounding rounding, ScaleProduct scale_product);

  /// TFLite's choice for convolutions of `x`.
  static ScaleProduct scale_product_for(Operand x) {
    return x.dtype() == DataType::uint8 ? ScaleProduct::float32 : ScaleProduct::float64;
  }

  /// The dot product of `count` elements of x from `x_first` with those of the weights of
  /// `channel` from `weights_first`, each less its zero point.
  double dot(std::int64_t x_first, std::int64_t channel, std::int64_t weights_first,
             std::int64_t count) const;

  /// Adds the bias of `channel` to `sum`, and stores that as element `index` of the output.
  void store(std::int64_t index, std::int64_t channel, double sum) const;

 private:
  using Dot = double (*)(Operand x, std::int64_t x_first, Operand weights, std::int64_t channel,
                         std::int64_t weights_first, std::int64_t count);

  Operand x_;
  Operand weights_;
  Operand bias_;
  Result y_;
  Rounding rounding_;
  ScaleProduct scale_product_;
  std::int64_t weights_per_channel_;
  Dot dot_;
};

}  // namespace pinnace::ops
