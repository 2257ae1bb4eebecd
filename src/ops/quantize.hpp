#pragma once

#include "graph/operator.hpp"
#include "ops/rounding.hpp"

namespace pinnace::ops {

/// Stores the real values of x, which is float32 or quantized, in the declared quantization.
struct Quantize {
  static constexpr OperatorTraits kTraits{.name = "Quantize", .role = Role::elementwise};

  DataType to = DataType::int8;
  Rounding rounding = Rounding::nearest_even;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

/// The real values of a quantized tensor, as float32.
struct Dequantize {
  static constexpr OperatorTraits kTraits{.name = "Dequantize", .role = Role::elementwise};

  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
