#include "ops/scatter.hpp"

#include <algorithm>

#include "base/sizes.hpp"
#include "ops/elements.hpp"
#include "ops/gather.hpp"
#include "ops/indexing.hpp"
#include "ops/movement_rules.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

double scatter_reals(ScatterNd::Kind kind, double held, double update) {
  switch (kind) {
    case ScatterNd::Kind::add: return held + update;
    case ScatterNd::Kind::subtract: return held - update;
    case ScatterNd::Kind::multiply: return held * update;
    case ScatterNd::Kind::maximum: return max_or_nan(held, update);
    default: return min_or_nan(held, update);
  }
}

std::int64_t scatter_integers(ScatterNd::Kind kind, std::int64_t held, std::int64_t update) {
  switch (kind) {
    case ScatterNd::Kind::add: return wrapping_add(held, update);
    case ScatterNd::Kind::subtract: return wrapping_subtract(held, update);
    case ScatterNd::Kind::multiply: return wrapping_multiply(held, update);
    case ScatterNd::Kind::maximum: return std::max(held, update);
    default: return std::min(held, update);
  }
}

void scatter_element(ScatterNd::Kind kind, Operand updates, std::int64_t from, Result y,
                     std::int64_t to) {
  const Operand held{y.type, y.data};
  if (kind == ScatterNd::Kind::replace) {
    copy_elements(updates, from, y, to, 1);
  } else if (is_float(y.dtype()) || !y.quantization().empty()) {
    write_real(y, to, scatter_reals(kind, read_real(held, to), read_real(updates, from)));
  } else {
    write_wrapped(y, to,
                  scatter_integers(kind, read_integer(held, to), read_integer(updates, from)));
  }
}

std::int64_t dilated_size(std::int64_t size, std::int64_t factor) {
  require_setting(factor, 1, "a dilation");
  return size == kUnknown || size == 0 ? size : checked_add(checked_multiply(size - 1, factor), 1);
}

}  // namespace

void ScatterNd::fields(FieldVisitor& visit) {
  visit("kind", kind);
  visit("from_end", from_end);
}

std::vector<TensorType> ScatterNd::infer(const Inference& inference) const {
  const Operand x = inference.inputs[0];
  const Operand updates = inference.inputs[2];
  const Shape selected = GatherNd{}.infer(inference).front().shape;
  require_elements_of(x, updates, "the updates");
  if (updates.shape().rank() != 0) require_shape_of(updates, selected, "the updates");
  const bool is_logic =
      x.dtype() == DataType::boolean && (kind == Kind::maximum || kind == Kind::minimum);
  if (kind != Kind::replace && !is_logic) arithmetic_of(*x.type);
  return {*x.type};
}

void ScatterNd::evaluate(const Evaluation& evaluation) const {
  const Operand indices = evaluation.inputs[1];
  const Operand updates = evaluation.inputs[2];
  const Result y = evaluation.outputs[0];
  const Gathering places = GatherNd{from_end}.gathering(evaluation.inputs);
  check_index_tuples(indices, places);
  if (y.shape().element_count() == 0) return;
  copy_elements(evaluation.inputs[0], 0, y, 0, y.shape().element_count());
  for (std::int64_t tuple = 0; tuple < places.count; ++tuple) {
    const std::int64_t first = position_of_tuple(indices, tuple, places.sizes) * places.inner;
    for (std::int64_t i = 0; i < places.inner; ++i) {
      const std::int64_t from = updates.shape().rank() == 0 ? 0 : tuple * places.inner + i;
      scatter_element(kind, updates, from, y, first + i);
    }
  }
}

std::int64_t ScatterNd::work(Operands inputs, const TensorType& /*output*/) const {
  const Gathering places = GatherNd{}.gathering(inputs);
  return checked_multiply(places.count, places.inner);
}

std::vector<TensorType> SetDiagonal::infer(const Inference& inference) const {
  const Operand x = inference.inputs[0];
  const std::size_t rank = x.shape().rank();
  require(rank >= 2, "the input must hold matrices, but has the shape {}", x.shape());
  Shape diagonals = append_dimensions({}, x.shape(), 0, rank - 2);
  diagonals.push_back(std::min(x.shape()[rank - 2], x.shape()[rank - 1]));  // Or kUnknown.
  require_shape_of(inference.inputs[1], diagonals, "the diagonals");
  require_elements_of(x, inference.inputs[1], "the diagonals");
  return {inherited(*x.type, x.shape())};
}

void SetDiagonal::evaluate(const Evaluation& evaluation) const {
  const Operand diagonals = evaluation.inputs[1];
  const Result y = evaluation.outputs[0];
  const Shape& shape = y.shape();
  if (shape.element_count() == 0) return;
  copy_elements(evaluation.inputs[0], 0, y, 0, shape.element_count());
  const std::int64_t matrix = extent(shape, shape.rank() - 2, shape.rank());
  const std::int64_t length = diagonals.shape().back();
  for (std::int64_t i = 0; i < diagonals.shape().element_count(); ++i) {
    copy_elements(diagonals, i, y, i / length * matrix + i % length * (shape.back() + 1), 1);
  }
}

std::vector<TensorType> Dilate::infer(const Inference& inference) const {
  const Operand x = inference.inputs[0];
  Shape shape = x.shape();
  require_indices(inference.inputs[1], {static_cast<std::int64_t>(shape.rank())}, "the dilations");
  require_elements_of(x, inference.inputs[2], "the value");
  require_one_element(inference.inputs[2], "the value");
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] = inference.inputs[1].is_known()
                      ? dilated_size(shape[axis], inference.inputs[1].integer(axis))
                      : kUnknown;
  }
  return {inherited(*x.type, shape)};
}

void Dilate::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const Result y = evaluation.outputs[0];
  const std::int64_t count = y.shape().element_count();
  if (count == 0) return;
  copy_strided(evaluation.inputs[2], 0, {count}, {0}, y);
  Shape strides = dense_strides(y.shape());
  for (std::size_t axis = 0; axis < strides.rank(); ++axis) {
    // A factor that spaces nothing could overflow a stride.
    if (x.shape()[axis] > 1) strides[axis] *= evaluation.inputs[1].integer(axis);
  }
  for_each_index(x.shape(), [&](std::int64_t position, const Shape& index) {
    copy_elements(x, position, y, offset_of(index, strides), 1);
  });
}

}  // namespace pinnace::ops
