#pragma once

#include "graph/operator.hpp"
#include "ops/rounding.hpp"

namespace pinnace::ops {

/// Reduces over `axes`, which may be negative or repeat. With no axes, it reduces nothing.
struct Reduce {
  static constexpr OperatorTraits kTraits{.name = "Reduce"};

  enum class Kind { sum, mean, max, min, product };

  Kind kind = Kind::sum;
  Ints axes;
  bool keep_dims = false;
  Rounding rounding = Rounding::nearest_even;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;

  /// Whether `axis` of a tensor of this rank is reduced.
  bool reduces(std::size_t axis, std::size_t rank) const;
};

constexpr auto names_of(Reduce::Kind /*tag*/) {
  return std::to_array<std::string_view>({"sum", "mean", "max", "min", "product"});
}

}  // namespace pinnace::ops
