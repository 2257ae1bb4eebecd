#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// The value that one of the module's variables has now. The input is that variable's initial
/// value, which gives the type.
struct ReadVariable {
  static constexpr OperatorTraits kTraits{.name = "ReadVariable", .role = Role::state};

  std::string variable;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
};

/// Stores its input, which has the variable's type. It has no output.
struct AssignVariable {
  static constexpr OperatorTraits kTraits{.name = "AssignVariable", .role = Role::state};

  std::string variable;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
};

}  // namespace pinnace::ops
