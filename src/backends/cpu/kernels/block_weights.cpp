// A code becomes a float without a shift or a conversion. It is left where it lies in the word,
// under an exponent that makes its lowest bit worth 1:
//
//     word & 0x0000'0F00 | bits of 2^15   is   2^15 + code
//
// One exact subtraction then takes off both that power and the zero point.

#include <cstddef>
#include <cstdint>

#include "backends/cpu/kernels/blocks_job.hpp"
#include "backends/cpu/kernels/simd.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

/// Walks the blocks of a job.
template <std::size_t Bits>
class BlockReader {
 public:
  static constexpr std::size_t kCodesInWord = 32 / Bits;

  HWY_INLINE explicit BlockReader(const BlocksJob& job)
      : next_(static_cast<const std::int32_t*>(job.weights)),
        has_zero_points_(job.has_zero_points) {
    set_zero_points(splat(job.usual_zero_point));
  }

  /// Returns the scales.
  HWY_INLINE Floats start_block() {
    const Floats scales = hn::BitCast(FloatTag{}, next_vector());
    if (has_zero_points_) set_zero_points(hn::BitCast(FloatTag{}, next_vector()));
    return scales;
  }

  /// Calls `visit(n, steps)` for each code of the next word, less its zero point.
  template <class Visit>
  HWY_INLINE void read_word(const Visit& visit) {
    const Int32s word = next_vector();
    const Int32s halves[] = {word, hn::ShiftRight<16>(word)};
    PINNACE_UNROLL
    for (std::size_t n = 0; n < kCodesInWord; ++n) {
      const std::size_t place = n % kPlaces;
      const Int32s mask = hn::Set(TagOf<std::int32_t>{}, ((1 << Bits) - 1) << (Bits * place));
      const Int32s power = hn::BitCast(TagOf<std::int32_t>{}, power_at(place));
      const Int32s bits = hn::OrAnd(power, halves[n / kPlaces], mask);
      visit(n, hn::Sub(hn::BitCast(FloatTag{}, bits), offsets_[place]));
    }
  }

 private:
  static constexpr std::size_t kPlaces = kCodesInWord / 2;
  static constexpr std::uintptr_t kBytesAhead = 4096;

  static HWY_INLINE Floats power_at(std::size_t place) {
    return splat(static_cast<float>(1 << (23 - Bits * place)));
  }

  HWY_INLINE void set_zero_points(Floats zero_points) {
    PINNACE_UNROLL
    for (std::size_t place = 0; place < kPlaces; ++place) {
      offsets_[place] = hn::Add(zero_points, power_at(place));
    }
  }

  HWY_INLINE Int32s next_vector() {
    prefetch(reinterpret_cast<std::uintptr_t>(next_) + kBytesAhead);
    next_ += kLanes;
    return load(next_ - kLanes);
  }

  const std::int32_t* next_;
  bool has_zero_points_;
  Floats offsets_[kPlaces];
};

/// For `Rows` rows from `first`.
template <std::size_t Bits, std::size_t Rows>
HWY_NOINLINE void dot(const BlocksJob& job, std::size_t first) {
  constexpr std::size_t kChains = Rows == 1 ? 4 : 2;  // With fewer, sums would wait for themselves.
  BlockReader<Bits> reader(job);
  const std::size_t depth = job.blocks * job.words * reader.kCodesInWord;
  const float* input = job.input + first * depth;
  float* const output = job.output + first * job.output_stride;
  for (std::size_t block = 0; block < job.blocks; ++block) {
    const Floats scales = reader.start_block();
    Floats sums[Rows][kChains];
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows * kChains; ++i) sums[i / kChains][i % kChains] = splat(0);
    for (std::size_t word = 0; word < job.words; ++word, input += reader.kCodesInWord) {
      reader.read_word([&](std::size_t n, Floats steps) PINNACE_INLINE_LAMBDA {
        PINNACE_UNROLL
        for (std::size_t row = 0; row < Rows; ++row) {
          Floats& sum = sums[row][n % kChains];
          sum = hn::MulAdd(splat(input[row * depth + n]), steps, sum);
        }
      });
    }
    PINNACE_UNROLL
    for (std::size_t row = 0; row < Rows; ++row) {
      Floats sum = hn::Add(sums[row][0], sums[row][1]);
      if constexpr (kChains == 4) sum = hn::Add(sum, hn::Add(sums[row][2], sums[row][3]));
      float* const total = output + row * job.output_stride;
      store(hn::MulAdd(sum, scales, load(total)), total);
    }
  }
}

template <std::size_t Bits>
void dot_rows(const BlocksJob& job) {
  std::size_t row = 0;
  for (; row + 4 <= job.rows; row += 4) dot<Bits, 4>(job, row);
  for (; row + 2 <= job.rows; row += 2) dot<Bits, 2>(job, row);
  if (row < job.rows) dot<Bits, 1>(job, row);
}

template <std::size_t Bits>
void expand(const BlocksJob& given) {
  const BlocksJob job = given;  // A store could otherwise have changed its fields.
  BlockReader<Bits> reader(job);
  float* output = job.output;
  for (std::size_t block = 0; block < job.blocks; ++block) {
    const Floats scales = reader.start_block();
    for (std::size_t word = 0; word < job.words; ++word) {
      reader.read_word([&](std::size_t /*n*/, Floats steps) PINNACE_INLINE_LAMBDA {
        store(hn::Mul(steps, scales), output);
        output = forget(output + job.output_stride);
      });
    }
  }
}

}  // namespace

void dot_blocks(const BlocksJob& job) { job.bits == 4 ? dot_rows<4>(job) : dot_rows<8>(job); }
void expand_blocks(const BlocksJob& job) { job.bits == 4 ? expand<4>(job) : expand<8>(job); }

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
