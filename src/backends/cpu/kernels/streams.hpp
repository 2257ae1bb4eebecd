#pragma once

// One row uses each weight once, and so waits for memory. A core reads several streams faster than
// one, so the row goes through several panels at once. Each sum is made as a tile would make it.

#include <cstddef>
#include <utility>

#include "backends/cpu/kernels/kernels.hpp"
#include "backends/cpu/kernels/tile.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {

template <class Product, std::size_t... Index>
HWY_INLINE void multiply_streams(const GemmJob& job, std::index_sequence<Index...> /*panels*/) {
  using Sum = typename Product::Sum;
  constexpr std::size_t kWidth = kPanelVectors * kLanes;
  const auto* input = static_cast<const typename Product::Element*>(job.input) + *job.row_offsets;
  const auto* weights = static_cast<const WeightOf<Product>*>(job.weights);
  const auto* starts = static_cast<const Sum*>(job.bias);

  hn::Vec<TagOf<Sum>> sums[kStreams][kPanelVectors][1];
  PINNACE_UNROLL
  for (std::size_t n = 0; n < kStreams * kPanelVectors; ++n) {
    sums[n / kPanelVectors][n % kPanelVectors][0] =
        starts == nullptr ? hn::Zero(TagOf<Sum>{}) : load(starts + n * kLanes);
  }
  const std::size_t panel_size = job.segments * job.depth * kWidth;
  Steps<Product, 1, kPanelVectors> steps[] = {
      {&input, weights + Index * panel_size, sums[Index]}...};
  HWY_ALIGN Sum totals[kStreams][kWidth];
  EarlierRuns<Sum, 1, kPanelVectors> aside[] = {{totals[Index], false}...};

  for (std::size_t segment = 0; segment < job.segments; ++segment) {
    std::size_t k = job.segment_offsets[segment];
    const std::size_t segment_end = k + job.depth;
    while (k < segment_end) {
      std::size_t end = segment_end;
      if constexpr (kIsFloat<Sum>)
        ((end = k + aside[Index].make_room(segment_end - k, sums[Index])), ...);
      for (; k < end; k += Product::kGroup) (steps[Index].add_group(k), ...);
    }
  }
  (steps[Index].finish(), ...);
  (aside[Index].add_to(sums[Index]), ...);
  PINNACE_UNROLL
  for (std::size_t n = 0; n < kStreams * kPanelVectors; ++n) {
    store(sums[n / kPanelVectors][n % kPanelVectors][0],
          static_cast<Sum*>(job.output) + n * kLanes);
  }
}

template <class Product>
HWY_INLINE void multiply_streams(const GemmJob& job) {
  multiply_streams<Product>(job, std::make_index_sequence<kStreams>{});
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
