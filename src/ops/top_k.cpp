#include "ops/top_k.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "ops/counts.hpp"
#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

/// An element's key and its index. The best is the least.
using Ranked = std::pair<std::int64_t, std::int64_t>;

/// Integers that are in the order in which elements of any type are to come.
std::int64_t sort_key(Operand x, std::int64_t element, ArgReduce::Kind kind) {
  std::int64_t ascending = 0;
  if (is_float(x.dtype())) {
    const double value = read_stored(x, element);
    const auto magnitude = std::bit_cast<std::int64_t>(std::abs(value));
    ascending = value < 0 ? -magnitude : magnitude;
    if (std::isnan(value)) ascending = std::numeric_limits<std::int64_t>::max();
  } else {
    ascending = read_integer(x, element);
  }
  return kind == ArgReduce::Kind::max ? ~ascending : ascending;
}

}  // namespace

void TopK::fields(FieldVisitor& visit) {
  visit("kind", kind);
  visit("axis", axis);
  visit("to", to);
}

std::vector<TensorType> TopK::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  arithmetic_of(x);
  require_index_type(to, "the indices");
  Shape shape = x.shape;
  std::int64_t& size = shape[resolve_axis(axis, shape.rank())];
  const std::int64_t k = count_in(inference.inputs[1], "k");
  if (size != kUnknown) {
    require_setting(size, 0, "the size of the axis");
    require(k <= size, "k is {}, but the axis has {} elements", k, size);
  }
  size = k;
  return {inherited(x, shape), {to, shape}};
}

void TopK::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const std::size_t along = resolve_axis(axis, x.shape().rank());
  const std::int64_t size = x.shape()[along];
  const std::int64_t k = evaluation.outputs[0].shape()[along];
  if (k == 0) return;
  auto* ranked = reinterpret_cast<Ranked*>(evaluation.scratch.data());
  for_each_lane(x.shape(), along, [&](std::int64_t lane, std::int64_t first, std::int64_t step) {
    for (std::int64_t i = 0; i < size; ++i) ranked[i] = {sort_key(x, first + i * step, kind), i};
    std::partial_sort(ranked, ranked + k, ranked + size);
    for (std::int64_t i = 0; i < k; ++i) {
      const std::int64_t out = (lane / step * k + i) * step + lane % step;
      copy_elements(x, first + ranked[i].second * step, evaluation.outputs[0], out, 1);
      write_wrapped(evaluation.outputs[1], out, ranked[i].second);
    }
  });
}

std::size_t TopK::scratch_bytes(Operands inputs) const {
  const Shape& shape = inputs[0].shape();
  if (shape.element_count() == 0) return 0;
  return static_cast<std::size_t>(shape[resolve_axis(axis, shape.rank())]) * sizeof(Ranked);
}

}  // namespace pinnace::ops
