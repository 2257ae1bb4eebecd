// Functions of elements, comparisons and conversions.
#include <cmath>
#include <limits>

#include "formats/onnx/data_types.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "graph/type_check.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/select.hpp"

namespace pinnace::onnx {
namespace {

using BinaryKind = ops::Binary::Kind;
using CompareKind = ops::Compare::Kind;
using UnaryKind = ops::Unary::Kind;

template <UnaryKind kind>
Term lower_unary(Layer& layer) {
  const Term x = layer.input(0);
  // Erf alone of these takes integers too.
  if (kind == UnaryKind::erf && is_integer(x.dtype())) {
    return cast(unary(kind, cast(x, DataType::float64)), x.dtype());
  }
  if (kind == UnaryKind::abs && x.dtype() == DataType::uint64) return x;
  return unary(kind, x);
}

template <BinaryKind kind>
Term lower_binary(Layer& layer) {
  return binary(kind, layer.input(0), layer.input(1));
}

/// The same kernels work on the bits of integers, which is not what these operators mean.
template <Lowering lower>
Term on_booleans(Layer& layer) {
  const DataType dtype = layer.input(0).dtype();
  require(dtype == DataType::boolean, "it takes bool, not {}", dtype);
  return lower(layer);
}

template <CompareKind kind>
Term lower_compare(Layer& layer) {
  return compare(kind, layer.input(0), layer.input(1));
}

template <BinaryKind kind>
Term lower_variadic(Layer& layer) {
  Term result = layer.input(0);
  for (const Term next : layer.inputs(1)) result = binary(kind, result, next);
  return result;
}

/// In float32 at least, since a partial sum may overflow float16 where the result does not.
Term wide_sum(Layer& layer) {
  const DataType dtype = layer.input(0).dtype();
  Term sum = widened(layer.input(0));
  for (const Term next : layer.inputs(1)) {
    require(next.dtype() == dtype, "it cannot add {} to {}", next.dtype(), dtype);
    sum = sum + widened(next);
  }
  return sum;
}

Term lower_sum(Layer& layer) {
  if (layer.input_count() <= 2) return lower_variadic<BinaryKind::add>(layer);
  return cast(wide_sum(layer), layer.input(0).dtype());
}

Term lower_mean(Layer& layer) {
  return cast(wide_sum(layer) / static_cast<double>(layer.input_count()), layer.input(0).dtype());
}

Term lower_reciprocal(Layer& layer) { return 1 / layer.input(0); }

Term lower_mod(Layer& layer) {
  return binary(layer.flag("fmod") ? BinaryKind::remainder : BinaryKind::floor_modulo,
                layer.input(0), layer.input(1));
}

Term lower_pow(Layer& layer) {
  const Term base = layer.input(0);
  const Term exponent = layer.input(1);
  if (is_float(base.dtype()) && exponent.rank() <= base.rank()) {
    if (exponent.number() == 2) return unary(UnaryKind::square, base);
    if (exponent.number() == 3)
      return cast(unary(UnaryKind::square, widened(base)) * widened(base), base.dtype());
  }
  // Exporters give a small whole exponent any type.
  const double power = exponent.number().value_or(0.5);
  if (is_float(base.dtype()) && std::abs(power) <= 256 && power == std::floor(power)) {
    return binary(BinaryKind::power, base, cast(exponent, base.dtype()));
  }
  const bool is_whole = is_integer(base.dtype()) && is_integer(exponent.dtype());
  const DataType mixed = is_whole ? DataType::int64 : DataType::float64;
  const DataType common = base.dtype() == exponent.dtype() ? base.dtype() : mixed;
  return cast(binary(BinaryKind::power, cast(base, common), cast(exponent, common)), base.dtype());
}

Term lower_bit_shift(Layer& layer) {
  const Term x = layer.input(0);
  const Term count = layer.input(1);
  const std::string_view direction = layer.text("direction");
  if (direction == "LEFT") return binary(BinaryKind::shift_left, x, count);
  require(direction == "RIGHT", "the direction is '{}', and not LEFT or RIGHT", direction);
  // A count that is out of range leaves the sign alone, which for an unsigned x is 0.
  const auto bits = static_cast<std::int64_t>(8 * size_of(x.dtype()));
  const Term sign =
      binary(BinaryKind::shift_right, binary(BinaryKind::shift_right, x, bits - 1), 1);
  return select(at_most(0, count) & less(count, bits), binary(BinaryKind::shift_right, x, count),
                sign);
}

double largest_finite(DataType dtype) {
  if (dtype == DataType::float16) return 0x1.FFCp15;
  if (dtype == DataType::bfloat16) return 0x1.FEp127;
  if (dtype == DataType::float32) return std::numeric_limits<float>::max();
  return std::numeric_limits<double>::max();
}

/// An omitted bound is the type's last finite number, so it still clips an infinity.
Term clip_bound(Layer& layer, std::size_t index, double sign) {
  const Term given = layer.optional_input(index);
  const DataType dtype = layer.input(0).dtype();
  if (given || !is_float(dtype)) return given;
  return layer.builder().scalar(dtype, sign * largest_finite(dtype));
}

Term lower_clip(Layer& layer) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  const Term x = layer.input(0);
  if (layer.opset() < 11) {
    return emit(ops::Clamp{layer.real("min", -kLargest), layer.real("max", kLargest)}, {x});
  }
  const Term low = clip_bound(layer, 1, -1);
  const Term high = clip_bound(layer, 2, 1);
  const std::optional<double> min = low ? low.number() : std::nullopt;
  const std::optional<double> max = high ? high.number() : std::nullopt;
  // Clamp's bounds are float32.
  if (min && max && *min <= *max && is_float(x.dtype()) && size_of(x.dtype()) <= 4) {
    return emit(ops::Clamp{static_cast<float>(*min), static_cast<float>(*max)}, {x});
  }
  const Term raised = low ? maximum(x, as_scalar(low)) : x;
  return high ? minimum(raised, as_scalar(high)) : raised;
}

Term lower_is_nan(Layer& layer) {
  return compare(CompareKind::not_equal, layer.input(0), layer.input(0));
}

Term lower_is_inf(Layer& layer) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kNever = std::numeric_limits<double>::quiet_NaN();
  const Term x = layer.input(0);
  return equal(x, layer.flag("detect_positive", true) ? kInfinity : kNever) |
         equal(x, layer.flag("detect_negative", true) ? -kInfinity : kNever);
}

