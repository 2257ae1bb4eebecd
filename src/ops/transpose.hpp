#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Axis i of the output is axis permutation[i] of the input, where none is negative. A quantization
/// axis moves with it.
struct Transpose {
  static constexpr OperatorTraits kTraits{.name = "Transpose"};

  Ints permutation;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
