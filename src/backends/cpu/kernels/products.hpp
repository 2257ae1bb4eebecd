#pragma once

// The multiply-add at the heart of the matrix product, for each type and instruction set. Each has:
//
//   Element       what inputs and packed weights are stored as
//   kGroup        how many neighbours along the depth one lane of sums takes at once
//   weights(p)    a vector of kLanes groups, one for each column
//   broadcast(p)  one group of inputs
//   multiply_add  sums + inputs * weights, with the products of a group added up
//
// NEON multiplies by one lane of a register at no cost. There, bundle(p) loads kBundle groups of
// inputs at once, and multiply_add<Lane> picks among them.

#include "backends/cpu/kernels/simd.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {

/// Inputs need not be aligned for a group.
template <class T>
HWY_INLINE std::int32_t four_bytes_at(const T* from) {
  std::int32_t bytes = 0;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

#if PINNACE_SIMD_NEON

inline constexpr std::size_t kBundle = 4;

struct FloatProduct {
  using Element = float;
  using Sum = float;
  static constexpr std::size_t kGroup = 1;

  static HWY_INLINE float32x4_t weights(const float* from) { return vld1q_f32(from); }
  static HWY_INLINE float32x4_t bundle(const float* from) { return vld1q_f32(from); }
  static HWY_INLINE float32x4_t broadcast(const float* from) { return vld1q_dup_f32(from); }

  template <int Lane = 0>
  static HWY_INLINE Floats multiply_add(Floats sums, float32x4_t inputs, float32x4_t weights) {
    return Floats{vfmaq_laneq_f32(sums.raw, weights, inputs, Lane)};
  }
};

#if defined(__ARM_FEATURE_DOTPROD)

struct Int8Product {
  using Element = std::int8_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 4;

  static HWY_INLINE int8x16_t weights(const Element* from) { return vld1q_s8(from); }
  static HWY_INLINE int8x16_t bundle(const Element* from) { return vld1q_s8(from); }
  static HWY_INLINE int8x16_t broadcast(const Element* from) {
    return vreinterpretq_s8_s32(vdupq_n_s32(four_bytes_at(from)));
  }

  template <int Lane = 0>
  static HWY_INLINE Int32s multiply_add(Int32s sums, int8x16_t inputs, int8x16_t weights) {
    return Int32s{vdotq_laneq_s32(sums.raw, weights, inputs, Lane)};
  }

  /// A weight less its zero point may not fit a byte, so the tile subtracts zero point times this.
  static HWY_INLINE std::int32_t sum_of(const Element* inputs, std::size_t depth) {
    const int8x16_t ones = vdupq_n_s8(1);
    int32x4_t sums = vdupq_n_s32(0);
    std::size_t k = 0;
    for (; k + 16 <= depth; k += 16) sums = vdotq_s32(sums, bundle(inputs + k), ones);
    for (; k < depth; k += kGroup) {
      const int32x4_t group = vsetq_lane_s32(four_bytes_at(inputs + k), vdupq_n_s32(0), 0);
      sums = vdotq_s32(sums, vreinterpretq_s8_s32(group), ones);
    }
    return vaddvq_s32(sums);
  }
};

#else

struct Int8Product {
  using Element = std::int16_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 1;

  static HWY_INLINE int16x4_t weights(const Element* from) { return vld1_s16(from); }
  static HWY_INLINE int16x4_t bundle(const Element* from) { return vld1_s16(from); }
  static HWY_INLINE int16x4_t broadcast(const Element* from) { return vld1_dup_s16(from); }

  template <int Lane = 0>
  static HWY_INLINE Int32s multiply_add(Int32s sums, int16x4_t inputs, int16x4_t weights) {
    return Int32s{vmlal_lane_s16(sums.raw, weights, inputs, Lane)};
  }
};

#endif
#else

inline constexpr std::size_t kBundle = 1;

struct FloatProduct {
  using Element = float;
  using Sum = float;
  static constexpr std::size_t kGroup = 1;

  static HWY_INLINE Floats weights(const float* from) { return load(from); }
  static HWY_INLINE Floats broadcast(const float* from) { return splat(*from); }
  static HWY_INLINE Floats multiply_add(Floats sums, Floats inputs, Floats weights) {
    return hn::MulAdd(inputs, weights, sums);
  }
};

#if PINNACE_SIMD_X86

/// Multiplies 16-bit pairs. The instruction for bytes is faster, but saturates.
struct Int8Product {
  using Element = std::int16_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 2;

  static HWY_INLINE Int32s weights(const Element* from) {
    return hn::BitCast(TagOf<Sum>{}, hn::LoadU(hn::ScalableTag<Element>{}, from));
  }
  static HWY_INLINE Int32s broadcast(const Element* from) {
    return hn::Set(TagOf<Sum>{}, four_bytes_at(from));
  }
  static HWY_INLINE Int32s multiply_add(Int32s sums, Int32s inputs, Int32s weights) {
#if PINNACE_SIMD_BYTES == 64
    return hn::Add(sums, Int32s{_mm512_madd_epi16(inputs.raw, weights.raw)});
#elif PINNACE_SIMD_BYTES == 32
    return hn::Add(sums, Int32s{_mm256_madd_epi16(inputs.raw, weights.raw)});
#else
    return hn::Add(sums, Int32s{_mm_madd_epi16(inputs.raw, weights.raw)});
#endif
  }
};

#else

struct Int8Product {
  using Element = std::int16_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 1;

  static HWY_INLINE Int32s weights(const Element* from) { return broadcast(from); }
  static HWY_INLINE Int32s broadcast(const Element* from) { return hn::Set(TagOf<Sum>{}, *from); }
  static HWY_INLINE Int32s multiply_add(Int32s sums, Int32s inputs, Int32s weights) {
    return hn::Add(sums, hn::Mul(inputs, weights));
  }
};

#endif
#endif

/// The rows of a tile for each width in vectors, from 1: as many as the registers hold beside the
/// weights and inputs of one step.
#if PINNACE_SIMD_NEON
inline constexpr std::size_t kTileRows[] = {8, 8, 6, 5};
#elif PINNACE_SIMD_X86 && PINNACE_SIMD_BYTES == 64
inline constexpr std::size_t kTileRows[] = {8, 8, 8, 6};
#elif PINNACE_SIMD_X86
inline constexpr std::size_t kTileRows[] = {8, 6};
#else
inline constexpr std::size_t kTileRows[] = {4, 4};
#endif

inline constexpr std::size_t kPanelVectors = sizeof kTileRows / sizeof kTileRows[0];

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
