#pragma once

// The multiply-add at the heart of the matrix product, for each type and instruction set. Each has:
//
//   Element       what inputs and packed weights are stored as
//   kGroup        how many neighbours along the depth one lane of sums takes at once
//   kOffset       for int8, what staging adds to each input
//   weights(p)    a vector of kLanes groups, one for each column
//   broadcast(p)  one group of inputs
//   multiply_add  sums + inputs * weights, lane by lane, with the products of a group added up
//
// A tile's loop takes kBundle groups at a time. NEON multiplies by one lane of a register at no
// cost, so there bundle(p) loads them at once, and multiply_add_lane picks among them.

#include <type_traits>

#include "backends/cpu/kernels/simd.hpp"

#if defined(__AVX512VNNI__) || defined(__AVXVNNI__) || defined(PINNACE_SIMULATES_VNNI)
#define PINNACE_SIMD_VNNI PINNACE_SIMD_X86
#else
#define PINNACE_SIMD_VNNI 0
#endif

#if PINNACE_SIMD_VNNI || (PINNACE_SIMD_NEON && defined(__ARM_FEATURE_DOTPROD))
#define PINNACE_MULTIPLIES_BYTES 1
#else
#define PINNACE_MULTIPLIES_BYTES 0
#endif

namespace pinnace::cpu::PINNACE_ISA_NAME {

/// Inputs need not be aligned for a group.
template <class T>
HWY_INLINE std::int32_t four_bytes_at(const T* from) {
  std::int32_t bytes = 0;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

#if PINNACE_SIMD_NEON

// With intrinsics, GCC 12 moves the loads next to their uses, and copies and spills the sums. The
// multiplications of the main loops are therefore volatile, which keeps everything in our order.

struct FloatProduct {
  using Element = float;
  using Sum = float;
  static constexpr std::size_t kGroup = 1;

  static HWY_INLINE float32x4_t weights(const float* from) { return vld1q_f32(from); }
  static HWY_INLINE float32x4_t broadcast(const float* from) { return vld1q_dup_f32(from); }

  static HWY_INLINE Floats multiply_add(Floats sums, float32x4_t inputs, float32x4_t weights) {
    return Floats{vfmaq_f32(sums.raw, weights, inputs)};
  }

#if PINNACE_SIMD_ARMV7
  // Its fused multiply-add takes no lane, so the inputs stay in memory until their turn.
  static HWY_INLINE const float* bundle(const float* from) { return from; }
  template <int Lane>
  static HWY_INLINE Floats multiply_add_lane(Floats sums, const float* inputs,
                                             float32x4_t weights) {
    asm volatile("vfma.f32 %q0, %q1, %q2"
                 : "+w"(sums.raw)
                 : "w"(weights), "w"(broadcast(inputs + Lane)));
    return sums;
  }
#else
  static HWY_INLINE float32x4_t bundle(const float* from) { return vld1q_f32(from); }
  template <int Lane>
  static HWY_INLINE Floats multiply_add_lane(Floats sums, float32x4_t inputs, float32x4_t weights) {
    asm volatile("fmla %0.4s, %1.4s, %2.s[%3]"
                 : "+w"(sums.raw)
                 : "w"(weights), "w"(inputs), "i"(Lane));
    return sums;
  }
#endif
};

#if defined(__ARM_FEATURE_DOTPROD)

struct Int8Product {
  using Element = std::int8_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 4;
  static constexpr int kOffset = 0;

  static HWY_INLINE int8x16_t weights(const Element* from) { return vld1q_s8(from); }
  static HWY_INLINE int8x16_t bundle(const Element* from) { return vld1q_s8(from); }
  static HWY_INLINE int8x16_t broadcast(const Element* from) {
    return vreinterpretq_s8_s32(vdupq_n_s32(four_bytes_at(from)));
  }

  static HWY_INLINE Int32s multiply_add(Int32s sums, int8x16_t inputs, int8x16_t weights) {
    asm volatile("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums.raw) : "w"(weights), "w"(inputs));
    return sums;
  }
  template <int Lane>
  static HWY_INLINE Int32s multiply_add_lane(Int32s sums, int8x16_t inputs, int8x16_t weights) {
    asm volatile("sdot %0.4s, %1.16b, %2.4b[%3]"
                 : "+w"(sums.raw)
                 : "w"(weights), "w"(inputs), "i"(Lane));
    return sums;
  }
};

#else

struct Int8Product {
  using Element = std::int16_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 1;
  static constexpr int kOffset = 0;

  static HWY_INLINE int16x4_t weights(const Element* from) { return vld1_s16(from); }
  static HWY_INLINE int16x4_t bundle(const Element* from) { return vld1_s16(from); }
  static HWY_INLINE int16x4_t broadcast(const Element* from) { return vld1_dup_s16(from); }

  static HWY_INLINE Int32s multiply_add(Int32s sums, int16x4_t inputs, int16x4_t weights) {
    return Int32s{vmlal_s16(sums.raw, weights, inputs)};
  }
  template <int Lane>
  static HWY_INLINE Int32s multiply_add_lane(Int32s sums, int16x4_t inputs, int16x4_t weights) {
#if HWY_ARCH_ARM_A64
    asm volatile("smlal %0.4s, %1.4h, %2.h[%3]"
                 : "+w"(sums.raw)
                 : "w"(weights), "x"(inputs), "i"(Lane));
#else
    asm volatile("vmlal.s16 %q0, %P1, %P2[%c3]"
                 : "+w"(sums.raw)
                 : "w"(weights), "x"(inputs), "i"(Lane));
#endif
    return sums;
  }
};

#endif

/// For a lane that is known once the loops are unrolled.
template <class Product, class Sums, class Bundle, class Weights>
HWY_INLINE Sums multiply_add_lane(Sums sums, Bundle inputs, std::size_t lane, Weights weights) {
  switch (lane) {
    case 0: return Product::template multiply_add_lane<0>(sums, inputs, weights);
    case 1: return Product::template multiply_add_lane<1>(sums, inputs, weights);
    case 2: return Product::template multiply_add_lane<2>(sums, inputs, weights);
    default: return Product::template multiply_add_lane<3>(sums, inputs, weights);
  }
}

#else

struct FloatProduct {
  using Element = float;
  using Sum = float;
  static constexpr std::size_t kGroup = 1;

  static HWY_INLINE Floats weights(const float* from) { return load(from); }
  static HWY_INLINE Floats broadcast(const float* from) { return splat(*from); }
  static HWY_INLINE Floats multiply_add(Floats sums, Floats inputs, Floats weights) {
#if PINNACE_SIMD_BYTES == 32
    // With the intrinsic, GCC 12 reorders a bundle, and spills.
    asm volatile("vfmadd231ps %2, %1, %0" : "+x"(sums.raw) : "x"(inputs.raw), "x"(weights.raw));
    return sums;
#else
    return hn::MulAdd(inputs, weights, sums);
#endif
  }
};

#if PINNACE_SIMD_X86

/// Pairs of int16. Sums wrap around.
struct PairProduct {
  using Element = std::int16_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 2;
  static constexpr int kOffset = 0;

  static HWY_INLINE Int32s weights(const Element* from) {
    return hn::BitCast(TagOf<Sum>{}, hn::LoadU(hn::ScalableTag<Element>{}, from));
  }
  static HWY_INLINE Int32s broadcast(const Element* from) {
    return hn::Set(TagOf<Sum>{}, four_bytes_at(from));
  }
  static HWY_INLINE Int32s multiply_add(Int32s sums, Int32s inputs, Int32s weights) {
    // With the intrinsic, GCC 12 copies each sum to another register and back in every step.
#if defined(__AVX512VNNI__)
    asm("vpdpwssd %2, %1, %0" : "+v"(sums.raw) : "v"(inputs.raw), "v"(weights.raw));
    return sums;
#elif defined(__AVXVNNI__)
    asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums.raw) : "x"(inputs.raw), "x"(weights.raw));
    return sums;
#else
    return hn::Add(sums, Int32s{PINNACE_X86(madd_epi16)(inputs.raw, weights.raw)});
#endif
  }
};

#if PINNACE_SIMD_VNNI

/// VNNI multiplies fours of bytes, but those of one side must be unsigned.
struct Int8Product {
  using Element = std::int8_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 4;
  static constexpr int kOffset = 128;

