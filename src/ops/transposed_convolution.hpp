#pragma once

#include "graph/operator.hpp"
#include "ops/weighted_sum.hpp"
#include "ops/window.hpp"

namespace pinnace::ops {

/// Spreads each input pixel over a window of the output: the gradient of a convolution.
/// Inputs: x [batch, spatial..., in], weights [out, kernel..., in], optional bias [out], optional
/// sizes [spatial rank] of the output. Quantization is as for Convolution.
struct TransposedConvolution {
  static constexpr OperatorTraits kTraits{.name = "TransposedConvolution",
                                          .required_inputs = 2,
                                          .optional_inputs = 2,
                                          .shape_inputs = 0b1000};

  Window window;
  Rounding rounding = Rounding::nearest_even;
  InputQuantization input_quantization = InputQuantization::none;  ///< Of each image.

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  std::size_t scratch_bytes(Operands inputs) const;
  void evaluate(const Evaluation& evaluation) const;
  std::int64_t multiply_adds(Operands inputs, const TensorType& output) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;

  /// For inputs of known shapes. `input` and `output` are this operator's own, and the roles are
  /// reversed: tap k of input i adds to the output at i * stride + k * dilation - pad_before.
  WindowAxes axes(Operands inputs) const;

  WeightedSum::Form form(Operands inputs) const {
    return WeightedSum::of_images(inputs, rounding, input_quantization);
  }
};

}  // namespace pinnace::ops
