#pragma once

// A tile keeps Rows x Vectors sums in registers. Each step along the depth loads one line of the
// panel, and one group of inputs for each row:
//
//                      weights  [ w0 ][ w1 ][ w2 ]
//     inputs  row 0  a0 ──────  [ s  ][ s  ][ s  ]
//             row 1  a1 ──────  [ s  ][ s  ][ s  ]     s += a * w
//             ...
//
// Every sum takes its products in the same order whatever the tile, so the way that work is split
// among threads does not change the result.
//
// Each addition to a float rounds by a share of all that it holds. So a long sum is made in runs,
// each from zero, whose totals are set aside on the stack.

#include <cstddef>
#include <cstdint>

#include "backends/cpu/kernels/byte_epilogue.hpp"
#include "backends/cpu/kernels/runs.hpp"
#include "backends/cpu/kernels/tile_steps.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {

/// Asks for a job's upcoming weights, spread evenly over its multiplications.
template <class Product>
class Lookahead {
 public:
  HWY_INLINE Lookahead(const GemmJob& job, std::size_t requests) {
    if (job.upcoming_bytes == 0 || requests == 0) {
      next_ = reinterpret_cast<std::uintptr_t>(job.weights);
      return;
    }
    next_ = job.upcoming;
    step_ = HWY_MIN((job.upcoming_bytes + requests - 1) / requests, kLines * kCacheLine);
  }

  HWY_INLINE void request() {
    PINNACE_UNROLL
    for (std::size_t line = 0; line < kLines; ++line) prefetch(next_ + line * kCacheLine);
    next_ += step_;
  }

 private:
  /// At least half of what a tile reads between two requests, so two tiles can fetch a panel.
  static constexpr std::size_t kLines = kLanes * kBundle<Product> >= 16 ? 2 : 1;

  std::uintptr_t next_;
  std::size_t step_ = 0;
};

/// The totals of the runs that a tile has ended.
template <class Sum, std::size_t Rows, std::size_t Vectors>
class EarlierRuns {
 public:
  using Sums = hn::Vec<TagOf<Sum>>[Vectors][Rows];

  /// `totals` is not a member, or the other members would have to stay in memory with it.
  /// Sums that resume from an earlier stage count as a full run.
  HWY_INLINE EarlierRuns(Sum* totals, bool is_resumed)
      : totals_(totals), room_(is_resumed ? 0 : kRunTerms) {}

  /// Returns how many of the `wanted` terms that are left of a segment the run takes. If it lacks
  /// the room, it ends and another begins.
  HWY_INLINE std::size_t make_room(std::size_t wanted, Sums& sums) {
    const std::size_t taken = HWY_MIN(wanted, kRunTerms);
    if (HWY_UNLIKELY(room_ < taken)) {
      add_to(sums);
      for_each(sums, [](auto& sum, Sum* total) PINNACE_INLINE_LAMBDA {
        hn::Store(sum, TagOf<Sum>{}, total);
        sum = hn::Zero(TagOf<Sum>{});
      });
      is_empty_ = false;
      room_ = kRunTerms;
    }
    room_ -= taken;
    return taken;
  }

  HWY_INLINE void add_to(Sums& sums) {
    if (HWY_LIKELY(is_empty_)) return;
    for_each(sums,
             [](auto& sum, Sum* total) PINNACE_INLINE_LAMBDA { sum = hn::Add(sum, load(total)); });
  }

 private:
  template <class Visit>
  HWY_INLINE void for_each(Sums& sums, const Visit& visit) {
    Sum* const totals = forget(totals_);  // Or they would compete for the registers.
    PINNACE_UNROLL
    for (std::size_t n = 0; n < Vectors * Rows; ++n)
      visit(sums[n / Rows][n % Rows], totals + n * kLanes);
  }

  Sum* totals_;
  std::size_t room_;
  bool is_empty_ = true;
};

template <class Product, class Output, std::size_t Rows, std::size_t Vectors>
class Tile {
 public:
  /// Does `count` tiles, from the row `row`.
  static HWY_NOINLINE void run(const GemmJob& job, std::size_t row, std::size_t count,
                               Lookahead<Product>& shared) {
    Lookahead<Product> lookahead = shared;
    for (; count != 0; --count, row += Rows) {
      if constexpr (kIsFloat<Output> && Rows > 2 && Vectors * sizeof(Floats) >= kCacheLine) {
        if (job.depth >= kLongDepth) fetch_results(job, row);
      }
      Tile tile(job, row);
      tile.accumulate(job, lookahead);
      if constexpr (kStoresSums) {
        tile.store_sums(job, row);
      } else if (job.columns == Vectors * kLanes) {
        tile.store(job, row, Whole{});
      } else {
        tile.store(job, row, Part{job.columns - (Vectors - 1) * kLanes});
      }
    }
    shared = lookahead;
  }

 private:
  using Element = typename Product::Element;
  using Sum = typename Product::Sum;
  static constexpr std::size_t kBundleDepth = Steps<Product, Rows, Vectors>::kBundleDepth;
  static constexpr bool kStoresSums = hwy::IsSame<Output, std::int32_t>();
  static constexpr bool kSumsInRuns = kIsFloat<Sum>;

  /// From here on, asking for the lines of the results costs next to nothing.
  static constexpr std::size_t kLongDepth = 256;

  /// The results are short runs far apart, which the processor does not foresee.
  static HWY_INLINE void fetch_results(const GemmJob& job, std::size_t row) {
    const auto fetch = [row](const void* first, std::size_t stride) PINNACE_INLINE_LAMBDA {
      auto address = reinterpret_cast<std::uintptr_t>(first) + row * stride * sizeof(float);
      for (std::size_t i = 0; i < Rows; ++i, address += stride * sizeof(float)) {
        PINNACE_UNROLL
        for (std::size_t j = 0; j < Vectors * sizeof(Floats); j += kCacheLine)
          prefetch(address + j);
      }
    };
    fetch(job.output, job.output_stride);
    if (job.epilogue.residual != nullptr)
      fetch(job.epilogue.residual, job.epilogue.residual_stride);
  }

