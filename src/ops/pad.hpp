#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Inputs: x, pads [rank, 2] to add before and after each axis, and for `constant` an optional
/// one-element value of x's type. That defaults to a real zero. Pads are not negative.
struct Pad {
  static constexpr OperatorTraits kTraits{
      .name = "Pad", .required_inputs = 2, .optional_inputs = 1, .shape_inputs = 0b10};

  enum class Mode {
    constant,
    reflect,    ///< c b | a b c
    symmetric,  ///< b a | a b c
  };

  Mode mode = Mode::constant;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

constexpr auto names_of(Pad::Mode /*tag*/) {
  return std::to_array<std::string_view>({"constant", "reflect", "symmetric"});
}

}  // namespace pinnace::ops
