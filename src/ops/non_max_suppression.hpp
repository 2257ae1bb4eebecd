#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Picks boxes, best first, that do not overlap those picked before.
///
/// Inputs: boxes [n, 4] as two opposite corners (y, x, y, x); scores [n]; the most to pick; and one
/// number each for the overlap at which a box is dropped, the score that it must pass, and
/// optionally the sigma by which a smaller overlap lowers its score.
/// Outputs: the indices [most], their scores [most] and their count []. Unused slots are 0.
struct NonMaxSuppression {
  static constexpr OperatorTraits kTraits{.name = "NonMaxSuppression",
                                          .required_inputs = 5,
                                          .optional_inputs = 1,
                                          .shape_inputs = 0b100};

  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::size_t scratch_bytes(Operands inputs) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;
};

/// As NonMaxSuppression, for each class of each image apart. A box is dropped only if its overlap
/// is past the threshold.
///
/// Inputs: boxes [batch, n, 4]; scores [batch, classes, n]; the most to pick for each class; and
/// one number each for the overlap and the score to pass.
/// Outputs: int64 (image, class, box) for each pick, followed by zeros; and their count [1].
struct ClassSuppression {
  static constexpr OperatorTraits kTraits{
      .name = "ClassSuppression", .required_inputs = 5, .shape_inputs = 0b100};

  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::size_t scratch_bytes(Operands inputs) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;
};

}  // namespace pinnace::ops
