#include "ops/gather.hpp"

#include "base/sizes.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {

void Gather::fields(FieldVisitor& visit) { visit("axis", axis); }

std::vector<TensorType> Gather::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  const Operand indices = inference.inputs[1];
  require_index_type(indices.dtype(), "the indices");
  const std::size_t along = resolve_axis(axis, x.shape.rank());
  Shape shape(std::span(x.shape.begin(), along));
  for (const std::int64_t size : indices.shape()) shape.push_back(size);
  for (std::size_t i = along + 1; i < x.shape.rank(); ++i) shape.push_back(x.shape[i]);
  return {inherited(x, shape)};
}

void Gather::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Operand indices = evaluation.inputs[1];
  const std::size_t along = resolve_axis(axis, x.shape().rank());
  const std::int64_t size = x.shape()[along];
  const std::int64_t inner = extent(x.shape(), along + 1, x.shape().rank());
  const std::int64_t rows = inner == 0 ? 0 : extent(x.shape(), 0, along);
  const std::int64_t count = indices.shape().element_count();
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t index = indices.integer(i);
    if (index < 0 || index >= size) {
      fail(ErrorCode::invalid_argument, "the index {} is outside an axis of size {}", index, size);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      copy_elements(x, (row * size + index) * inner, evaluation.outputs[0],
                    (row * count + i) * inner, inner);
    }
  }
}

}  // namespace pinnace::ops
