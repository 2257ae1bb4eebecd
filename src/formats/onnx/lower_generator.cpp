// Constants, ranges and random numbers.
#include <algorithm>
#include <bit>

#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "ops/generate.hpp"
#include "ops/random.hpp"
#include "ops/variable.hpp"

namespace pinnace::onnx {
namespace {

Term real_constant(Layer& layer, const std::vector<float>& reals, const Shape& shape) {
  return layer.builder().constant({layer.builder().origin,
                                   {DataType::float32, shape},
                                   Bytes::copy_of(std::as_bytes(std::span(reals)))});
}

Term lower_constant(Layer& layer) {
  for (const std::string_view name : {"value", "sparse_value"}) {
    const std::optional<Named> value = layer.tensor(name);
    if (!value) continue;
    layer.set_output(0, value->term, value->is_4_bit);
    return {};
  }
  if (const auto integer = layer.optional_integer("value_int"))
    return as_scalar(layer.builder().list({*integer}));
  if (const auto integers = layer.integers("value_ints")) return layer.builder().list(*integers);
  if (const auto real = layer.optional_real("value_float"))
    return real_constant(layer, {*real}, {});
  if (const auto reals = layer.reals("value_floats"))
    return real_constant(layer, *reals, {std::ssize(*reals)});
  fail(ErrorCode::unsupported, "it has no value of numbers, and strings are not supported");
}

Term lower_constant_of_shape(Layer& layer) {
  const std::optional<Named> value = layer.tensor("value");
  if (!value) return filled(layer.input(0), DataType::float32, 0);
  return broadcast(as_scalar(whole_bytes(*value, "value")), layer.input(0));
}

Term lower_range(Layer& layer) {
  layer.attribute("stash_type");  // Range computes in double, which is as wide as any.
  Terms bounds = layer.inputs();
  const auto is_float32 = [](Term bound) { return bound.dtype() == DataType::float32; };
  if (!std::ranges::all_of(bounds, is_float32)) return emit(ops::Range{}, bounds);
  // ONNX Runtime and ONNX's reference count the steps in double, which may find one more.
  for (Term& bound : bounds) bound = cast(bound, DataType::float64);
  return cast(emit(ops::Range{}, bounds), DataType::float32);
}

Term lower_eye_like(Layer& layer) {
  const Term x = layer.input(0);
  require_rank(x, 2, "the input");
  return cast(equal(indices_along(x, 1) - indices_along(x, 0), layer.integer("k", 0)),
              layer.data_type("dtype", x.dtype()));
}

using Distribution = ops::Random::Distribution;

/// float32 numbers that are new on each run, by way of a variable that holds the counter.
Term draw(Layer& layer, Distribution distribution, Term shape) {
  Builder& builder = layer.builder();
  std::vector<Value>& variables = layer.scope().import().variables;
  const auto number = std::ssize(variables);
  Value counter = builder.list({0}).value();
  counter.name = fmt::format("random counter {}", number);
  variables.push_back(counter);

  const std::optional<float> seed = layer.optional_real("seed");
  const ops::Random random{distribution, seed ? std::bit_cast<std::int32_t>(*seed) : 0,
                           seed ? 0 : number + 1};
  const Terms drawn =
      emit_all(random, {emit(ops::ReadVariable{counter.name}, {builder.constant(counter)}), shape});
  emit_all(ops::AssignVariable{counter.name}, {drawn[1]});
  return drawn[0];
}

template <Distribution distribution>
Term random_numbers(Layer& layer, Term shape, DataType fallback) {
  constexpr bool kIsNormal = distribution == Distribution::normal;
  const float offset = layer.real(kIsNormal ? "mean" : "low", 0);
  const float spread = kIsNormal ? layer.real("scale", 1) : layer.real("high", 1) - offset;
  const Term numbers = scaled(draw(layer, distribution, shape), spread);
  return cast(offset == 0 ? numbers : numbers + offset, layer.data_type("dtype", fallback));
}

template <Distribution distribution>
Term lower_random(Layer& layer) {
  const std::optional<Ints> shape = layer.integers("shape");
  require(shape.has_value(), "the attribute 'shape' is missing");
  return random_numbers<distribution>(layer, layer.builder().list(*shape), DataType::float32);
}

template <Distribution distribution>
Term lower_random_like(Layer& layer) {
  return random_numbers<distribution>(layer, shape_of(layer.input(0)), layer.input(0).dtype());
}

Term lower_bernoulli(Layer& layer) {
  const Term chance = layer.input(0);
  const Term draws = draw(layer, Distribution::uniform, shape_of(chance));
  return cast(less(draws, cast(chance, DataType::float32)),
              layer.data_type("dtype", chance.dtype()));
}

Term lower_multinomial(Layer& layer) {
  const Term logits = layer.input(0);
  const Term shape = list_of({dimension(logits, 0), layer.count("sample_size", 1)});
  return cast(emit(ops::Categorical{}, {logits, draw(layer, Distribution::uniform, shape)}),
              layer.data_type("dtype", DataType::int32));
}

}  // namespace

std::span<const Row> generator_rows() {
  static constexpr Row kRows[] = {
      {"Bernoulli", 15, lower_bernoulli},
      {"Constant", 1, lower_constant},
      {"ConstantOfShape", 9, lower_constant_of_shape},
      {"EyeLike", 9, lower_eye_like},
      {"Multinomial", 7, lower_multinomial},
      {"RandomNormal", 1, lower_random<Distribution::normal>},
      {"RandomNormalLike", 1, lower_random_like<Distribution::normal>},
      {"RandomUniform", 1, lower_random<Distribution::uniform>},
      {"RandomUniformLike", 1, lower_random_like<Distribution::uniform>},
      {"Range", 11, lower_range},
  };
  return kRows;
}

}  // namespace pinnace::onnx