  static HWY_INLINE Int32s weights(const Element* from) {
    return hn::BitCast(TagOf<Sum>{}, hn::LoadU(hn::ScalableTag<Element>{}, from));
  }
  static HWY_INLINE Int32s broadcast(const Element* from) {
    return hn::Set(TagOf<Sum>{}, four_bytes_at(from));
  }
  static HWY_INLINE Int32s multiply_add(Int32s sums, Int32s inputs, Int32s weights) {
#if defined(__AVX512VNNI__)
    asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(inputs.raw), "v"(weights.raw));
    return sums;
#elif defined(__AVXVNNI__)
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(inputs.raw), "x"(weights.raw));
    return sums;
#else
    return Int32s{PINNACE_X86(dpbusd_epi32)(sums.raw, inputs.raw, weights.raw)};
#endif
  }
};

#else

/// The older instruction for bytes is faster, but saturates.
using Int8Product = PairProduct;

#endif

#else

struct Int8Product {
  using Element = std::int16_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 1;
  static constexpr int kOffset = 0;

  static HWY_INLINE Int32s weights(const Element* from) { return broadcast(from); }
  static HWY_INLINE Int32s broadcast(const Element* from) { return hn::Set(TagOf<Sum>{}, *from); }
  static HWY_INLINE Int32s multiply_add(Int32s sums, Int32s inputs, Int32s weights) {
    return hn::Add(sums, hn::Mul(inputs, weights));
  }
};

