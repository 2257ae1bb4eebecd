#include "ops/unary.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/elements.hpp"
#include "ops/fixed_point.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

double gelu_by_tanh(double x) {
  constexpr double kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x / 2 * (1 + std::tanh(kRootOfTwoOverPi * (x + 0.044715 * x * x * x)));
}

double apply(Unary::Kind kind, double alpha, double x) {
  switch (kind) {
    case Unary::Kind::abs: return std::abs(x);
    case Unary::Kind::negate: return -x;
    case Unary::Kind::square: return x * x;
    case Unary::Kind::sqrt: return std::sqrt(x);
    case Unary::Kind::rsqrt: return 1 / std::sqrt(x);
    case Unary::Kind::exp: return std::exp(x);
    case Unary::Kind::log: return std::log(x);
    case Unary::Kind::floor: return std::floor(x);
    case Unary::Kind::ceil: return std::ceil(x);
    case Unary::Kind::round: return std::nearbyint(x);
    case Unary::Kind::logistic: return 1 / (1 + std::exp(-x));
    case Unary::Kind::tanh: return std::tanh(x);
    case Unary::Kind::hard_swish: return x * std::clamp(x + 3, 0.0, 6.0) / 6;
    case Unary::Kind::leaky_relu: return x < 0 ? alpha * x : x;
    case Unary::Kind::elu: return x < 0 ? alpha * std::expm1(x) : x;
    case Unary::Kind::gelu: return x / 2 * std::erfc(-x / std::numbers::sqrt2);
    case Unary::Kind::gelu_tanh: break;
  }
  return gelu_by_tanh(x);
}

void leaky_relu_in_fixed_point(Operand x, float alpha, Result y) {
  const float x_scale = affine_of(x.quantization()).scale;
  const float y_scale = affine_of(y.quantization()).scale;
  const Multiplier negative = Multiplier::of(x_scale * alpha / y_scale);
  const Multiplier positive = Multiplier::of(x_scale / y_scale);
  const std::int64_t count = y.shape().element_count();
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t steps = read_steps(x, i);
    write_steps(y, i, (steps < 0 ? negative : positive).times(steps));
  }
}

}  // namespace

void Unary::fields(FieldVisitor& visit) {
  visit("kind", kind);
  visit("alpha", alpha);
  visit("rounding", rounding);
}

std::vector<TensorType> Unary::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  require(std::isfinite(alpha), "alpha is {}, but must be finite", alpha);
  if (arithmetic_of(x) == Arithmetic::integer && kind != Kind::abs && kind != Kind::negate) {
    fail(ErrorCode::unsupported, "{} is not supported on {}", name_of(kind), x.dtype);
  }
  return {rescaled(inference, x.shape)};
}

void Unary::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  const Arithmetic arithmetic = arithmetic_of(*x.type);
  if (arithmetic == Arithmetic::quantized && rounding == Rounding::fixed_point &&
      (kind == Kind::leaky_relu || kind == Kind::abs)) {
    return leaky_relu_in_fixed_point(x, kind == Kind::abs ? -1 : alpha, y);
  }
  const std::int64_t count = y.shape().element_count();
  for (std::int64_t i = 0; i < count; ++i) {
    if (arithmetic == Arithmetic::integer) {
      const std::int64_t value = read_integer(x, i);
      write_wrapped(y, i, kind == Kind::negate || value < 0 ? wrapping_subtract(0, value) : value);
    } else {
      write_real(y, i, apply(kind, alpha, read_real(x, i)), rounding);
    }
  }
}

}  // namespace pinnace::ops
