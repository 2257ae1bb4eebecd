#include "ops/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <numeric>
#include <utility>

#include "base/sizes.hpp"
#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"

namespace pinnace::ops {
namespace {

void refuse_complex_search(const TensorType& x) {
  require_one_scale(x);
  if (x.dtype == DataType::complex64) {
    fail(ErrorCode::unsupported, "it is not supported on {}", describe_elements(x));
  }
}

void zero_result(Result y) { std::fill_n(y.as<std::byte>(), byte_size(*y.type), std::byte{0}); }

/// A total order, in which -0 is 0 and each NaN stands alone.
std::partial_ordering order_elements(Operand x, std::int64_t a, std::int64_t b) {
  if (x.dtype() == DataType::uint64) return x.as<std::uint64_t>()[a] <=> x.as<std::uint64_t>()[b];
  if (!is_float(x.dtype())) return read_integer(x, a) <=> read_integer(x, b);
  const auto key = [&](std::int64_t index) {
    const double value = read_stored(x, index);
    return std::isnan(value) ? std::pair(index, 0.0) : std::pair(std::int64_t{-1}, value);
  };
  return key(a) <=> key(b);
}

std::partial_ordering order_slices(Operand x, std::int64_t width, std::int64_t a, std::int64_t b) {
  for (std::int64_t i = 0; i < width; ++i) {
    const std::partial_ordering order = order_elements(x, a * width + i, b * width + i);
    if (std::is_neq(order)) return order;
  }
  return std::partial_ordering::equivalent;
}

template <class Key>
std::int64_t find_key(Operand list, std::int64_t wanted) {
  const std::span keys(list.as<Key>(), static_cast<std::size_t>(list.shape()[0]));
  const auto found = std::lower_bound(keys.begin(), keys.end(), wanted);
  return found != keys.end() && *found == wanted ? found - keys.begin() : std::ssize(keys);
}

}  // namespace

std::vector<TensorType> NonZero::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  refuse_complex_search(x);
  return {{DataType::int64, {x.shape.element_count(), static_cast<std::int64_t>(x.shape.rank())}},
          {DataType::int64, {1}}};
}

void NonZero::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  zero_result(evaluation.outputs[0]);
  auto* row = evaluation.outputs[0].as<std::int64_t>();
  std::int64_t count = 0;
  for_each_index(x.shape(), [&](std::int64_t position, const Shape& index) {
    if (read_stored(x, position) == 0) return;
    row = std::copy(index.begin(), index.end(), row);
    ++count;
  });
  write_wrapped(evaluation.outputs[1], 0, count);
}

void Unique::fields(FieldVisitor& visit) { visit("sorted", sorted); }

std::vector<TensorType> Unique::infer(const Inference& inference) const {
  const TensorType& x = *inference.inputs[0].type;
  require(x.shape.rank() > 0, "the input must not be a scalar");
  refuse_complex_search(x);
  return {x, {DataType::int64, {x.shape[0]}}, {DataType::int64, {1}}};
}

void Unique::evaluate(const Evaluation& evaluation) const {
  const Operand x = evaluation.inputs[0];
  const std::int64_t size = x.shape()[0];
  const std::int64_t width = extent(x.shape(), 1, x.shape().rank());
  auto* order = reinterpret_cast<std::int64_t*>(evaluation.scratch.data());
  std::iota(order, order + size, 0);
  std::sort(order, order + size, [&](std::int64_t a, std::int64_t b) {
    const std::partial_ordering found = order_slices(x, width, a, b);
    return std::is_eq(found) ? a < b : std::is_lt(found);
  });

  // Each place first holds where its slice first appears, and then that slice's number.
  auto* places = evaluation.outputs[1].as<std::int64_t>();
  for (std::int64_t i = 0; i < size; ++i) {
    const bool repeats = i > 0 && std::is_eq(order_slices(x, width, order[i], order[i - 1]));
    places[order[i]] = repeats ? places[order[i - 1]] : order[i];
  }
  zero_result(evaluation.outputs[0]);
  std::int64_t count = 0;
  for (std::int64_t turn = 0; turn < size; ++turn) {
    const std::int64_t i = sorted ? order[turn] : turn;
    const bool is_first = places[i] == i;
    if (is_first && width > 0) {
      copy_elements(x, i * width, evaluation.outputs[0], count * width, width);
    }
    places[i] = is_first ? count++ : places[places[i]];
  }
  write_wrapped(evaluation.outputs[2], 0, count);
}

std::size_t Unique::scratch_bytes(Operands inputs) const {
  return byte_size(DataType::int64, {inputs[0].shape()[0]});
}

std::int64_t Unique::work(Operands inputs, const TensorType& /*output*/) const {
  const auto size = static_cast<std::uint64_t>(inputs[0].shape().element_count());
  return static_cast<std::int64_t>(size * std::bit_width(size));
}

std::vector<TensorType> FindKeys::infer(const Inference& inference) const {
  require_indices(inference.inputs[0], {kUnknown}, "the keys");
  require_index_type(inference.inputs[1].dtype(), "what is looked up");
  return {{DataType::int64, inference.inputs[1].shape()}};
}

void FindKeys::evaluate(const Evaluation& evaluation) const {
  const Operand keys = evaluation.inputs[0];
  for (std::int64_t i = 1; i < keys.shape()[0]; ++i) {
    if (keys.integer(i - 1) <= keys.integer(i)) continue;
    fail(ErrorCode::invalid_argument, "the keys must ascend, but {} follows {}", keys.integer(i),
         keys.integer(i - 1));
  }
  const auto find =
      keys.dtype() == DataType::int32 ? find_key<std::int32_t> : find_key<std::int64_t>;
  const Result y = evaluation.outputs[0];
  for (std::int64_t i = 0; i < y.shape().element_count(); ++i) {
    write_wrapped(y, i, find(keys, evaluation.inputs[1].integer(i)));
  }
}

}  // namespace pinnace::ops