#endif
#endif

// A step of AVX2 is so short that the loop's own instructions count. For integers it is twice as
// long.
template <class Product>
inline constexpr std::size_t kBundle =
    PINNACE_SIMD_NEON || (PINNACE_SIMD_BYTES == 32 && std::is_same_v<Product, FloatProduct>) ? 4
                                                                                             : 1;

// The int8 product of the matrix kernels.
#if defined(__ARM_FEATURE_MATMUL_INT8)
/// smmla does not go lane by lane, so it has steps of its own in tile_steps.hpp.
struct PanelProduct {
  using Element = std::int8_t;
  using Sum = std::int32_t;
  static constexpr std::size_t kGroup = 8;
};
#else
using PanelProduct = Int8Product;
#endif

using ElementTag = hn::ScalableTag<Int8Product::Element>;

/// An int8 input as Int8Product reads it.
HWY_INLINE Int8Product::Element staged(std::int8_t input) {
  return static_cast<Int8Product::Element>(input + Int8Product::kOffset);
}

/// The same for a vector of Elements.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_staged(Tag tag, const std::int8_t* inputs) {
  const auto bytes = hn::LoadU(hn::Rebind<std::int8_t, Tag>{}, inputs);
  if constexpr (sizeof(hn::TFromD<Tag>) == 1) {
    return hn::Xor(bytes, hn::Set(tag, staged(0)));
  } else {
    return hn::PromoteTo(tag, bytes);
  }
}

/// An Int8Product of int16 whose weights are stored as bytes, and widened as they are loaded.
struct NarrowProduct : Int8Product {
#if !PINNACE_MULTIPLIES_BYTES
  static HWY_INLINE auto weights(const std::int8_t* from) {
#if PINNACE_SIMD_NEON
    return vget_low_s16(vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(four_bytes_at(from)))));
#elif PINNACE_SIMD_X86
    return hn::BitCast(TagOf<Sum>{}, load_staged(ElementTag{}, from));
#else
    return hn::Set(TagOf<Sum>{}, *from);
#endif
  }
#endif
};

template <class Product>
using WeightOf = std::conditional_t<std::is_same_v<Product, NarrowProduct>, std::int8_t,
                                    typename Product::Element>;

/// Covers `count` elements with `vector(tag, first)`, of the widest that fit. The last may overlap
/// the one before. If none fits, it calls `single(index)`.
template <class Tag = ElementTag, class Vector, class Single>
HWY_INLINE void stage_elements(std::size_t count, const Vector& vector, const Single& single) {
  constexpr std::size_t kStep = hn::MaxLanes(Tag{});
  if (count >= kStep) {
    for (std::size_t i = 0; i + kStep < count; i += kStep) vector(Tag{}, i);
    vector(Tag{}, count - kStep);
  } else if constexpr (kStep > 8) {
    stage_elements<hn::Half<Tag>>(count, vector, single);
  } else {
    for (std::size_t i = 0; i < count; ++i) single(i);
  }
}

/// The rows of a tile for each width in vectors, from 1: as many as the registers hold beside the
/// weights and inputs of one step.
#if PINNACE_SIMD_NEON && HWY_ARCH_ARM_A64
inline constexpr std::size_t kTileRows[] = {8, 8, 6, 6};
#elif PINNACE_SIMD_X86 && PINNACE_SIMD_BYTES == 64
inline constexpr std::size_t kTileRows[] = {8, 8, 8, 6};
#elif PINNACE_SIMD_X86
inline constexpr std::size_t kTileRows[] = {8, 6};
#else
inline constexpr std::size_t kTileRows[] = {4, 4};
#endif

inline constexpr std::size_t kPanelVectors = sizeof kTileRows / sizeof kTileRows[0];

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
