#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// The dimensions of x, as a list of int32 or int64.
struct ShapeOf {
  static constexpr OperatorTraits kTraits{.name = "ShapeOf", .role = Role::shape_query};

  DataType to = DataType::int64;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
