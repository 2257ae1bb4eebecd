#include "ops/top_k.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "backends/cpu/lowering/lines.hpp"
#include "ops/rules.hpp"

namespace pinnace::cpu {
namespace {

/// An integer that is least for the largest value, then for the earliest index.
std::uint64_t standing_of(float value, std::size_t index, bool is_nan_first) {
  const auto bits = std::bit_cast<std::uint32_t>(value + 0.0F);  // Which makes -0 into 0.
  const std::uint32_t descending = value < 0 ? bits : 0x7FFFFFFF - bits;
  const std::uint32_t of_nan = is_nan_first ? 0 : 0xFFFFFFFF;
  return std::uint64_t{std::isnan(value) ? of_nan : descending} << 32 | index;
}

std::size_t index_in(std::uint64_t standing) { return standing & 0xFFFFFFFF; }

/// Leaves the standings of the `k` largest values at the front of `best`, in order. Whenever its 2k
/// places fill, the worse half goes, and the worst that stays turns most later values away.
template <class Value>
void find_best(const Value& value_at, std::size_t count, std::size_t k, bool is_nan_first,
               std::uint64_t* best) {
  std::size_t held = 0;
  float bar = std::numeric_limits<float>::quiet_NaN();
  const auto keep_the_best = [&] {
    std::nth_element(best, best + k - 1, best + held);
    held = k;
    bar = value_at(index_in(best[k - 1]));
  };
  for (std::size_t i = 0; i < count; ++i) {
    const float value = value_at(i);
    if (value <= bar) continue;
    best[held++] = standing_of(value, i, is_nan_first);
    if (held == 2 * k) keep_the_best();
  }
  keep_the_best();
  std::sort(best, best + k);
}

template <class T>
Step top_k_step(const Lowering& lowering, const char* name) {
  const auto& top = *lowering.node().op.as<ops::TopK>();
  const Lines lines = Lines::along(lowering.input_type(), top.axis);
  const Shape& shape = lowering.output_type().shape;
  const std::size_t k = to_size(shape[ops::resolve_axis(top.axis, shape.rank())]);
  const float sign = top.kind == ops::ArgReduce::Kind::min ? -1 : 1;

  Step step = lowering.step(name, {lowering.input()});
  step.memory.writes = lowering.node().outputs;
  step.memory.scratch_bytes = 2 * k * sizeof(std::uint64_t);
  step.units = lines.units();
  step.cycles = 2 * static_cast<double>(count_of(lowering.input_type())) +
                200 * static_cast<double>(count_of(lowering.output_type()));
  step.run = [=, input = lowering.input(), outputs = step.memory.writes](
                 const Frame& frame, std::size_t first, std::size_t end) {
    auto* best = reinterpret_cast<std::uint64_t*>(frame.scratch);
    lines.for_each_line(first, end, [&](std::size_t at, std::size_t stride, std::size_t line) {
      const T* x = elements_of<T>(frame, input, at);
      find_best([&](std::size_t i) { return sign * x[i * stride]; }, lines.length(), k, sign > 0,
                best);
      std::size_t out = line / stride * k * stride + line % stride;
      for (std::size_t i = 0; i < k; ++i, out += stride) {
        const std::size_t index = index_in(best[i]);
        *room_for<T>(frame, outputs[0], out) = x[index * stride];
        if (top.to == DataType::int64) {
          *room_for<std::int64_t>(frame, outputs[1], out) = static_cast<std::int64_t>(index);
        } else {
          *room_for<std::int32_t>(frame, outputs[1], out) = static_cast<std::int32_t>(index);
        }
      }
    });
  };
  return step;
}

Objection object_to_top_k(const Graph& graph, const Node& node) {
  return object_to_type(graph, node.inputs[0]);
}

std::vector<Step> lower_top_k(const Lowering& lowering) {
  return {lowering.is_float() ? top_k_step<float>(lowering, "top_k_f32")
                              : top_k_step<std::int8_t>(lowering, "top_k_i8")};
}

}  // namespace

extern const Rule kTopKRule{object_to_top_k, Fusion::none, lower_top_k};

}  // namespace pinnace::cpu
