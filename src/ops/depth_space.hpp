#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// [n, h, w, (block, block, c)] becomes [n, (h, block), (w, block), c].
struct DepthToSpace {
  static constexpr OperatorTraits kTraits{.name = "DepthToSpace"};

  std::int64_t block = 1;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

/// The inverse of DepthToSpace.
struct SpaceToDepth {
  static constexpr OperatorTraits kTraits{.name = "SpaceToDepth"};

  std::int64_t block = 1;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
