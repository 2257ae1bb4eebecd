#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Inputs: x, indices as for GatherNd, and updates, which are a scalar or have the shape that
/// GatherNd would give. The output is x with each update combined into its place, in order.
struct ScatterNd {
  static constexpr OperatorTraits kTraits{.name = "ScatterNd", .required_inputs = 3};

  enum class Kind { replace, add, subtract, multiply, maximum, minimum };

  Kind kind = Kind::replace;
  bool from_end = false;  ///< Whether a negative index counts from the end.

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;
};

constexpr auto names_of(ScatterNd::Kind /*tag*/) {
  return std::to_array<std::string_view>(
      {"replace", "add", "subtract", "multiply", "maximum", "minimum"});
}

/// Inputs: x [..., m, n], and what replaces its diagonals, [..., min(m, n)].
struct SetDiagonal {
  static constexpr OperatorTraits kTraits{.name = "SetDiagonal", .required_inputs = 2};

  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

/// Inputs: x, a list with a factor for each axis, and a one-element value. Element i along an axis
/// moves to i * factor, and the value fills the gaps.
struct Dilate {
  static constexpr OperatorTraits kTraits{
      .name = "Dilate", .required_inputs = 3, .shape_inputs = 0b10};

  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
