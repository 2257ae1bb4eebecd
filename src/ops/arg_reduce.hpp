#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// The index of the first largest or smallest element along an axis, which is dropped.
struct ArgReduce {
  static constexpr OperatorTraits kTraits{.name = "ArgReduce"};

  enum class Kind { max, min };

  Kind kind = Kind::max;
  std::int64_t axis = -1;
  DataType to = DataType::int64;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

constexpr auto names_of(ArgReduce::Kind /*tag*/) {
  return std::to_array<std::string_view>({"max", "min"});
}

}  // namespace pinnace::ops
