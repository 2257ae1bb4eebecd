#include "ops/softmax.hpp"

#include <cmath>

#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {

void Softmax::fields(FieldVisitor& visit) {
  visit("axis", axis);
  visit("beta", beta);
}

std::vector<TensorType> Softmax::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  require_real_values(x);
  resolve_axis(axis, x.shape.rank());
  require(std::isfinite(beta), "beta is {}, but must be finite", beta);
  return {rescaled(inference, x.shape)};
}

void Softmax::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const std::size_t along = resolve_axis(axis, x.shape().rank());
  const std::int64_t size = x.shape()[along];
  if (size == 0) return;
  for_each_lane(
      x.shape(), along, [&](std::int64_t /*lane*/, std::int64_t first, std::int64_t step) {
        const auto logit = [&](std::int64_t i) { return beta * read_real(x, first + i * step); };
        double largest = logit(0);
        for (std::int64_t i = 1; i < size; ++i) largest = max_or_nan(largest, logit(i));
        double sum = 0;
        for (std::int64_t i = 0; i < size; ++i) sum += std::exp(logit(i) - largest);
        for (std::int64_t i = 0; i < size; ++i) {
          write_real(evaluation.outputs[0], first + i * step, std::exp(logit(i) - largest) / sum);
        }
      });
}

}  // namespace pinnace::ops
