#include "ops/concatenate.hpp"

#include "base/sizes.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {

void Concatenate::fields(FieldVisitor& visit) { visit("axis", axis); }

std::vector<TensorType> Concatenate::infer(const Inference& inference) const {
  const TensorType& first = *inference.inputs[0].type;
  Shape shape = first.shape;
  const std::size_t along = resolve_axis(axis, shape.rank());
  for (std::size_t input = 1; input < inference.inputs.size(); ++input) {
    const TensorType& next = *inference.inputs[input].type;
    require(next.dtype == first.dtype && next.shape.rank() == shape.rank(),
            "{} cannot be joined to {}", next, first);
    require(next.quantization == first.quantization, "input {} is not quantized as input 0 is",
            input);
    for (std::size_t i = 0; i < shape.rank(); ++i) {
      if (i == along) {
        const bool is_known = shape[i] != kUnknown && next.shape[i] != kUnknown;
        shape[i] = is_known ? checked_add(shape[i], next.shape[i]) : kUnknown;
        continue;
      }
      require(may_equal(shape[i], next.shape[i]), "{} cannot be joined to {} along axis {}",
              next.shape, shape, axis);
      if (shape[i] == kUnknown) shape[i] = next.shape[i];
    }
  }
  return {inherited(first, shape)};
}

void Concatenate::evaluate(const Evaluation& evaluation) const {
  const Result y = evaluation.outputs[0];
  const std::size_t rank = y.shape().rank();
  const std::size_t along = resolve_axis(axis, rank);
  const std::int64_t rows = extent(y.shape(), 0, along);
  const std::int64_t row_size = extent(y.shape(), along, rank);
  std::int64_t column = 0;
  for (const Operand& x : evaluation.inputs) {
    const std::int64_t width = extent(x.shape(), along, rank);
    if (width == 0) continue;
    for (std::int64_t row = 0; row < rows; ++row) {
      copy_elements(x, row * width, y, row * row_size + column, width);
    }
    column += width;
  }
}

}  // namespace pinnace::ops
