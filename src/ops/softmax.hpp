#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// exp(beta * x), divided by its sum along an axis. Input and output have one data type.
struct Softmax {
  static constexpr OperatorTraits kTraits{.name = "Softmax"};

  std::int64_t axis = -1;
  float beta = 1;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
