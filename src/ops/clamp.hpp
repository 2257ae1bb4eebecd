#pragma once

#include "graph/operator.hpp"
#include "graph/type_check.hpp"

namespace pinnace::ops {

/// Holds each element within real bounds; ReLU and its bounded forms. NaN stays NaN. The output is
/// quantized as the input is.
struct Clamp {
  static constexpr OperatorTraits kTraits{.name = "Clamp", .role = Role::elementwise};

  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;

  /// The bounds as stored values of an integer or quantized `type`.
  IntegerRange stored_bounds(const TensorType& type) const;
};

}  // namespace pinnace::ops
