#include "backends/cpu/kernels/codec.hpp"
#include "backends/cpu/kernels/math.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

using ByteTag = hn::ScalableTag<std::uint8_t>;
using ByteVector = hn::Vec<ByteTag>;

template <class T>
void dequantize(const ConvertJob& job) {
  const Reader<T> read(job.decoding.zero_point);
  const Floats scale = splat(job.decoding.scale);
  const auto* input = static_cast<const T*>(job.input);
  auto* output = static_cast<float*>(job.output);
  for_each_vector(job.count, [&](std::size_t i, auto lanes) PINNACE_INLINE_LAMBDA {
    store(hn::Mul(read(input + i, lanes), scale), output + i, lanes);
  });
}

/// Maps whole vectors of bytes, and returns how many bytes that covered.
template <class Function>
HWY_INLINE std::size_t map_bytes(const std::uint8_t* input, std::size_t count, std::uint8_t* output,
                                 const Function& function) {
  constexpr std::size_t kStep = hn::MaxLanes(ByteTag{});
  std::size_t i = 0;
  for (; i + kStep <= count; i += kStep) {
    hn::StoreU(function(hn::LoadU(ByteTag{}, input + i)), ByteTag{}, output + i);
  }
  return i;
}

#if PINNACE_SIMD_NEON && HWY_ARCH_ARM_A64

/// Four lookups of 64 entries, each of which leaves the lanes that are out of its range.
std::size_t look_up_vectors(const LookupJob& job) {
  const uint8x16x4_t quarters[] = {vld1q_u8_x4(job.table), vld1q_u8_x4(job.table + 64),
                                   vld1q_u8_x4(job.table + 128), vld1q_u8_x4(job.table + 192)};
  return map_bytes(job.input, job.count, job.output, [&](ByteVector bytes) PINNACE_INLINE_LAMBDA {
    uint8x16_t index = bytes.raw;
    uint8x16_t found = vdupq_n_u8(0);
    PINNACE_UNROLL
    for (const uint8x16x4_t& quarter : quarters) {
      found = vqtbx4q_u8(found, quarter, index);
      index = vsubq_u8(index, vdupq_n_u8(64));
    }
    return ByteVector{found};
  });
}

#elif PINNACE_SIMD_X86 && PINNACE_SIMD_BYTES == 64

/// Sees the table as 128 pairs, which two permutations of 16-bit lanes cover.
std::size_t look_up_vectors(const LookupJob& job) {
  __m512i quarters[4];
  std::memcpy(quarters, job.table, sizeof quarters);
  // For the index in the low byte of each lane, gives a lane whose low byte is its entry.
  const auto entries = [&](__m512i index) PINNACE_INLINE_LAMBDA {
    const auto has_bit = [&](std::int16_t bit) PINNACE_INLINE_LAMBDA {
      return _mm512_test_epi16_mask(index, _mm512_set1_epi16(bit));
    };
    const __m512i pair = _mm512_srli_epi16(index, 1);
    const __m512i found = _mm512_mask_blend_epi16(
        has_bit(0x80), _mm512_permutex2var_epi16(quarters[0], pair, quarters[1]),
        _mm512_permutex2var_epi16(quarters[2], pair, quarters[3]));
    return _mm512_mask_srli_epi16(found, has_bit(1), found, 8);
  };
  return map_bytes(job.input, job.count, job.output, [&](ByteVector bytes) PINNACE_INLINE_LAMBDA {
    const __m512i odd = _mm512_slli_epi16(entries(_mm512_srli_epi16(bytes.raw, 8)), 8);
    return ByteVector{_mm512_mask_blend_epi8(0xAAAA'AAAA'AAAA'AAAA, entries(bytes.raw), odd)};
  });
}

#elif PINNACE_SIMD_X86 && PINNACE_SIMD_BYTES == 32

/// Picks among 2^Bit entries from `first`, or from 128 further on where an index has its top bit.
/// A shuffle reads the low four bits, and gives zero if the top one is set.
template <int Bit>
HWY_INLINE __m256i entries_from(const std::uint8_t* first, __m256i index) {
  if constexpr (Bit == 4) {
    const __m256i flipped = _mm256_xor_si256(index, _mm256_set1_epi8(-128));
    return _mm256_or_si256(
        _mm256_shuffle_epi8(hn::LoadDup128(ByteTag{}, first).raw, index),
        _mm256_shuffle_epi8(hn::LoadDup128(ByteTag{}, first + 128).raw, flipped));
  } else {
    return _mm256_blendv_epi8(entries_from<Bit - 1>(first, index),
                              entries_from<Bit - 1>(first + (1 << (Bit - 1)), index),
                              _mm256_slli_epi16(index, 8 - Bit));
  }
}

std::size_t look_up_vectors(const LookupJob& job) {
  const std::uint8_t* table = job.table;
  return map_bytes(job.input, job.count, job.output, [&](ByteVector index) PINNACE_INLINE_LAMBDA {
    return ByteVector{entries_from<7>(table, index.raw)};
  });
}

#else

/// Narrow shuffles are no faster than loading each entry.
std::size_t look_up_vectors(const LookupJob& /*job*/) { return 0; }

#endif

}  // namespace

void quantize(const ConvertJob& job) {
  const Writer<std::int8_t> write(job.encoding);
  const Floats scale = splat(job.decoding.scale);
  const auto* input = static_cast<const float*>(job.input);
  auto* output = static_cast<std::int8_t*>(job.output);
  for_each_vector(job.count, [&](std::size_t i, auto lanes) PINNACE_INLINE_LAMBDA {
    // As formats define it: a division, rounded before the zero point is added.
    write(math::round(zero_if_nan(quotient_of(load(input + i, lanes), scale))), output + i, lanes);
  });
}

void dequantize_i8(const ConvertJob& job) { dequantize<std::int8_t>(job); }
void dequantize_u8(const ConvertJob& job) { dequantize<std::uint8_t>(job); }

void flip_sign(const ConvertJob& job) {
  const auto* input = static_cast<const std::uint8_t*>(job.input);
  auto* output = static_cast<std::uint8_t*>(job.output);
  const auto flip = [](ByteVector bytes) { return hn::Xor(bytes, hn::Set(ByteTag{}, 0x80)); };
  for (std::size_t i = map_bytes(input, job.count, output, flip); i < job.count; ++i) {
    output[i] = input[i] ^ 0x80;
  }
}

void lookup(const LookupJob& job) {
  const auto [input, table, count, output] = job;
  for (std::size_t i = look_up_vectors(job); i < count; ++i) output[i] = table[input[i]];
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
