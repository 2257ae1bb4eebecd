#include "ops/transpose.hpp"

#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {

void Transpose::fields(FieldVisitor& visit) { visit("permutation", permutation); }

std::vector<TensorType> Transpose::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  require(permutation.size() == x.shape.rank(), "a permutation of {} axes does not fit {}",
          permutation.size(), x.shape);
  distinct_axes(permutation, x.shape.rank());
  TensorType output = x;
  for (std::size_t axis = 0; axis < permutation.size(); ++axis) {
    require(permutation[axis] >= 0, "the permutation has the negative axis {}", permutation[axis]);
    const auto source = static_cast<std::size_t>(permutation[axis]);
    output.shape[axis] = x.shape[source];
    if (x.quantization.is_per_axis() && source == x.quantization.axis) {
      output.quantization.axis = axis;
    }
  }
  return {output};
}

void Transpose::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  copy_permuted(x, x.shape(), permutation, evaluation.outputs[0]);
}

}  // namespace pinnace::ops
