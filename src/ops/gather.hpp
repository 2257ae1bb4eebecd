#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Inputs: x, and indices into its `axis`, which take that axis's place in the shape. An index out
/// of range is an error as the node runs.
struct Gather {
  static constexpr OperatorTraits kTraits{.name = "Gather", .required_inputs = 2};

  std::int64_t axis = 0;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
