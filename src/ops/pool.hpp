#pragma once

#include "graph/operator.hpp"
#include "ops/rounding.hpp"
#include "ops/window.hpp"

namespace pinnace::ops {

/// Reduces each window of x [batch, spatial..., channels]. Padding supplies no value, and
/// every window must hold an element. The output is quantized as x is.
struct Pool {
  static constexpr OperatorTraits kTraits{.name = "Pool"};

  enum class Kind { max, average, l2 };

  Kind kind = Kind::max;
  Ints kernel;
  Window window;
  Rounding rounding = Rounding::nearest_even;

  /// Whether `average` and `l2` divide by the taps on the padding too, but not by any past it.
  bool count_padding = false;

  /// Whether a last window may overhang the given padding, so long as it starts before that.
  bool round_up = false;

  void fields(FieldVisitor& visit);
  std::vector<TensorType> infer(const Inference& inference) const;
  void evaluate(const Evaluation& evaluation) const;
  std::int64_t work(Operands inputs, const TensorType& output) const;

  /// For an input of known shape.
  WindowAxes axes(Operands inputs) const;

  /// The size of the input along axes[index], with its padding.
  std::int64_t padded_size(const WindowAxes& axes, std::size_t index) const;
};

/// The windows of a pool over `x`, for attributes that have been checked.
WindowAxes pool_axes(const Window& window, const Ints& kernel, bool round_up, const Shape& x);

/// Checks `window`, and that `kernel` has a size for each spatial axis of `x`.
void check_kernel(const Ints& kernel, const Window& window, const Shape& x);

constexpr auto names_of(Pool::Kind /*tag*/) {
  return std::to_array<std::string_view>({"max", "average", "l2"});
}

}  // namespace pinnace::ops
