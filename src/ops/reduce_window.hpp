#pragma once

#include "ops/reduce.hpp"

namespace pinnace::ops {

/// Reduces each window that fits within x, sliding along every axis. Inputs: x, and optionally one
/// element that joins every window. Empty `strides` and `dilations` are all 1.
struct ReduceWindow {
  static constexpr OperatorTraits kTraits{.name = "ReduceWindow", .optional_inputs = 1};

  Reduce::Kind kind = Reduce::Kind::sum;
  Ints kernel;
  Ints strides;
  Ints dilations;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;
};

}  // namespace pinnace::ops
