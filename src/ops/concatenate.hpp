#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Joins tensors of one data type and quantization along an axis.
struct Concatenate {
  static constexpr OperatorTraits kTraits{.name = "Concatenate", .optional_inputs = kAnyCount};

  std::int64_t axis = 0;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
