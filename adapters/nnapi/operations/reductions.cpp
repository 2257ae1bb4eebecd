// Reductions and normalizations.

#include "layer.hpp"

namespace pinnace::nnapi {
namespace {

void reduce(Layer& layer, const char* kind, bool keeps_axes) {
  layer.output(
      layer.add_rescaled("Reduce", {layer.input(0)},
                         {{"kind", kind}, {"axes", layer.integers(1)}, {"keep_dims", keeps_axes}}));
}

void lower_reduction(Layer& layer, const char* kind) { reduce(layer, kind, layer.flag(2)); }

void lower_mean(Layer& layer) { reduce(layer, "mean", layer.integer(2) > 0); }

void lower_arg_reduction(Layer& layer, const char* kind) {
  layer.output(layer.add("ArgReduce", {layer.input(0)},
                         {{"kind", kind}, {"axis", layer.integer(1)}, {"to", "int32"}}));
}

Lowering softmax(bool is_log) {
  return [=](Layer& layer) {
    require(layer.real(1) > 0, "beta is not positive");
    layer.output(layer.add_rescaled(
        "Softmax", {layer.input(0)},
        {{"beta", layer.real(1)}, {"axis", layer.integer_or(2, -1)}, {"log", is_log}}));
  };
}

void lower_l2_normalization(Layer& layer) {
  constexpr double kLeastSquares = 1e-12;  // So that zeros give zeros.
  layer.output(
      layer.add("Normalize", {layer.input(0)},
                {{"kind", "l2"}, {"axes", {layer.integer_or(1, -1)}}, {"epsilon", kLeastSquares}},
                layer.declared_output().quantization()));
}

void lower_local_normalization(Layer& layer) {
  layer.output(layer.add("LocalNormalize", {layer.input(0)},
                         {{"size", 2 * layer.integer(1) + 1},
                          {"bias", layer.real(2)},
                          {"alpha", layer.real(3)},
                          {"beta", layer.real(4)},
                          {"axes", {layer.integer_or(5, -1)}}}));
}

void lower_instance_normalization(Layer& layer) {
  const auto combine = [&](const char* kind, Value value, std::size_t scalar) {
    const auto number = static_cast<float>(layer.real(scalar));
    return layer.add("Binary", {value, layer.constant({DataType::float32, {}, &number})},
                     {{"kind", kind}});
  };
  // In float32, so that float16 rounds once.
  const Value image = layer.cast(layer.input(0, 4), DataType::float32);
  const Ints axes = layer.flag(4) ? Ints{2, 3} : Ints{1, 2};
  const Value standard =
      layer.add("Normalize", {image}, {{"axes", axes}, {"epsilon", layer.real(3)}});
  layer.output(
      layer.cast(combine("add", combine("multiply", standard, 1), 2), layer.declared(0).dtype()));
}

}  // namespace

OperationKinds reduction_kinds() {
  const std::vector reduction{kSame + kList + kFlag};
  const Slots axis = kMayEnd + kInt;
  return {
      {31, "MEAN", kReals, {kSame + kList + kInt}, kSame, lower_mean},
      {77, "REDUCE_MAX", kReals, reduction, kSame, with(lower_reduction, "max")},
      {78, "REDUCE_MIN", kReals, reduction, kSame, with(lower_reduction, "min")},
      {80, "REDUCE_SUM", kFloats, reduction, kSame, with(lower_reduction, "sum")},
      {39, "ARGMAX", kNumbers, {kSame + kInt}, one_of(kInt32s), with(lower_arg_reduction, "max")},
      {40, "ARGMIN", kNumbers, {kSame + kInt}, one_of(kInt32s), with(lower_arg_reduction, "min")},
      {25, "SOFTMAX", kReals, {kSame + kReal + axis}, kSame, softmax(false)},
      {64, "LOG_SOFTMAX", kFloats, {kSame + kReal + kInt}, kSame, softmax(true)},
      {11, "L2_NORMALIZATION", kReals, {kSame + axis}, kSame, lower_l2_normalization},
      {13,
       "LOCAL_RESPONSE_NORMALIZATION",
       kFloats,
       {kSame + kInt + 3 * kReal + axis},
       kSame,
       lower_local_normalization},
      {57,
       "INSTANCE_NORMALIZATION",
       kFloats,
       {kSame + 3 * kReal + kFlag},
       kSame,
       lower_instance_normalization},
  };
}

}  // namespace pinnace::nnapi
