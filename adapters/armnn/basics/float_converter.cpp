#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "armnnUtils/FloatingPointConverter.hpp"

namespace armnnUtils {
namespace {

// A float16 is a sign, 5 bits of exponent, and 10 of fraction. Its least normal number is 2^-14.
constexpr int kHalfSign = 0x8000, kHalfInfinity = 0x7c00, kHalfNan = 0x7e00;
constexpr int kFractionBits = 10, kLeastExponent = -14;

std::uint16_t to_half(float value) {
  const float size = std::fabs(value);
  int bits = std::isnan(value) ? kHalfNan : kHalfInfinity;
  if (size < 0x1p16F) {
    const int exponent = std::max(std::ilogb(size), kLeastExponent);
    // The leading 1, and any carry from rounding, add to the exponent.
    bits = ((exponent - kLeastExponent) << kFractionBits) +
           static_cast<int>(std::lrint(std::ldexp(size, kFractionBits - exponent)));
  }
  return static_cast<std::uint16_t>(std::signbit(value) ? bits | kHalfSign : bits);
}

float from_half(std::uint16_t half) {
  const int bits = half & ~kHalfSign, raised = std::max((bits >> kFractionBits) - 1, 0);
  float size = std::ldexp(static_cast<float>(bits - (raised << kFractionBits)),
                          raised + kLeastExponent - kFractionBits);
  if (bits >= kHalfInfinity) size = bits == kHalfInfinity ? INFINITY : NAN;
  return half & kHalfSign ? -size : size;
}

std::uint16_t to_brain(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return static_cast<std::uint16_t>(std::isnan(value) ? 0x7fc0
                                                      : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

float from_brain(std::uint16_t brain) { return std::bit_cast<float>(std::uint32_t{brain} << 16); }

}  // namespace

void FloatingPointConverter::ConvertFloat32To16(const float* from, std::size_t count, void* to) {
  std::transform(from, from + count, static_cast<std::uint16_t*>(to), to_half);
}

void FloatingPointConverter::ConvertFloat16To32(const void* from, std::size_t count, float* to) {
  const auto* first = static_cast<const std::uint16_t*>(from);
  std::transform(first, first + count, to, from_half);
}

void FloatingPointConverter::ConvertFloat32ToBFloat16(const float* from, std::size_t count,
                                                      void* to) {
  std::transform(from, from + count, static_cast<std::uint16_t*>(to), to_brain);
}

void FloatingPointConverter::ConvertBFloat16ToFloat32(const void* from, std::size_t count,
                                                      float* to) {
  const auto* first = static_cast<const std::uint16_t*>(from);
  std::transform(first, first + count, to, from_brain);
}

}  // namespace armnnUtils
