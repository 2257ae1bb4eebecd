#include "ops/shape_of.hpp"

#include "ops/elements.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {

void ShapeOf::fields(FieldVisitor& visit) { visit("to", to); }

std::vector<TensorType> ShapeOf::infer(const Inference& inference) const {
  const Shape& x = inference.inputs[0].shape();
  require_index_type(to, "the output");
  for (const std::int64_t size : x) {
    require(size <= range_of(to).max, "the dimension {} does not fit {}", size, to);
  }
  return {{to, {static_cast<std::int64_t>(x.rank())}}};
}

void ShapeOf::evaluate(const Evaluation& evaluation) const {
  std::int64_t index = 0;
  for (const std::int64_t size : evaluation.inputs[0].shape()) {
    write_wrapped(evaluation.outputs[0], index++, size);
  }
}

}  // namespace pinnace::ops
