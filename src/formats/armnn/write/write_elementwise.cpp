// Functions of elements, conversions, and custom operators.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "formats/armnn/write/writers.hpp"
#include "graph/type_check.hpp"
#include "ops/binary.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/compare.hpp"
#include "ops/custom.hpp"
#include "ops/elements.hpp"
#include "ops/quantize.hpp"
#include "ops/unary.hpp"

namespace pinnace::armnn_file {
namespace {

using schema::ActivationKind;
using schema::BinaryKind;
using schema::UnaryKind;

/// To Arm NN they are quantized: they saturate and round, where ours wrap around and truncate.
void refuse_narrow_integers(const Edge& x) {
  if (is_integer(x.type.dtype) && size_of(x.type.dtype) <= 2 && !x.is_quantized()) {
    cannot_hold("on {} that is not quantized", x.type.dtype);
  }
}

Edge compare(Network& net, schema::ComparisonKind kind, const Edge& a, const Edge& b,
             const TensorType& output) {
  const Edges inputs = of_one_rank(net, a, b);
  return net.add(schema::Layer::Comparison, inputs, output,
                 {schema::CreateComparisonOptions(net.builder(), kind).Union()});
}

Edge floor_of(Network& net, const Edge& x) { return net.add(schema::Layer::Floor, {x}, x.type); }

Edge square_of(Network& net, const Edge& x) {
  return activation(net, ActivationKind::Square, x, x.type);
}

/// Releases before 23.11 would take Gelu for Sigmoid. This is max(x, 0) - |x| Φ(-|x|), with Φ by
/// formula 26.2.17 of Abramowitz and Stegun, which is within 7.5e-8.
Edge gelu_by_polynomial(Network& net, const Edge& x) {
  constexpr std::array kTerms{-1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F};
  constexpr float kDensityAtZero = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  const Edge size = activation(net, ActivationKind::Abs, x, x.type);
  const Edge t = binary(net, BinaryKind::Div, number(1), linear(net, size, 0.2316419F, 1));
  Edge sum = t;
  float factor = 1.330274429F;
  for (const float term : kTerms) {
    sum = binary(net, BinaryKind::Mul, linear(net, sum, std::exchange(factor, 1), term), t);
  }
  const Edge bell = unary(net, UnaryKind::Exp, linear(net, square_of(net, x), -0.5F, 0), x.type);
  const Edge tail = binary(net, BinaryKind::Mul, binary(net, BinaryKind::Mul, sum, bell),
                           linear(net, size, kDensityAtZero, 0));
  return binary(net, BinaryKind::Sub, activation(net, ActivationKind::ReLu, x, x.type), tail);
}

/// x/2 (1 + tanh(√(2/π) (x + 0.044715 x³)))
Edge gelu_by_tanh(Network& net, const Edge& x) {
  constexpr float kSlope = std::numbers::inv_sqrtpi_v<float> * std::numbers::sqrt2_v<float>;
  const Edge cubic = binary(net, BinaryKind::Mul, x, linear(net, square_of(net, x), 0.044715F, 1));
  const Edge half = activation(net, ActivationKind::TanH, cubic, x.type, 0.5F, kSlope);
  return binary(net, BinaryKind::Mul, x, linear(net, half, 1, 0.5F));
}

/// Arm NN's reader takes SoftReLu for Sigmoid. This is max(x, 0) - log(σ(|x|)).
Edge softplus_by_logarithm(Network& net, const Edge& x) {
  const Edge size = activation(net, ActivationKind::Abs, x, x.type);
  const Edge dip =
      unary(net, UnaryKind::Log, activation(net, ActivationKind::Sigmoid, size, x.type), x.type);
  return binary(net, BinaryKind::Sub, activation(net, ActivationKind::ReLu, x, x.type), dip);
}

/// For the kinds that no one layer computes. `x` is float32.
Edge compose_unary(Network& net, ops::Unary::Kind kind, const Edge& x) {
  using enum ops::Unary::Kind;
  switch (kind) {
    case floor: return floor_of(net, x);
    case ceil: return linear(net, floor_of(net, linear(net, x, -1, 0)), -1, 0);
    case gelu: return gelu_by_polynomial(net, x);
    case gelu_tanh: return gelu_by_tanh(net, x);
    case softplus: return softplus_by_logarithm(net, x);
    case silu:
      return binary(net, BinaryKind::Mul, x, activation(net, ActivationKind::Sigmoid, x, x.type));
    case cos: {
      // 1 - 2 sin²(x/2), since x + π/2 would lose the last bits of a large x.
      const Edge sine = unary(net, UnaryKind::Sin, linear(net, x, 0.5F, 0), x.type);
      return linear(net, square_of(net, sine), -2, 1);
    }
    default: cannot_hold("of the kind {}", name_of(kind));
  }
}

Edge write_unary(const Task& task, const ops::Unary& op) {
  using enum ops::Unary::Kind;
  Network& net = task.net;
  const Edge& x = task.x();
  const auto plain = [&](UnaryKind kind) { return unary(net, kind, x, task.output()); };
  const auto curve = [&](ActivationKind kind, float a = 0, float b = 0) {
    return activation(net, kind, x, task.output(), a, b);
  };
  refuse_narrow_integers(x);
  switch (op.kind) {
    case abs: return plain(UnaryKind::Abs);
    case negate: return plain(UnaryKind::Neg);
    case sqrt: return plain(UnaryKind::Sqrt);
    case rsqrt: return plain(UnaryKind::Rsqrt);
    case exp: return plain(UnaryKind::Exp);
    case log: return plain(UnaryKind::Log);
    case sin: return plain(UnaryKind::Sin);
    case square: return curve(ActivationKind::Square);
    case logistic: return curve(ActivationKind::Sigmoid);
    case tanh: return curve(ActivationKind::TanH, 1, 1);
    case hard_swish: return curve(ActivationKind::HardSwish);
    case leaky_relu: return curve(ActivationKind::LeakyReLu, op.alpha);
    case elu: return curve(ActivationKind::Elu, op.alpha);
    default: break;
  }
  if (op.kind == bitwise_not && x.type.dtype == DataType::boolean)
    return plain(UnaryKind::LogicalNot);
  if (op.kind == floor && !x.is_quantized()) return floor_of(net, x);
  if (op.kind == ceil && net.is_newest()) return plain(UnaryKind::Ceil);
  if (op.kind == gelu && net.is_newest()) return curve(ActivationKind::Gelu);
  return compose_unary(net, op.kind, real(net, x));
}

Edge write_logic(const Task& task, ops::Binary::Kind kind) {
  Network& net = task.net;
  if (kind == ops::Binary::Kind::bitwise_xor) {
    return compare(net, schema::ComparisonKind::NotEqual, task.x(), task.inputs[1], task.output());
  }
  const Edges inputs = of_one_rank(net, task.x(), task.inputs[1]);
  const auto logic =
      kind == ops::Binary::Kind::bitwise_and ? schema::LogicalKind::And : schema::LogicalKind::Or;
  return net.add(schema::Layer::LogicalBinary, inputs, task.output(),
                 {schema::CreateLogicalOptions(net.builder(), logic).Union()});
}

bool is_the_number(const Edge& x, double value) {
  return x.is_constant() && x.shape().element_count() == 1 &&
         ops::read_real(x.operand(), 0) == value;
}

Edge write_binary(const Task& task, const ops::Binary& op) {
  using enum ops::Binary::Kind;
  Network& net = task.net;
  const Edge& a = task.x();
  const Edge& b = task.inputs[1];
  const auto plain = [&](BinaryKind kind) { return binary(net, kind, a, b, &task.output()); };
  const auto in_floats = [&](BinaryKind kind) {
    const Edge first = real(net, a);
    return binary(net, kind, first, real(net, b));
  };
  if (a.type.dtype == DataType::boolean) return write_logic(task, op.kind);
  if (op.kind == maximum) return plain(BinaryKind::Maximum);
  if (op.kind == minimum) return plain(BinaryKind::Minimum);
  refuse_narrow_integers(a);
  const bool is_real = is_float(a.type.dtype) || a.is_quantized();
  const bool composes = is_real && !net.is_newest();
  switch (op.kind) {
    case add: return plain(BinaryKind::Add);
    case subtract: return plain(BinaryKind::Sub);
    case multiply: return plain(BinaryKind::Mul);
    case divide: return plain(BinaryKind::Div);
    case prelu: return net.add(schema::Layer::Prelu, of_one_rank(net, a, b), task.output());
    case squared_difference:
      return composes ? square_of(net, in_floats(BinaryKind::Sub)) : plain(BinaryKind::SqDiff);
    case power:
      return composes && is_the_number(b, 2) ? square_of(net, real(net, a))
                                             : plain(BinaryKind::Power);
    case floor_divide:
      return is_real ? floor_of(net, in_floats(BinaryKind::Div)) : plain(BinaryKind::FloorDiv);
    default: cannot_hold("of the kind {} on {}", name_of(op.kind), a.type.dtype);
  }
}

Edge write_compare(const Task& task, const ops::Compare& op) {
  using enum schema::ComparisonKind;
  // In the order of ours.
  constexpr std::array kKinds{Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual};
  return compare(task.net, kKinds[static_cast<std::size_t>(op.kind)], task.x(), task.inputs[1],
                 task.output());
}

Edge write_clamp(const Task& task, const ops::Clamp& op) {
  Network& net = task.net;
  const Edge& x = task.x();
  if (op.min == 0 && std::isinf(op.max) && (is_float(x.type.dtype) || x.is_quantized())) {
    return activation(net, ActivationKind::ReLu, x, x.type);
  }
  if (is_float(x.type.dtype))
    return activation(net, ActivationKind::BoundedReLu, x, x.type, op.max, op.min);
  const IntegerRange bounds = op.stored_bounds(x.type);
  if (!x.is_quantized()) {
    const auto bound = [&](std::int64_t value) {
      return computed(ops::Cast{x.type.dtype}, {constant_of<std::int64_t>({}, {&value, 1})});
    };
    return binary(net, BinaryKind::Minimum, binary(net, BinaryKind::Maximum, x, bound(bounds.min)),
                  bound(bounds.max));
  }
  // Backends quantize the bounds, which an infinity does not survive.
  const ops::Affine affine = ops::affine_of(x.type.quantization);
  const auto finite = [&](float bound, std::int64_t stored) {
    return std::isinf(bound) ? affine.scale * static_cast<float>(stored - affine.zero_point)
                             : bound;
  };
  const float low = finite(op.min, bounds.min);
  return activation(net, ActivationKind::BoundedReLu, x, x.type,
                    std::max(finite(op.max, bounds.max), low), low);
}

/// Arm NN's Cast rounds to nearest, down or towards zero, by release and by type. On whole numbers
/// those agree.
Edge without_fraction(Network& net, const Edge& x) {
  const auto whole_part = [&](const Edge& value) {
    return floor_of(net, activation(net, ActivationKind::ReLu, value, value.type));
  };
  const Edge above_zero = whole_part(x);
  return binary(net, BinaryKind::Sub, above_zero, whole_part(linear(net, x, -1, 0)));
}

Edge write_cast(const Task& task, const ops::Cast& op) {
  Network& net = task.net;
  Edge x = task.x();
  const DataType from = x.type.dtype;
  const auto is_narrow = [](DataType dtype) { return is_integer(dtype) && size_of(dtype) <= 2; };
  if (op.to == DataType::boolean && !x.is_quantized()) {
    return compare(net, schema::ComparisonKind::NotEqual, x, number(0, from), task.output());
  }
  if (is_narrow(from) && !x.is_quantized() && op.to == DataType::float32 && !net.is_newest()) {
    return net.add(schema::Layer::Dequantize, {x}, task.output());  // Its scale is 1.
  }
  if (is_integer(op.to) && is_float(from)) {
    x = without_fraction(net, x);
  } else if (is_narrow(op.to) && is_integer(from) && from != op.to) {
    cannot_hold("from {} to {}", from, op.to);  // It would saturate, and not wrap around.
  }
  return net.add(schema::Layer::Cast, {x}, task.output());
}

template <class Op>
Edge write_conversion(const Task& task, const Op& /*op*/) {
  return convert(task.net, task.x(), task.output());
}

Edges write_custom(const Task& task, const ops::Custom& op) {
  if (!op.options.empty()) cannot_hold("'{}', which has options", op.name);
  task.net.set_name(op.name);
  const auto options = schema::CreateStandInOptions(
      task.net.builder(), narrow(std::ssize(task.inputs)), narrow(std::ssize(task.outputs)));
  return task.net.add_layer(schema::Layer::StandIn, task.inputs, task.outputs, {options.Union()});
}

}  // namespace

Writers elementwise_writers() {
  return {writer<write_binary>(),
          writer<write_cast>(),
          writer<write_clamp>(),
          writer<write_compare>(),
          writer<write_conversion<ops::Dequantize>>(),
          writer<write_conversion<ops::Quantize>>(),
          writer<write_custom>(),
          writer<write_unary>()};
}

}  // namespace pinnace::armnn_file
