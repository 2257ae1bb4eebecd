#include "ops/fully_connected.hpp"

#include "ops/rules.hpp"
#include "ops/weighted_sum.hpp"

namespace pinnace::ops {

void FullyConnected::fields(FieldVisitor& visit) { visit("rounding", rounding); }

std::vector<TensorType> FullyConnected::infer(const Inference& inference) const {
  Shape shape = inference.inputs[0].shape();
  const Shape& weights = inference.inputs[1].shape();
  require_rank(inference.inputs[1], 2, "the weights");
  require(shape.rank() > 0 && may_equal(shape.back(), weights[1]),
          "the weights {} do not fit the input {}", weights, shape);
  shape[shape.rank() - 1] = weights[0];
  return {infer_weighted_sum(inference, shape)};
}

void FullyConnected::evaluate(const Evaluation& evaluation) const {
  const Operand weights = evaluation.inputs[1];
  const WeightedSum sums(evaluation, rounding,
                         weights.quantization().is_per_axis() ? WeightedSum::ScaleProduct::float64
                                                              : WeightedSum::ScaleProduct::float32);
  const std::int64_t channels = weights.shape()[0];
  const std::int64_t depth = weights.shape()[1];
  const std::int64_t rows = evaluation.inputs[0].shape().element_count() / depth;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      sums.store(row * channels + channel, channel, sums.dot(row * depth, channel, 0, depth));
    }
  }
}

std::int64_t FullyConnected::multiply_adds(Operands inputs, const TensorType& output) const {
  return count_multiply_adds(output.shape.element_count(), inputs[1].shape());
}

}  // namespace pinnace::ops
