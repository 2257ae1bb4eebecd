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
      const Floats code = hn::BitCast(FloatTag{}, hn::And(halves[n / kPlaces], mask));
      visit(n, hn::Sub(hn::Or(code, power_at(place)), offsets_[place]));
    }
  }

 private:
  static constexpr std::size_t kPlaces = kCodesInWord / 2;
  static constexpr std::uintptr_t kBytesAhead = 2048;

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

template <std::size_t Bits>
void dot(const BlocksJob& job) {
  BlockReader<Bits> reader(job);
  const float* input = job.input;
  Floats total = load(job.output);
  for (std::size_t block = 0; block < job.blocks; ++block) {
    const Floats scales = reader.start_block();
    Floats sums[4] = {splat(0), splat(0), splat(0), splat(0)};  // One would wait for itself.
    for (std::size_t word = 0; word < job.words; ++word, input += reader.kCodesInWord) {
      reader.read_word([&](std::size_t n, Floats steps) PINNACE_INLINE_LAMBDA {
        sums[n % 4] = hn::MulAdd(splat(input[n]), steps, sums[n % 4]);
      });
    }
    const Floats sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
    total = hn::MulAdd(sum, scales, total);
  }
  store(total, job.output);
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

void dot_blocks(const BlocksJob& job) { job.bits == 4 ? dot<4>(job) : dot<8>(job); }
void expand_blocks(const BlocksJob& job) { job.bits == 4 ? expand<4>(job) : expand<8>(job); }

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
