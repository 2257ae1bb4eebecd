#include "graphs/steps.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "pinnace/error.hpp"

namespace pinnace::fuzz {
namespace {

constexpr int kMostSteps = 8;

Extent any_extent(Sketch& sketch, std::int64_t size, bool may_be_unknown) {
  Extent extent = Extent::of(sketch.one_in(48) ? 0 : size);
  if (may_be_unknown && sketch.one_in(3)) {
    extent = {{extent.sizes[0], sketch.pick<std::int64_t>({1, 2, 3, 4, 6, size, 0})}, false};
  }
  return extent;
}

Term first_input(Sketch& sketch) {
  using enum DataType;
  const DataType dtype = sketch.pick({float32, int8, uint8, float32, float32, int8, float16});
  const std::int64_t rank = sketch.pick({4, 3, 4, 2, 4, 5, 4, 3, 4, 1, 4, 0});
  const bool may_be_unknown = sketch.one_in(3);
  Extents extents;
  for (std::int64_t axis = 0; axis + 1 < rank; ++axis) {
    const std::int64_t most = axis == 0 && rank > 2 ? 2 : rank == 5 ? 4 : 8;
    extents.push_back(any_extent(sketch, sketch.integer(1, most), may_be_unknown));
  }
  if (rank > 0) {
    extents.push_back(any_extent(sketch, any_channels(sketch), may_be_unknown && sketch.one_in(4)));
  }
  try {
    return sketch.input(dtype, extents);
  } catch (const Error&) {
    extents.back() = Extent::of(3);
    return sketch.input(dtype, extents);
  }
}

/// Deep enough for Winograd's method, or tall enough for bands.
Term first_image(Sketch& sketch) {
  using enum DataType;
  const DataType dtype = sketch.pick({float32, int8, float32, uint8});
  const bool is_deep = sketch.coin();
  const std::int64_t batch = is_deep ? 1 : sketch.pick({1, 1, 1, 2});
  const std::int64_t height = is_deep ? sketch.integer(5, 9) : sketch.integer(64, 96) / batch;
  const std::int64_t channels = !is_deep           ? sketch.pick({8, 3, 4, 8})
                                : dtype == float32 ? sketch.pick({16, 19, 24})
                                                   : sketch.pick({48, 51});
  sketch.allow_more_work();
  return sketch.input(dtype, {Extent::of(batch), any_extent(sketch, height, sketch.coin()),
                              Extent::of(sketch.integer(5, 8)), Extent::of(channels)});
}

Term any_step(Sketch& sketch, const Term& x) {
  // Those that are fused most come several times.
  // clang-format off
  return sketch.pick({
      convolution, convolution, layer, layer, layer, transposed_convolution,
      convolution_between_batches, fully_connected, mat_mul, flattened_mat_mul, pool, pool,
      transpose, transpose, channels_first, channels_first, reshape, reshape, squeeze, slice,
      concatenate, pad, pad, repeat, gather, rearrange_image,
      curve, curve, clamp, clamp, with_operand, with_operand, with_operand, with_earlier,
      with_earlier, select, convert, between_quantizations, between_quantizations, reduce, normalize,
      activation_formula, normalization_formula, softmax_formula, attention_formula})(sketch, x);
  // clang-format on
}

}  // namespace

Drawing draw_graph(FuzzedDataProvider& data) {
  Sketch sketch(data);
  const bool is_network = sketch.one_in(5);
  Term x = is_network ? first_image(sketch) : first_input(sketch);
  std::int64_t steps = is_network ? sketch.integer(2, 4) : sketch.integer(1, kMostSteps);
  for (; steps > 0 && !sketch.is_spent(); --steps) {
    const auto step = is_network && !sketch.one_in(6) ? layer : any_step;
    try {
      x = step(sketch, sketch.one_in(6) ? sketch.pick(sketch.reals()) : x);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the nodes that it did add are valid.
    }
  }
  return sketch.finish();
}

std::int64_t any_channels(Sketch& sketch) {
  return sketch.pick({3, 1, 2, 4, 5, 7, 8, 8, 9, 12, 16, 16, 17, 24, 32, 33});
}

std::int64_t any_axis(Sketch& sketch, const Term& x) {
  return sketch.coin() ? sketch.integer(-x.rank(), x.rank() - 1) : -1;
}

Extents broadcasting_to(Sketch& sketch, Extents full) {
  if (full.empty()) return full;
  switch (sketch.integer(0, 4)) {
    case 0: return {full.back()};
    case 1: return {};
    case 2: return full;
    default:
      for (Extent& extent : full) {
        if (sketch.coin()) extent = Extent::of(1);
      }
      return {full.begin() + (sketch.coin() ? sketch.integer(0, std::ssize(full)) : 0), full.end()};
  }
}

Term any_earlier(Sketch& sketch, const Term& x, bool (*is_fit)(const Term& x, const Term& other)) {
  std::vector<Term> fit;
  for (const Term& other : sketch.reals()) {
    if (other.type.dtype == x.type.dtype && is_fit(x, other)) fit.push_back(other);
  }
  return fit.empty() ? x : sketch.pick(fit);
}

Ints matrix_transposition(const Term& x) {
  Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  if (x.rank() >= 2) std::swap(order[x.rank() - 2], order.back());
  return order;
}

}  // namespace pinnace::fuzz
