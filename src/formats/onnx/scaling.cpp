#include "formats/onnx/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "base/sizes.hpp"
#include "formats/onnx/products.hpp"
#include "formats/onnx/terms.hpp"
#include "graph/type_check.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/elements.hpp"
#include "ops/quantize.hpp"
#include "ops/rules.hpp"

namespace pinnace::onnx {
namespace {

/// The most products of bytes whose sum float32 is sure to hold exactly.
constexpr std::int64_t kMostExactProducts = (1 << 24) / (255 * 255);

bool is_single(Term parameter) { return parameter.shape().element_count() == 1; }

/// `scaling` as part of the type of `x`, if it is constant and such as a type may have.
std::optional<Quantization> as_quantization(const Scaling& scaling, Term x) {
  if (scaling.block_size != 0) return std::nullopt;
  std::int64_t count = 1;
  for (const Term parameter : {scaling.scale, scaling.zero_point}) {
    if (!parameter) continue;
    if (!parameter.is_constant()) return std::nullopt;
    if (is_single(parameter)) continue;
    count = x.size(scaling.axis);
    if (count < 1 || parameter.shape() != Shape{count}) return std::nullopt;
  }
  const auto entry = [](Term parameter, std::int64_t i) {
    return ops::read_stored(parameter.value().operand(), is_single(parameter) ? 0 : i);
  };
  const auto size = static_cast<std::size_t>(count);
  Quantization quantization{std::vector<float>(size, 1), std::vector<std::int32_t>(size)};
  if (count > 1) quantization.axis = static_cast<std::size_t>(axis_of(x, scaling.axis));
  for (std::int64_t i = 0; i < count; ++i) {
    float& scale = quantization.scales[i];
    if (scaling.scale) scale = static_cast<float>(entry(scaling.scale, i));
    if (!std::isnormal(scale) || scale < 0) return std::nullopt;
    const double zero_point = scaling.zero_point ? entry(scaling.zero_point, i) : 0;
    if (zero_point > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
    quantization.zero_points[i] = static_cast<std::int32_t>(zero_point);
  }
  return quantization;
}

/// The same stored values, with a meaning.
Term labelled(Term stored, const Quantization& quantization) {
  if (!stored.is_constant()) {
    return emit_all(ops::Cast{stored.dtype()}, {stored}, {&quantization, 1}).front();
  }
  Value value = stored.value();
  value.type.quantization = quantization;
  return stored.builder().constant(value);
}

void check_scaling(const Scaling& scaling, DataType stored) {
  require(is_integer(stored) && size_of(stored) <= 4, "{} cannot hold quantized values", stored);
  if (!scaling.zero_point) return;
  require(scaling.zero_point.dtype() == stored, "the zero point is {}, but the values are {}",
          scaling.zero_point.dtype(), stored);
}

/// Calls `apply` with `x` and with the scale and the zero point in its type and shaped to
/// broadcast.
Term with_parameters(Term x, const Scaling& scaling, FunctionRef<Term(Term, Term, Term)> apply) {
  const auto call = [&](Term values, FunctionRef<Term(Term)> shaped) {
    const auto prepared = [&](Term given) {
      return given ? shaped(cast(given, x.dtype())) : given;
    };
    const Term scale = prepared(scaling.scale);
    return apply(values, scale, prepared(scaling.zero_point));
  };
  const std::int64_t block = scaling.block_size;
  if (block == 0) return call(x, [&](Term given) { return lined_up(given, x, scaling.axis); });

  const std::int64_t axis = axis_of(x, scaling.axis);
  const std::int64_t size = x.size(axis);
  Shape blocks = x.shape();
  if (size != kUnknown) blocks[static_cast<std::size_t>(axis)] = divide_up(size, block);
  for (const Term given : {scaling.scale, scaling.zero_point}) {
    if (!given) continue;
    require(std::ranges::equal(given.shape(), blocks, ops::may_equal),
            "blocks of {} need scales and zero points of the shape {}, not {}", block, blocks,
            given.shape());
  }
  if (size == kUnknown || size % block != 0) {
    const Term indices = iota(dimension(x, axis)) / block;
    return call(x, [&](Term given) { return gather(given, indices, axis); });
  }
  // Whole blocks need no copy of a scale for each element.
  const Term split =
      reshape(x, list_of({dimensions(x, 0, axis), size / block, block, dimensions(x, axis + 1)}));
  return reshape(call(split, [&](Term given) { return unsqueeze(given, {axis + 1}); }),
                 shape_of(x));
}

Term dequantize_in(DataType dtype, Term stored, const Scaling& scaling) {
  return with_parameters(cast(stored, dtype), scaling, [](Term x, Term scale, Term zero_point) {
    const Term steps = zero_point ? x - zero_point : x;
    return scale ? steps * scale : steps;
  });
}

IntegerRange stored_range(ElementType type) {
  const auto [min, max] = range_of(type.dtype);
  return type.is_4_bit ? IntegerRange{min / 16, max / 16} : IntegerRange{min, max};
}

}  // namespace

Scaling read_scaling(Layer& layer, std::size_t first, std::int64_t axis) {
  return {layer.input(first), layer.optional_input(first + 1), axis};
}

Term lined_up(Term parameter, Term x, std::int64_t axis) {
  if (is_single(parameter)) return as_scalar(parameter);
  if (parameter.rank() != 1) return parameter;
  require(ops::may_equal(parameter.size(0), x.size(axis)),
          "{} scales or zero points do not fit axis {} of {}", parameter.size(0), axis, x.shape());
  return along_axis(parameter, axis, x.rank());
}

Term dequantize(Term stored, const Scaling& scaling) {
  check_scaling(scaling, stored.dtype());
  const std::optional<Quantization> quantization = as_quantization(scaling, stored);
  if (!quantization) return dequantize_in(DataType::float32, stored, scaling);
  return emit(ops::Dequantize{}, {labelled(stored, *quantization)});
}

Term quantize(Term real, const Scaling& scaling, ElementType to) {
  check_scaling(scaling, to.dtype);
  const std::optional<Quantization> quantization = as_quantization(scaling, real);
  const bool is_to_bytes = size_of(to.dtype) == 1 && !to.is_4_bit;
  if (quantization && real.dtype() == DataType::float32 && is_to_bytes) {
    return emit(ops::Cast{to.dtype},
                emit_all(ops::Quantize{to.dtype}, {real}, {&*quantization, 1}));
  }
  const auto divide = [](Term x, Term scale, Term /*zero_point*/) { return x / scale; };
  const auto shift = [](Term x, Term /*scale*/, Term zero) { return zero ? x + zero : x; };
  const Term quotient =
      with_parameters(real, {scaling.scale, {}, scaling.axis, scaling.block_size}, divide);
  const Term steps =
      with_parameters(unary(ops::Unary::Kind::round, widened(quotient)),
                      {{}, scaling.zero_point, scaling.axis, scaling.block_size}, shift);
  const auto [min, max] = stored_range(to);
  return cast(emit(ops::Clamp{static_cast<float>(min), static_cast<float>(max)}, {steps}),
              to.dtype);
}

Term integer_sums(Term x, const Scaling& of_x, Term weights, const Scaling& of_weights,
                  std::int64_t depth, FunctionRef<Term(Term, Term)> multiply) {
  check_scaling(of_x, x.dtype());
  check_scaling(of_weights, weights.dtype());
  require(size_of(x.dtype()) == 1 && size_of(weights.dtype()) == 1,
          "it multiplies int8 and uint8, not {} by {}", x.dtype(), weights.dtype());
  const bool is_shallow = depth != kUnknown && depth <= kMostExactProducts;
  const DataType exact = is_shallow ? DataType::float32 : DataType::float64;
  const Term left = dequantize_in(exact, x, of_x);
  const std::optional<Quantization> quantization = as_quantization(of_weights, weights);
  const Term right = quantization && weights.is_constant()
                         ? labelled(weights, *quantization)
                         : dequantize_in(exact, weights, of_weights);
  return cast(multiply(left, right), DataType::int32);
}

Term integer_matrix_product(Term a, Term a_zero_point, Term b, Term b_zero_point) {
  return with_vectors_as_matrices(a, b, [&](Term left, Term right) {
    return integer_sums(left, {{}, a_zero_point, -2}, right, {{}, b_zero_point, -1}, right.size(-2),
                        [](Term rows, Term columns) { return matrix_product(rows, columns); });
  });
}

Term scaled_matrix_product(Term a, const Scaling& of_a, Term b, const Scaling& of_b) {
  const Term sums = integer_matrix_product(a, of_a.zero_point, b, of_b.zero_point);
  const auto scale = [&](const Scaling& scaling) {
    return lined_up(cast(scaling.scale, DataType::float32), sums, scaling.axis);
  };
  const Term unit = scale(of_a) * scale(of_b);
  return cast(sums, DataType::float32) * unit;
}

}  // namespace pinnace::onnx
