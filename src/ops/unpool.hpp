#pragma once

// Finding where a max pooling's results came from, and putting values back there. A place within a
// window is the number of its tap, in row-major order over the kernel.

#include "graph/operator.hpp"
#include "ops/window.hpp"

namespace pinnace::ops {

/// The tap, as int32, of the first largest element in each window that Pool would reduce.
struct ArgPool {
  static constexpr OperatorTraits kTraits{.name = "ArgPool"};

  Ints kernel;
  Window window;
  bool round_up = false;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;
};

/// Writes each element at its tap of a window over zeros. Inputs: x [batch, spatial..., channels],
/// and taps of the same shape. The windows lie as those of a TransposedConvolution do.
struct Unpool {
  static constexpr OperatorTraits kTraits{.name = "Unpool", .required_inputs = 2};

  Ints kernel;
  Window window;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
};

}  // namespace pinnace::ops
