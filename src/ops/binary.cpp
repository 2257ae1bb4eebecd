#include "ops/binary.hpp"

#include <algorithm>
#include <cmath>

#include "base/sizes.hpp"
#include "ops/binary_fixed_point.hpp"
#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

/// `shape` with ones in front, up to `rank`.
Shape with_rank(const Shape& shape, std::size_t rank) {
  Shape result;
  while (result.rank() + shape.rank() < rank) result.push_back(1);
  for (const std::int64_t size : shape) result.push_back(size);
  return result;
}

Shape broadcast(const Shape& a, const Shape& b) {
  const std::size_t rank = std::max(a.rank(), b.rank());
  Shape result = with_rank(a, rank);
  const Shape other = with_rank(b, rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (other[axis] == 1) continue;
    require(result[axis] == 1 || may_equal(result[axis], other[axis]),
            "the shapes {} and {} do not broadcast", a, b);
    if (result[axis] == 1 || result[axis] == kUnknown) result[axis] = other[axis];
  }
  return result;
}

/// 0 along the axes over which `shape` is repeated.
Shape broadcast_strides(const Shape& shape, std::size_t rank) {
  const Shape padded = with_rank(shape, rank);
  Shape strides = dense_strides(padded);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (padded[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

/// Calls visit(element of the output, element of a, element of b).
void for_each_pair(const Evaluation& evaluation,
                   FunctionRef<void(std::int64_t, std::int64_t, std::int64_t)> visit) {
  const Shape& shape = evaluation.outputs[0].shape();
  const Shape a = broadcast_strides(evaluation.inputs[0].shape(), shape.rank());
  const Shape b = broadcast_strides(evaluation.inputs[1].shape(), shape.rank());
  for_each_index(shape, [&](std::int64_t position, const Shape& index) {
    visit(position, offset_of(index, a), offset_of(index, b));
  });
}

double apply_to_reals(Binary::Kind kind, double a, double b) {
  switch (kind) {
    case Binary::Kind::add: return a + b;
    case Binary::Kind::subtract: return a - b;
    case Binary::Kind::multiply: return a * b;
    case Binary::Kind::divide: return a / b;
    case Binary::Kind::maximum: return max_or_nan(a, b);
    case Binary::Kind::minimum: return min_or_nan(a, b);
    case Binary::Kind::squared_difference: return (a - b) * (a - b);
    case Binary::Kind::power: return std::pow(a, b);
    case Binary::Kind::prelu: break;
  }
  return a < 0 ? a * b : a;
}

std::int64_t integer_quotient(std::int64_t a, std::int64_t b) {
  if (b == 0) fail(ErrorCode::invalid_argument, "the integer {} is divided by zero", a);
  return b == -1 ? wrapping_subtract(0, a) : a / b;
}

std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0) {
    fail(ErrorCode::invalid_argument, "an integer is raised to the negative power {}", exponent);
  }
  std::int64_t power = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) power = wrapping_multiply(power, base);
    base = wrapping_multiply(base, base);
  }
  return power;
}

std::int64_t apply_to_integers(Binary::Kind kind, std::int64_t a, std::int64_t b) {
  switch (kind) {
    case Binary::Kind::add: return wrapping_add(a, b);
    case Binary::Kind::subtract: return wrapping_subtract(a, b);
    case Binary::Kind::multiply: return wrapping_multiply(a, b);
    case Binary::Kind::divide: return integer_quotient(a, b);
    case Binary::Kind::maximum: return std::max(a, b);
    case Binary::Kind::minimum: return std::min(a, b);
    case Binary::Kind::squared_difference: return integer_power(wrapping_subtract(a, b), 2);
    case Binary::Kind::power: return integer_power(a, b);
    case Binary::Kind::prelu: break;
  }
  return a < 0 ? wrapping_multiply(a, b) : a;
}

}  // namespace

void Binary::fields(FieldVisitor& visit) {
  visit("kind", kind);
  visit("rounding", rounding);
}

std::vector<TensorType> Binary::infer(const Inference& inference) const {
  const TensorType& a = *inference.inputs[0].type;
  const TensorType& b = *inference.inputs[1].type;
  require(a.dtype == b.dtype, "the inputs {} and {} must have one data type", a, b);
  // Of two tensors of one data type, both are quantized or neither is, if each has an Arithmetic.
  arithmetic_of(a);
  arithmetic_of(b);
  return {rescaled(inference, broadcast(a.shape, b.shape))};
}

void Binary::evaluate(const Evaluation& evaluation) const {
  const Operand a = evaluation.inputs[0];
  const Operand b = evaluation.inputs[1];
  const Result y = evaluation.outputs[0];
  const Arithmetic arithmetic = arithmetic_of(*a.type);

  if (arithmetic == Arithmetic::integer) {
    for_each_pair(evaluation, [&](std::int64_t out, std::int64_t i, std::int64_t j) {
      write_wrapped(y, out, apply_to_integers(kind, read_integer(a, i), read_integer(b, j)));
    });
  } else if (arithmetic == Arithmetic::quantized && rounding == Rounding::fixed_point &&
             FixedPointBinary::covers(kind)) {
    const FixedPointBinary apply(kind, affine_of(a.quantization()).scale,
                                 affine_of(b.quantization()).scale,
                                 affine_of(y.quantization()).scale);
    for_each_pair(evaluation, [&](std::int64_t out, std::int64_t i, std::int64_t j) {
      write_steps(y, out, apply(read_steps(a, i), read_steps(b, j)));
    });
  } else {
    for_each_pair(evaluation, [&](std::int64_t out, std::int64_t i, std::int64_t j) {
      write_real(y, out, apply_to_reals(kind, read_real(a, i), read_real(b, j)), rounding);
    });
  }
}

}  // namespace pinnace::ops