  HWY_INLINE Tile(const GemmJob& job, std::size_t row) {
    const auto* starts = static_cast<const Sum*>(job.bias);
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) {
      const auto start = starts == nullptr ? hn::Zero(TagOf<Sum>{}) : load(starts + j * kLanes);
      PINNACE_UNROLL
      for (auto& sum : sums_[j]) sum = start;
    }
    if (HWY_UNLIKELY(job.bias_stride != 0)) resume(starts + row * job.bias_stride, job.bias_stride);
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      inputs_[i] = static_cast<const Element*>(job.input) + job.row_offsets[row + i];
    }
    if constexpr (sizeof(Element) == 1) {
      if (HWY_UNLIKELY(job.weight_zero_points != nullptr)) subtract_weight_zero_points(job, row);
    }
  }

  HWY_INLINE void resume(const Sum* sums, std::size_t stride) {
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i, sums = forget(sums + stride)) {
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) sums_[j][i] = load(sums + j * kLanes);
    }
  }

  HWY_INLINE void subtract_weight_zero_points(const GemmJob& job, std::size_t row) {
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      const Int32s total = hn::Set(TagOf<Sum>{}, job.row_sums[row + i]);
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) {
        sums_[j][i] =
            hn::Sub(sums_[j][i], hn::Mul(load(job.weight_zero_points + j * kLanes), total));
      }
    }
  }

  HWY_INLINE void accumulate(const GemmJob& job, Lookahead<Product>& lookahead) {
    const auto* weights = static_cast<const WeightOf<Product>*>(job.weights);
    Steps<Product, Rows, Vectors> steps(inputs_, weights, sums_);
    HWY_ALIGN Sum totals[kSumsInRuns ? Vectors * Rows * kLanes : 1];
    EarlierRuns<Sum, Rows, Vectors> aside(totals, job.bias_stride != 0);
    for (std::size_t segment = 0; segment < job.segments; ++segment) {
      std::size_t k = job.segment_offsets[segment];
      const std::size_t segment_end = k + job.depth;
      do {
        const std::size_t end =
            kSumsInRuns ? k + aside.make_room(segment_end - k, sums_) : segment_end;
        for (; k + kBundleDepth <= end; k += kBundleDepth) {
          // Smaller tiles already have as many loads as the processor can take.
          if constexpr (Vectors > 1 && Rows > 2) lookahead.request();
          steps.add_bundle(k);
        }
        if constexpr (kBundleDepth > Product::kGroup) {
          for (; k < end; k += Product::kGroup) steps.add_group(k);
        }
      } while (kSumsInRuns && k < segment_end);
    }
    steps.finish();
    if constexpr (kSumsInRuns) aside.add_to(sums_);
  }

  HWY_INLINE void store_sums(const GemmJob& job, std::size_t row) {
    const std::size_t stride = job.output_stride;
    Sum* const to = static_cast<Sum*>(job.output) + row * stride;
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) {
        hn::StoreU(sums_[j][i], TagOf<Sum>{}, to + i * stride + j * kLanes);
      }
    }
  }

  template <class Lanes>
  HWY_INLINE void store(const GemmJob& job, std::size_t row, Lanes last) {
    const Destination<Output> to{static_cast<Output*>(job.output), job.output_stride, 0, row};
    finish(job.epilogue, sums_, Rows, to, last);
  }

  const Element* inputs_[Rows];
  hn::Vec<TagOf<Sum>> sums_[Vectors][Rows];
};

/// Covers the rows from `row` on with tiles of `Rows`, and what is left with smaller ones.
template <class Product, class Output, std::size_t Rows, std::size_t Vectors>
HWY_INLINE void cover_rows(const GemmJob& job, std::size_t row, Lookahead<Product>& lookahead) {
  const std::size_t left = job.rows - row;
  std::size_t count = left / Rows;
  constexpr bool kIsTallest = Rows == kTileRows[Vectors - 1];
  if constexpr (kIsTallest) {
    // A low tile waits for its weights, so a few that are one row short are better.
    const std::size_t shortened = (Rows - left % Rows) % Rows;
    if (shortened != 0 && shortened <= count + 1) count = count + 1 - shortened;
  }
  if (count != 0) Tile<Product, Output, Rows, Vectors>::run(job, row, count, lookahead);
  if constexpr (Rows > 1) {
    constexpr std::size_t kNext = kIsTallest ? Rows - 1 : (Rows + 1) / 2 - (Rows == 3 ? 1 : 0);
    cover_rows<Product, Output, kNext, Vectors>(job, row + count * Rows, lookahead);
  }
}

template <class Product, class Output, std::size_t Vectors = kPanelVectors>
HWY_INLINE void gemm(const GemmJob& job) {
  if constexpr (Vectors > 1) {
    if (job.columns <= (Vectors - 1) * kLanes) return gemm<Product, Output, Vectors - 1>(job);
  }
  if (job.rows == 1) {
    Lookahead<Product> unused(job, 0);
    return Tile<Product, Output, 1, Vectors>::run(job, 0, 1, unused);
  }
  constexpr std::size_t kRows = kTileRows[Vectors - 1];
  const std::size_t bundles =
      job.segments * (job.depth / Steps<Product, kRows, Vectors>::kBundleDepth);
  Lookahead<Product> lookahead(job, (job.rows + kRows - 1) / kRows * bundles);
  cover_rows<Product, Output, kRows, Vectors>(job, 0, lookahead);
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