Term lower_where(Layer& layer) { return emit(ops::Select{}, layer.inputs()); }

Term cast_input(Layer& layer, DataType to) {
  // These bear on 8-bit floats alone.
  layer.attribute("saturate");
  layer.attribute("round_mode");
  return cast(layer.named_input(0).is_4_bit ? layer.named_input(0).term : layer.input(0), to);
}

Term lower_cast(Layer& layer) { return cast_input(layer, data_type(layer.integer("to"))); }

Term lower_cast_like(Layer& layer) { return cast_input(layer, layer.input(1).dtype()); }

Term lower_bit_cast(Layer& layer) {
  const Term x = layer.input(0);
  const DataType to = data_type(layer.integer("to"));
  require(size_of(to) == size_of(x.dtype()), "{} and {} differ in size", x.dtype(), to);
  return to == DataType::boolean ? cast(x, to) : emit(ops::Bitcast{to}, {x});
}

}  // namespace

std::span<const Row> arithmetic_rows() {
  static constexpr Row kRows[] = {
      {"Abs", 1, lower_unary<UnaryKind::abs>},
      {"Acos", 7, lower_unary<UnaryKind::acos>},
      {"Acosh", 9, lower_unary<UnaryKind::acosh>},
      {"Asin", 7, lower_unary<UnaryKind::asin>},
      {"Asinh", 9, lower_unary<UnaryKind::asinh>},
      {"Atan", 7, lower_unary<UnaryKind::atan>},
      {"Atanh", 9, lower_unary<UnaryKind::atanh>},
      {"BitwiseNot", 18, lower_unary<UnaryKind::bitwise_not>},
      {"Ceil", 1, lower_unary<UnaryKind::ceil>},
      {"Cos", 7, lower_unary<UnaryKind::cos>},
      {"Cosh", 9, lower_unary<UnaryKind::cosh>},
      {"Erf", 9, lower_unary<UnaryKind::erf>},
      {"Exp", 1, lower_unary<UnaryKind::exp>},
      {"Expm1", 29, lower_unary<UnaryKind::expm1>},
      {"Floor", 1, lower_unary<UnaryKind::floor>},
      {"Log", 1, lower_unary<UnaryKind::log>},
      {"Log1p", 29, lower_unary<UnaryKind::log1p>},
      {"Neg", 1, lower_unary<UnaryKind::negate>},
      {"Not", 1, on_booleans<lower_unary<UnaryKind::bitwise_not>>},
      {"Round", 11, lower_unary<UnaryKind::round>},
      {"Sigmoid", 1, lower_unary<UnaryKind::logistic>},
      {"Sign", 9, lower_unary<UnaryKind::sign>},
      {"Sin", 7, lower_unary<UnaryKind::sin>},
      {"Sinh", 9, lower_unary<UnaryKind::sinh>},
      {"Softplus", 1, lower_unary<UnaryKind::softplus>},
      {"Sqrt", 1, lower_unary<UnaryKind::sqrt>},
      {"Tan", 7, lower_unary<UnaryKind::tan>},
      {"Tanh", 1, lower_unary<UnaryKind::tanh>},
      {"HardSwish", 14, lower_unary<UnaryKind::hard_swish>},
      {"Add", 1, lower_binary<BinaryKind::add>},
      {"And", 1, on_booleans<lower_binary<BinaryKind::bitwise_and>>},
      {"BitwiseAnd", 18, lower_binary<BinaryKind::bitwise_and>},
      {"BitwiseOr", 18, lower_binary<BinaryKind::bitwise_or>},
      {"BitwiseXor", 18, lower_binary<BinaryKind::bitwise_xor>},
      {"Div", 1, lower_binary<BinaryKind::divide>},
      {"Mul", 1, lower_binary<BinaryKind::multiply>},
      {"Or", 1, on_booleans<lower_binary<BinaryKind::bitwise_or>>},
      {"PRelu", 7, lower_binary<BinaryKind::prelu>},
      {"Sub", 1, lower_binary<BinaryKind::subtract>},
      {"Xor", 1, on_booleans<lower_binary<BinaryKind::bitwise_xor>>},
      {"Equal", 1, lower_compare<CompareKind::equal>},
      {"Greater", 1, lower_compare<CompareKind::greater>},
      {"GreaterOrEqual", 12, lower_compare<CompareKind::greater_equal>},
      {"Less", 1, lower_compare<CompareKind::less>},
      {"LessOrEqual", 12, lower_compare<CompareKind::less_equal>},
      {"Max", 1, lower_variadic<BinaryKind::maximum>},
      {"Min", 1, lower_variadic<BinaryKind::minimum>},
      {"Sum", 1, lower_sum},
      {"BitCast", 26, lower_bit_cast},
      {"BitShift", 11, lower_bit_shift},
      {"Cast", 1, lower_cast},
      {"CastLike", 15, lower_cast_like},
      {"Clip", 1, lower_clip},
      {"IsInf", 10, lower_is_inf},
      {"IsNaN", 9, lower_is_nan},
      {"Mean", 1, lower_mean},
      {"Mod", 10, lower_mod},
      {"Pow", 1, lower_pow},
      {"Reciprocal", 1, lower_reciprocal},
      {"Where", 9, lower_where},
  };
  return kRows;
}

}  // namespace pinnace::onnx
