#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Outputs: the indices of the stored values that are not zero, as int64 [elements, rank], and
/// their count as int64 [1]. The rows past the count are zeros.
struct NonZero {
  static constexpr OperatorTraits kTraits{.name = "NonZero"};

  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

/// Of the slices along axis 0. Outputs: the distinct ones as they first appear, followed by zeros
/// up to the length of x; where among them each slice is, as int64; and their count as int64 [1].
struct Unique {
  static constexpr OperatorTraits kTraits{.name = "Unique"};

  bool sorted = false;  ///< Whether the distinct slices ascend instead. NaN comes last.

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::size_t scratch_bytes(Operands inputs) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;
};

/// Inputs: an ascending list of keys, and integers to find in it. The output has the position of
/// each as int64, or the length of the list for one that is absent.
struct FindKeys {
  static constexpr OperatorTraits kTraits{.name = "FindKeys", .required_inputs = 2};

  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
