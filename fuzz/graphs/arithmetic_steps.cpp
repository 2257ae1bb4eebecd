#include <algorithm>
#include <cmath>
#include <string>

#include "graphs/steps.hpp"

namespace pinnace::fuzz {
namespace {

bool broadcasts_with(const Term& x, const Term& other) {
  for (std::int64_t axis = -std::max(x.rank(), other.rank()); axis < 0; ++axis) {
    if (x.size(axis) != other.size(axis) && x.size(axis) != 1 && other.size(axis) != 1)
      return false;
  }
  return true;
}

Term combined(Sketch& sketch, const Term& x, const Term& other) {
  const char* kind = sketch.pick({"add", "multiply", "add", "subtract", "multiply", "add", "prelu",
                                  "maximum", "minimum", "squared_difference", "divide"});
  return sketch.rescale("Binary", sketch.one_in(3) ? std::vector{other, x} : std::vector{x, other},
                        {{"kind", kind}});
}

Term quantized(Sketch& sketch, const Term& x) {
  const DataType dtype = sketch.pick({DataType::int8, DataType::uint8});
  return sketch.add("Quantize", {x}, {{"to", std::string(to_string(dtype))}},
                    sketch.quantization(dtype));
}

Ints any_axes(Sketch& sketch, const Term& x) {
  if (sketch.coin()) return {any_axis(sketch, x)};
  Ints axes;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    if (sketch.coin()) axes.push_back(axis);
  }
  return axes;
}

}  // namespace

Term curve(Sketch& sketch, const Term& x) {
  const char* kind = sketch.pick({"leaky_relu", "logistic", "hard_swish", "gelu", "gelu_tanh",
                                  "silu", "tanh", "negate", "abs", "square", "exp", "elu", "erf",
                                  "softplus", "sin", "floor", "round", "sign", "leaky_relu"});
  return sketch.rescale("Unary", {x}, {{"kind", kind}, {"alpha", sketch.pick({0.25, -0.5, 2.0})}});
}

Term clamp(Sketch& sketch, const Term& x) {
  const double least = sketch.pick({0.0, -1.0, -HUGE_VAL, 0.5, -3.0 / 64, 0.3});
  const double most = sketch.pick({HUGE_VAL, 6.0, 1.0, 0.5, 0.0, -0.25, 5.0 / 32});
  return sketch.add("Clamp", {x}, {{"min", least}, {"max", std::max(least, most)}});
}

Term with_operand(Sketch& sketch, const Term& x) {
  if (sketch.one_in(6)) return combined(sketch, x, sketch.number(x, sketch.pick({1.0, 0.0, -2.0})));
  Extents extents = broadcasting_to(sketch, x.extents());
  if (sketch.one_in(8)) {  // It stretches `x`.
    extents.insert(extents.begin(), Extent::of(1));
    for (Extent& extent : extents) {
      if (extent.sizes != ByRun<std::int64_t>{1, 1} || sketch.coin()) continue;
      extent = x.type.shape.is_known() ? Extent::of(2) : Extent{{1, 3}, /*is_known=*/false};
    }
  }
  return combined(sketch, x, sketch.operand(x, extents));
}

Term with_earlier(Sketch& sketch, const Term& x) {
  return combined(sketch, x, any_earlier(sketch, x, broadcasts_with));
}

Term select(Sketch& sketch, const Term& x) {
  const Term other = any_earlier(sketch, x, broadcasts_with);
  const Term condition =
      sketch.add("Compare", {other, sketch.operand(x, broadcasting_to(sketch, x.extents()))},
                 {{"kind", sketch.pick({"less", "greater_equal", "not_equal"})}});
  return sketch.add("Select", {condition, x, sketch.coin() ? other : sketch.number(x, 0.25)});
}

Term convert(Sketch& sketch, const Term& x) {
  if (x.is_quantized()) return sketch.coin() ? quantized(sketch, x) : sketch.add("Dequantize", {x});
  if (x.type.dtype == DataType::float32 && !sketch.one_in(4)) return quantized(sketch, x);
  return sketch.add("Cast", {x}, {{"to", sketch.pick({"float32", "float16"})}});
}

/// As ONNX spells a quantized operator.
Term between_quantizations(Sketch& sketch, const Term& x) {
  Term y = sketch.add("Dequantize", {x.is_quantized() ? x : quantized(sketch, x)});
  do {
    y = sketch.pick({convolution, convolution, transposed_convolution, mat_mul, pool, with_operand,
                     with_earlier, clamp, curve, concatenate, pad, transpose, reshape, slice,
                     gather, reduce, normalize})(sketch, y);
  } while (sketch.one_in(3));
  if (!x.is_quantized() || sketch.coin()) return quantized(sketch, y);
  return sketch.add("Quantize", {y}, {{"to", std::string(to_string(x.type.dtype))}},
                    x.type.quantization);
}

Term reduce(Sketch& sketch, const Term& x) {
  if (sketch.one_in(8)) {
    sketch.add("ArgReduce", {x},
               {{"kind", sketch.pick({"max", "min"})}, {"axis", any_axis(sketch, x)}});
    return x;
  }
  return sketch.rescale("Reduce", {x},
                        {{"kind", sketch.pick({"mean", "sum", "max", "min"})},
                         {"axes", any_axes(sketch, x)},
                         {"keep_dims", !sketch.one_in(3)}});
}

Term normalize(Sketch& sketch, const Term& x) {
  if (sketch.coin()) {
    return sketch.rescale("Softmax", {x},
                          {{"axis", any_axis(sketch, x)},
                           {"log", sketch.one_in(4)},
                           {"beta", sketch.pick({1.0, 1.0, 0.5, 2.0})}});
  }
  Term y = sketch.rescale("Normalize", {x},
                          {{"kind", sketch.pick({"standard", "rms", "l2"})},
                           {"axes", any_axes(sketch, x)},
                           {"epsilon", sketch.pick({0.25, 1e-2, 1e-5})}});
  while (sketch.coin()) y = with_operand(sketch, y);
  return y;
}

}  // namespace pinnace::fuzz
