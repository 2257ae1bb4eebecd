// A code becomes a float without a shift or a conversion. It is left where it lies in the word,
// under an exponent that makes its lowest bit worth 1. With the upper half set, one mask gives
// both:
//
//     (word | 0xFFFF'0000) & (bits of 2^15 | 0x0F00)   is   2^15 + code
//
// One exact subtraction then takes off both that power and the zero point.

#include <cstddef>
#include <cstdint>

#include "backends/cpu/kernels/blocks_job.hpp"
#include "backends/cpu/kernels/simd.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

/// Walks the blocks of `Vectors` neighbouring vectors of columns, from the one at `first`.
template <std::size_t Bits, std::size_t Vectors>
class BlockReader {
 public:
  static constexpr std::size_t kCodesInWord = 32 / Bits;

  HWY_INLINE BlockReader(const BlocksJob& job, std::size_t first)
      : stride_(job.weights_stride),
        next_(static_cast<const std::int32_t*>(job.weights) + first * stride_),
        has_zero_points_(job.has_zero_points) {
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) set_zero_points(j, splat(job.usual_zero_point));
    PINNACE_UNROLL
    for (std::size_t place = 0; place < kPlaces; ++place) {
      const std::int32_t code = ((1 << Bits) - 1) << (Bits * place);
      const std::int32_t power = static_cast<std::int32_t>(127 + 23 - Bits * place) << 23;
      masks_[place] = hn::Set(TagOf<std::int32_t>{}, forget(code | power));
    }
  }

  HWY_INLINE void start_block() {
    scales_ = next_;
    advance();
    if (!has_zero_points_) return;
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) set_zero_points(j, floats_at(next_, j));
    advance();
  }

  HWY_INLINE Floats scales(std::size_t j) const { return floats_at(scales_, j); }

  /// Calls `visit(n, j, steps)` for each code of each vector's next word, less its zero point.
  template <class Visit>
  HWY_INLINE void read_words(const Visit& visit) {
    const Int32s ones = hn::Set(TagOf<std::int32_t>{}, ~0xFFFF);
    Int32s halves[Vectors];
    PINNACE_UNROLL
    for (std::size_t n = 0; n < kCodesInWord; ++n) {
      const std::size_t place = n % kPlaces;
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) {
        if (place == 0) {
          const Int32s word = load(next_ + j * stride_);
          halves[j] = hn::Or(n == 0 ? word : hn::ShiftRight<16>(word), ones);
        }
        const Floats raised = hn::BitCast(FloatTag{}, hn::And(halves[j], masks_[place]));
        visit(n, j, hn::Sub(raised, offsets_[j][place]));
      }
    }
    advance();
  }

 private:
  static constexpr std::size_t kPlaces = kCodesInWord / 2;

  HWY_INLINE Floats floats_at(const std::int32_t* first, std::size_t j) const {
    return hn::BitCast(FloatTag{}, load(first + j * stride_));
  }

  HWY_INLINE void set_zero_points(std::size_t j, Floats zero_points) {
    PINNACE_UNROLL
    for (std::size_t place = 0; place < kPlaces; ++place) {
      offsets_[j][place] =
          hn::Add(zero_points, splat(static_cast<float>(1 << (23 - Bits * place))));
    }
  }

  /// Meanwhile it fetches the same place in the next pair of vectors.
  HWY_INLINE void advance() {
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) {
      prefetch(reinterpret_cast<std::uintptr_t>(next_) + (j + 2) * stride_ * sizeof *next_);
    }
    next_ += kLanes;
  }

  std::size_t stride_;
  const std::int32_t* next_;
  const std::int32_t* scales_ = nullptr;
  bool has_zero_points_;
  Int32s masks_[kPlaces];
  Floats offsets_[Vectors][kPlaces];
};

/// For `Rows` rows from `first_row`, and `Vectors` vectors of columns from `first_vector`.
template <std::size_t Bits, std::size_t Rows, std::size_t Vectors>
HWY_NOINLINE void dot(const BlocksJob& job, std::size_t first_row, std::size_t first_vector) {
  BlockReader<Bits, Vectors> reader(job, first_vector);
  const std::size_t depth = job.blocks * job.words * reader.kCodesInWord;
  const float* input = job.input + first_row * depth;
  float* const output = job.output + first_row * job.output_stride + first_vector * kLanes;
  for (std::size_t block = 0; block < job.blocks; ++block) {
    reader.start_block();
    Floats sums[Rows * Vectors][2];  // With one chain, a sum would wait for itself.
    PINNACE_UNROLL
    for (auto& chains : sums) chains[0] = chains[1] = splat(0);
    for (std::size_t word = 0; word < job.words; ++word, input += reader.kCodesInWord) {
      reader.read_words([&](std::size_t n, std::size_t j, Floats steps) PINNACE_INLINE_LAMBDA {
        PINNACE_UNROLL
        for (std::size_t row = 0; row < Rows; ++row) {
          Floats& sum = sums[row * Vectors + j][n % 2];
          sum = hn::MulAdd(splat(input[row * depth + n]), steps, sum);
        }
      });
    }
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      float* const total = output + i / Vectors * job.output_stride + i % Vectors * kLanes;
      store(hn::MulAdd(hn::Add(sums[i][0], sums[i][1]), reader.scales(i % Vectors), load(total)),
            total);
    }
  }
}

/// A single row takes two vectors at once, which share its broadcasts and stream in faster.
template <std::size_t Bits>
void dot_rows(const BlocksJob& job) {
  std::size_t vector = 0;
  for (; job.rows == 1 && vector + 2 <= job.vectors; vector += 2) dot<Bits, 1, 2>(job, 0, vector);
  for (; vector < job.vectors; ++vector) {
    std::size_t row = 0;
    for (; row + 4 <= job.rows; row += 4) dot<Bits, 4, 1>(job, row, vector);
    for (; row + 2 <= job.rows; row += 2) dot<Bits, 2, 1>(job, row, vector);
    if (row < job.rows) dot<Bits, 1, 1>(job, row, vector);
  }
}

template <std::size_t Bits>
void expand(const BlocksJob& given) {
  const BlocksJob job = given;  // A store could otherwise have changed its fields.
  for (std::size_t vector = 0; vector < job.vectors; ++vector) {
    BlockReader<Bits, 1> reader(job, vector);
    float* output = job.output + vector * kLanes;
    for (std::size_t block = 0; block < job.blocks; ++block) {
      reader.start_block();
      const Floats scales = reader.scales(0);
      for (std::size_t word = 0; word < job.words; ++word) {
        reader.read_words([&](std::size_t /*n*/, std::size_t /*j*/, Floats steps)
                              PINNACE_INLINE_LAMBDA {
                                store(hn::Mul(steps, scales), output);
                                output = forget(output + job.output_stride);
                              });
      }
    }
  }
}

}  // namespace

void dot_blocks(const BlocksJob& job) { job.bits == 4 ? dot_rows<4>(job) : dot_rows<8>(job); }
void expand_blocks(const BlocksJob& job) { job.bits == 4 ? expand<4>(job) : expand<8>(job); }

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
