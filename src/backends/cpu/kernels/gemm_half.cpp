// The matrix kernel for float16 operands. A tile is laid out as in tile.hpp, with eight columns in
// a vector. Its registers hold the sums of one run of steps, and the float32 totals of the runs
// before lie in the output.
//
// Runs start at the same steps whatever the tile, so threads do not change the result.

#include <cstddef>

#include "backends/cpu/kernels/half_kernels.hpp"
#include "backends/cpu/kernels/tile.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

constexpr std::size_t kHalfTileRows = 8;

template <std::size_t Rows, std::size_t Vectors>
class HalfTile {
 public:
  static HWY_NOINLINE void run(const GemmJob& job, std::size_t row,
                               Lookahead<FloatProduct>& shared) {
    Lookahead<FloatProduct> lookahead = shared;
    HalfTile tile(job, row);
    std::size_t taken = 0;  // Steps of this run.
    for (std::size_t segment = 0; segment < job.segments; ++segment) {
      for (std::size_t k = 0; k < job.depth; k += kHalfRun) {
        const std::size_t steps = HWY_MIN(kHalfRun, job.depth - k);
        if (taken + steps > kHalfRun) {
          tile.end_run();
          taken = 0;
        }
        tile.accumulate(job.segment_offsets[segment] + k, steps, lookahead);
        taken += steps;
      }
    }
    tile.end_run();
    shared = lookahead;
  }

 private:
  HWY_INLINE HalfTile(const GemmJob& job, std::size_t row)
      : weights_(static_cast<const float16_t*>(job.weights)),
        totals_(static_cast<float*>(job.output) + row * job.output_stride),
        stride_(job.output_stride) {
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      inputs_[i] = static_cast<const float16_t*>(job.input) + job.row_offsets[row + i];
      PINNACE_UNROLL
      for (float16x8_t& sum : sums_[i]) sum = vdupq_n_f16(0);
    }
  }

  HWY_INLINE void accumulate(std::size_t k, std::size_t steps, Lookahead<FloatProduct>& lookahead) {
    const std::size_t end = k + steps;
    for (; k + kHalfLanes <= end; k += kHalfLanes) {
      if constexpr (Rows > 2) lookahead.request();
      float16x8_t inputs[Rows];
      PINNACE_UNROLL
      for (std::size_t i = 0; i < Rows; ++i) inputs[i] = vld1q_f16(inputs_[i] + k);
      step<0, kHalfLanes>(inputs);
    }
    for (; k < end; ++k) {
      float16_t inputs[Rows];  // Each in the first lane of its register.
      PINNACE_UNROLL
      for (std::size_t i = 0; i < Rows; ++i) inputs[i] = inputs_[i][k];
      step<0, 1>(inputs);
    }
  }

  /// A step for each lane of `inputs` from `Lane` up to `End`.
  template <int Lane, int End, class Input>
  HWY_INLINE void step(const Input (&inputs)[Rows]) {
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j, weights_ += kHalfLanes) {
      const float16x8_t weights = vld1q_f16(weights_);
      PINNACE_UNROLL
      for (std::size_t i = 0; i < Rows; ++i) {
        // With the intrinsic, GCC 12 first spreads the lane over a register of its own.
        asm("fmla %0.8h, %1.8h, %2.h[%3]"
            : "+w"(sums_[i][j])
            : "w"(weights), "x"(inputs[i]), "i"(Lane));
      }
    }
    if constexpr (Lane + 1 < End) step<Lane + 1, End>(inputs);
  }

  HWY_INLINE void end_run() {
    if (has_totals_) {
      widen_sums<true>();
    } else {
      widen_sums<false>();
    }
    has_totals_ = true;
  }

  template <bool AddsTotals>
  HWY_INLINE void widen_sums() {
    float* row = forget(totals_);
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i, row = forget(row + stride_)) {
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) {
        float* to = row + j * kHalfLanes;
        float32x4_t low = vcvt_f32_f16(vget_low_f16(sums_[i][j]));
        float32x4_t high = vcvt_high_f32_f16(sums_[i][j]);
        if constexpr (AddsTotals) {
          low = vaddq_f32(low, vld1q_f32(to));
          high = vaddq_f32(high, vld1q_f32(to + kLanes));
        }
        vst1q_f32(to, low);
        vst1q_f32(to + kLanes, high);
        sums_[i][j] = vdupq_n_f16(0);
      }
    }
  }

  const float16_t* inputs_[Rows];
  const float16_t* weights_;
  float* totals_;
  std::size_t stride_;
  bool has_totals_ = false;
  float16x8_t sums_[Rows][Vectors];
};

template <std::size_t Rows, std::size_t Vectors>
HWY_INLINE void cover_with_half_tiles(const GemmJob& job, std::size_t row,
                                      Lookahead<FloatProduct>& lookahead) {
  for (; row + Rows <= job.rows; row += Rows) HalfTile<Rows, Vectors>::run(job, row, lookahead);
  if constexpr (Rows > 1) cover_with_half_tiles<Rows / 2, Vectors>(job, row, lookahead);
}

}  // namespace

void gemm_f16(const GemmJob& job) {
  static_assert(kHalfPanelVectors == 2);
  const std::size_t tiles = (job.rows + kHalfTileRows - 1) / kHalfTileRows;
  Lookahead<FloatProduct> lookahead(job, tiles * job.segments * (job.depth / kHalfLanes));
  if (job.columns > kHalfLanes) return cover_with_half_tiles<kHalfTileRows, 2>(job, 0, lookahead);
  cover_with_half_tiles<kHalfTileRows, 1>(job, 0, lookahead);
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
