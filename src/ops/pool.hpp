#pragma once

#include "graph/operator.hpp"
#include "ops/rounding.hpp"
#include "ops/window.hpp"

namespace pinnace::ops {

/// Reduces each window of x [batch, spatial..., channels]. Padding supplies no value and is not
/// counted, and every window must hold an element. The output is quantized as x is.
struct Pool {
  static constexpr OperatorTraits kTraits{.name = "Pool"};

  enum class Kind { max, average, l2 };

  Kind kind = Kind::max;
  Ints kernel;
  Window window;
  Rounding rounding = Rounding::nearest_even;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;

  /// For an input of known shape.
  WindowAxes axes(Operands inputs) const;
};

constexpr auto names_of(Pool::Kind /*tag*/) {
  return std::to_array<std::string_view>({"max", "average", "l2"});
}

}  // namespace pinnace::ops
