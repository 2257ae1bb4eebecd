#include "ops/reduce.hpp"

#include <algorithm>
#include <functional>

#include "base/sizes.hpp"
#include "ops/elements.hpp"
#include "ops/fixed_point.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

/// The elements of x that make one output.
struct Group {
  Operand x;
  std::int64_t first = 0;
  Shape shape;
  Shape strides;

  /// Folds read(x, index) for each of them into `value`.
  template <class T, class Combine>
  T fold(T (*read)(Operand, std::int64_t), T value, const Combine& combine) const {
    for_each_index(shape, [&](std::int64_t /*position*/, const Shape& index) {
      value = combine(value, read(x, first + offset_of(index, strides)));
    });
    return value;
  }
};

double reduce_reals(Reduce::Kind kind, const Group& group) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (kind == Reduce::Kind::max) return group.fold(read_real, -kInfinity, max_or_nan);
  if (kind == Reduce::Kind::min) return group.fold(read_real, kInfinity, min_or_nan);
  if (kind == Reduce::Kind::product) return group.fold(read_real, 1.0, std::multiplies());
  const double sum = group.fold(read_real, 0.0, std::plus());
  return kind == Reduce::Kind::mean ? sum / static_cast<double>(group.shape.element_count()) : sum;
}

std::int64_t reduce_integers(Reduce::Kind kind, const Group& group) {
  const IntegerRange range = range_of(group.x.dtype());
  if (kind == Reduce::Kind::max) return group.fold(read_integer, range.min, std::ranges::max);
  if (kind == Reduce::Kind::min) return group.fold(read_integer, range.max, std::ranges::min);
  if (kind == Reduce::Kind::product)
    return group.fold(read_integer, std::int64_t{1}, wrapping_multiply);
  const std::int64_t sum = group.fold(read_integer, std::int64_t{0}, wrapping_add);
  return kind == Reduce::Kind::mean ? sum / std::max<std::int64_t>(group.shape.element_count(), 1)
                                    : sum;
}

/// A sum or a mean, in steps of the output.
std::int64_t reduce_in_fixed_point(Reduce::Kind kind, const Group& group, float output_scale) {
  Multiplier ratio = Multiplier::of(double{affine_of(group.x.quantization()).scale} / output_scale);
  const std::int64_t count = group.shape.element_count();
  if (kind == Reduce::Kind::mean && count > 0) ratio = ratio.divided_by(count);
  return ratio.times(group.fold(read_steps, std::int64_t{0}, wrapping_add));
}

}  // namespace

void Reduce::fields(FieldVisitor& visit) {
  visit("kind", kind);
  visit("axes", axes);
  visit("keep_dims", keep_dims);
  visit("rounding", rounding);
}

std::vector<TensorType> Reduce::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  arithmetic_of(x);
  for (const std::int64_t axis : axes) resolve_axis(axis, x.shape.rank());
  Shape shape;
  for (std::size_t axis = 0; axis < x.shape.rank(); ++axis) {
    if (!reduces(axis, x.shape.rank())) {
      shape.push_back(x.shape[axis]);
    } else if (keep_dims) {
      shape.push_back(1);
    }
  }
  const bool selects = kind == Kind::max || kind == Kind::min;
  if (selects && declared_quantization(inference).empty()) return {inherited(x, shape)};
  return {rescaled(inference, shape)};
}

void Reduce::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  Group group{.x = x, .shape = x.shape(), .strides = dense_strides(x.shape())};
  Shape kept = x.shape();
  for (std::size_t axis = 0; axis < kept.rank(); ++axis) {
    (reduces(axis, kept.rank()) ? kept : group.shape)[axis] = 1;
  }

  const Arithmetic arithmetic = arithmetic_of(*x.type);
  const bool is_fixed_point = arithmetic == Arithmetic::quantized &&
                              rounding == Rounding::fixed_point &&
                              (kind == Kind::sum || kind == Kind::mean);
  for_each_index(kept, [&](std::int64_t out, const Shape& index) {
    group.first = offset_of(index, group.strides);
    if (arithmetic == Arithmetic::integer) {
      write_wrapped(y, out, reduce_integers(kind, group));
    } else if (is_fixed_point) {
      write_steps(y, out, reduce_in_fixed_point(kind, group, affine_of(y.quantization()).scale));
    } else {
      write_real(y, out, reduce_reals(kind, group), rounding);
    }
  });
}

bool Reduce::reduces(std::size_t axis, std::size_t rank) const {
  return std::ranges::any_of(axes,
                             [&](std::int64_t given) { return resolve_axis(given, rank) == axis; });
}

}  // namespace pinnace::ops
