#pragma once

// The steps that a tile takes along the depth. Each kind has:
//
//   kBundleDepth   how far a turn of the main loop goes
//   add_bundle(k)  adds the products of that many inputs, from the k-th of each row
//   add_group(k)   the same for one group, for what is left
//   finish()       leaves the sums with a row in each vector, as they came

#include <cstddef>

#include "backends/cpu/kernels/products.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {

template <class Product, std::size_t Rows, std::size_t Vectors>
class Steps {
 public:
  using Element = typename Product::Element;
  using Sums = hn::Vec<TagOf<typename Product::Sum>>[Vectors][Rows];
  static constexpr std::size_t kBundleDepth = kBundle<Product> * Product::kGroup;

  HWY_INLINE Steps(const Element* const* inputs, const WeightOf<Product>* weights, Sums& sums)
      : inputs_(inputs), weights_(weights), sums_(sums) {}

  HWY_INLINE void add_group(std::size_t k) {
    decltype(Product::weights(nullptr)) weights[Vectors];
    PINNACE_UNROLL
    for (auto& vector : weights) vector = next_weights();
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      const auto input = Product::broadcast(inputs_[i] + k);
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) {
        sums_[j][i] = Product::multiply_add(sums_[j][i], input, weights[j]);
      }
    }
  }

  HWY_INLINE void add_bundle(std::size_t k) {
#if PINNACE_SIMD_NEON
    decltype(Product::bundle(nullptr)) bundles[Rows];
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) bundles[i] = Product::bundle(inputs_[i] + k);
    const auto next = [&](std::size_t /*n*/) PINNACE_INLINE_LAMBDA { return next_weights(); };
    for_each_loaded<kBundle<Product> * Vectors>(
        next, [&](std::size_t n, auto weights) PINNACE_INLINE_LAMBDA {
          PINNACE_UNROLL
          for (std::size_t i = 0; i < Rows; ++i) {
            auto& sum = sums_[n % Vectors][i];
            sum = multiply_add_lane<Product>(sum, bundles[i], n / Vectors, weights);
          }
        });
#else
    PINNACE_UNROLL
    for (std::size_t i = 0; i < kBundle<Product>; ++i) add_group(k + i * Product::kGroup);
#endif
  }

  HWY_INLINE void finish() {}

 private:
  HWY_INLINE auto next_weights() {
    const auto vector = Product::weights(weights_);
    weights_ += kLanes * Product::kGroup;
    return vector;
  }

  const Element* const* inputs_;
  const WeightOf<Product>* weights_;
  Sums& sums_;
};

#if defined(__ARM_FEATURE_MATMUL_INT8)

/// smmla multiplies two rows by two columns, so while it runs each vector holds a square of sums:
///
///     row 0  [ a b c d ]      [ a b e f ]
///     row 1  [ e f g h ]  ─►  [ c d g h ]
///
/// A last row that has no partner stands in for it, and those sums are dropped.
template <std::size_t Rows, std::size_t Vectors>
class Steps<PanelProduct, Rows, Vectors> {
 public:
  static constexpr std::size_t kBundleDepth = 2 * PanelProduct::kGroup;

  HWY_INLINE Steps(const std::int8_t* const* inputs, const std::int8_t* weights,
                   Int32s (&sums)[Vectors][Rows])
      : inputs_(inputs), weights_(weights), sums_(sums) {
    PINNACE_UNROLL
    for (std::size_t n = 0; n < Vectors * kPairs; ++n) {
      const std::size_t j = n / kPairs;
      const std::size_t pair = n % kPairs;
      squares_[2 * j][pair] = low_halves(sums[j][2 * pair], sums[j][partner_in(pair)]);
      squares_[2 * j + 1][pair] = high_halves(sums[j][2 * pair], sums[j][partner_in(pair)]);
    }
  }

  HWY_INLINE void add_group(std::size_t k) {
    Int32s groups[1][kPairs];
    PINNACE_UNROLL
    for (std::size_t pair = 0; pair < kPairs; ++pair) {
      groups[0][pair] = Int32s{vreinterpretq_s32_s8(
          vcombine_s8(vld1_s8(inputs_[2 * pair] + k), vld1_s8(inputs_[partner_in(pair)] + k)))};
    }
    multiply(groups);
  }

  HWY_INLINE void add_bundle(std::size_t k) {
    Int32s groups[2][kPairs];
    PINNACE_UNROLL
    for (std::size_t pair = 0; pair < kPairs; ++pair) {
      const Int32s first{vreinterpretq_s32_s8(vld1q_s8(inputs_[2 * pair] + k))};
      const Int32s second{vreinterpretq_s32_s8(vld1q_s8(inputs_[partner_in(pair)] + k))};
      groups[0][pair] = low_halves(first, second);
      groups[1][pair] = high_halves(first, second);
      asm volatile(""
                   : "+w"(groups[0][pair].raw), "+w"(groups[1][pair].raw));  // Or it loads twice.
    }
    multiply(groups);
  }

  HWY_INLINE void finish() {
    PINNACE_UNROLL
    for (std::size_t n = 0; n < Vectors * Rows; ++n) {
      const std::size_t j = n / Rows;
      const std::size_t i = n % Rows;
      const Int32s left = squares_[2 * j][i / 2];
      const Int32s right = squares_[2 * j + 1][i / 2];
      sums_[j][i] = i % 2 == 0 ? low_halves(left, right) : high_halves(left, right);
    }
  }

 private:
  static constexpr std::size_t kPairs = (Rows + 1) / 2;
  static constexpr std::size_t kAcross = 2 * Vectors;

  static constexpr std::size_t partner_in(std::size_t pair) {
    return HWY_MIN(2 * pair + 1, Rows - 1);
  }
  static HWY_INLINE Int32s low_halves(Int32s a, Int32s b) {
    return hn::ConcatLowerLower(TagOf<std::int32_t>{}, b, a);
  }
  static HWY_INLINE Int32s high_halves(Int32s a, Int32s b) {
    return hn::ConcatUpperUpper(TagOf<std::int32_t>{}, b, a);
  }

  template <std::size_t Groups>
  HWY_INLINE void multiply(const Int32s (&groups)[Groups][kPairs]) {
    const auto next = [&](std::size_t /*n*/) PINNACE_INLINE_LAMBDA {
      weights_ += sizeof(int8x16_t);
      return vld1q_s8(weights_ - sizeof(int8x16_t));
    };
    for_each_loaded<Groups * kAcross>(next, [&](std::size_t n, auto weights) PINNACE_INLINE_LAMBDA {
      PINNACE_UNROLL
      for (std::size_t pair = 0; pair < kPairs; ++pair) {
        asm volatile("smmla %0.4s, %1.16b, %2.16b"
                     : "+w"(squares_[n % kAcross][pair].raw)
                     : "w"(groups[n / kAcross][pair].raw), "w"(weights));
      }
    });
  }

  const std::int8_t* const* inputs_;
  const std::int8_t* weights_;
  Int32s (&sums_)[Vectors][Rows];
  Int32s squares_[kAcross][kPairs];
};

#endif

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
