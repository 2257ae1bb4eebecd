#include "ops/unary.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "ops/elements.hpp"
#include "ops/rules.hpp"
#include "ops/unary_fixed_point.hpp"

namespace pinnace::ops {
namespace {

bool is_defined_on(Unary::Kind kind, const TensorType& type) {
  using enum Unary::Kind;
  if (type.dtype == DataType::boolean) return kind == bitwise_not;
  if (type.dtype == DataType::complex64) return kind == abs || kind == imaginary;
  if (arithmetic_of(type) != Arithmetic::integer) return kind != bitwise_not && kind != imaginary;
  return kind == abs || kind == negate || kind == sign || kind == bitwise_not;
}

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
    case Unary::Kind::gelu_tanh: return gelu_by_tanh(x);
    case Unary::Kind::sin: return std::sin(x);
    case Unary::Kind::cos: return std::cos(x);
    case Unary::Kind::sign: return x == 0 || std::isnan(x) ? x : std::copysign(1, x);
    case Unary::Kind::silu: return x / (1 + std::exp(-x));
    case Unary::Kind::erf: return std::erf(x);
    case Unary::Kind::expm1: return std::expm1(x);
    case Unary::Kind::log1p: return std::log1p(x);
    case Unary::Kind::tan: return std::tan(x);
    case Unary::Kind::asin: return std::asin(x);
    case Unary::Kind::acos: return std::acos(x);
    case Unary::Kind::atan: return std::atan(x);
    case Unary::Kind::sinh: return std::sinh(x);
    case Unary::Kind::cosh: return std::cosh(x);
    case Unary::Kind::asinh: return std::asinh(x);
    case Unary::Kind::acosh: return std::acosh(x);
    case Unary::Kind::atanh: return std::atanh(x);
    default: return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
  }
}

std::int64_t apply_to_integer(Unary::Kind kind, std::int64_t x) {
  switch (kind) {
    case Unary::Kind::abs: return x < 0 ? wrapping_subtract(0, x) : x;
    case Unary::Kind::negate: return wrapping_subtract(0, x);
    case Unary::Kind::sign: return std::clamp<std::int64_t>(x, -1, 1);
    default: return ~x;
  }
}

void apply_to_element(const Unary& unary, Operand x, Result y, std::int64_t index) {
  if (x.dtype() == DataType::complex64) {
    const std::complex<double> value = x.as<std::complex<float>>()[index];
    write_real(y, index, unary.kind == Unary::Kind::abs ? std::abs(value) : value.imag());
  } else if (x.dtype() == DataType::boolean) {
    write_wrapped(y, index, 1 - read_integer(x, index));
  } else if (is_integer(x.dtype()) && x.quantization().empty()) {
    write_wrapped(y, index, apply_to_integer(unary.kind, read_integer(x, index)));
  } else {
    write_real(y, index, apply(unary.kind, unary.alpha, read_real(x, index)), unary.rounding);
  }
}

/// Whether TFLite follows this curve in straight pieces. They leave out an output's zero point.
bool is_interpolated(Unary::Kind kind, Operand x, Result y) {
  using enum Unary::Kind;
  return x.dtype() == DataType::int16 && affine_of(y.quantization()).zero_point == 0 &&
         (kind == exp || kind == log || kind == rsqrt || kind == gelu || kind == gelu_tanh);
}

void apply_in_fixed_point(const Unary& unary, Operand x, Result y) {
  using enum Unary::Kind;
  const Unary::Kind kind = unary.kind;
  if (kind == leaky_relu || kind == abs) {
    return leaky_relu_in_fixed_point(x, kind == abs ? -1 : unary.alpha, y);
  }
  // Outside their domains, these two give an end of the output's range.
  const double y_scale = affine_of(y.quantization()).scale;
  const auto curve = [&](double real) {
    if (real <= 0 && kind == log) return -32768 * y_scale;
    if (real <= 0 && kind == rsqrt) return 32767 * y_scale;
    return apply(kind, unary.alpha, real);
  };
  if (is_interpolated(kind, x, y)) {
    return interpolate_curve(x, [&](float real) { return static_cast<float>(curve(real)); }, y);
  }
  const std::int64_t count = y.shape().element_count();
  for (std::int64_t i = 0; i < count; ++i) write_real(y, i, curve(read_real(x, i)), unary.rounding);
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
  if (!is_defined_on(kind, x)) {
    fail(ErrorCode::unsupported, "{} is not supported on {}", name_of(kind), describe_elements(x));
  }
  if (x.dtype == DataType::complex64) return {{DataType::float32, x.shape}};
  return {rescaled(inference, x.shape)};
}

void Unary::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  if (!x.quantization().empty() && rounding == Rounding::fixed_point) {
    return apply_in_fixed_point(*this, x, y);
  }
  const std::int64_t count = y.shape().element_count();
  for (std::int64_t i = 0; i < count; ++i) apply_to_element(*this, x, y, i);
}

}  // namespace pinnace::ops
