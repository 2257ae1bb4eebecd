#include "ops/cast.hpp"

#include "ops/elements.hpp"
#include "ops/float16.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

void convert(Operand x, Result y, std::int64_t index) {
  if (y.dtype() == DataType::boolean) {
    write_wrapped(y, index, read_stored(x, index) != 0 ? 1 : 0);
  } else if (!is_integer(y.dtype())) {
    write_real(y, index, read_stored(x, index));
  } else if (is_integer(x.dtype())) {
    write_wrapped(y, index, read_integer(x, index));
  } else {
    write_wrapped(y, index, saturate(read_stored(x, index), range_of(y.dtype())));
  }
}

}  // namespace

void Cast::fields(FieldVisitor& visit) { visit("to", to); }

std::vector<TensorType> Cast::infer(const Inference& inference) const {
  return {{to, inference.inputs[0].shape(), declared_quantization(inference)}};
}

void Cast::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  const std::int64_t count = y.shape().element_count();
  // Every weight of a half-precision model passes through here as the model is compiled.
  if (x.dtype() == DataType::float16 && to == DataType::float32) {
    const auto* halves = x.as<std::uint16_t>();
    for (std::int64_t i = 0; i < count; ++i) y.as<float>()[i] = from_float16(halves[i]);
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) convert(x, y, i);
}

}  // namespace pinnace::ops
