#pragma once

#include "ops/arg_reduce.hpp"

namespace pinnace::ops {

/// The k largest or smallest elements along an axis, in order, and their indices. Of equal ones the
/// earlier comes first, and NaN is the largest. Inputs: x and k.
struct TopK {
  static constexpr OperatorTraits kTraits{
      .name = "TopK", .required_inputs = 2, .shape_inputs = 0b10};

  ArgReduce::Kind kind = ArgReduce::Kind::max;
  std::int64_t axis = -1;
  DataType to = DataType::int64;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::size_t scratch_bytes(Operands inputs) const;
};

}  // namespace pinnace::ops
