#pragma once

// Arithmetic on sizes that come from a model, and so may be anything.

#include <cstddef>
#include <cstdint>

#include "pinnace/types.hpp"

namespace pinnace {

/// The largest tensor. Sums and small multiples of sizes below it cannot overflow.
inline constexpr std::int64_t kMaxTensorBytes = std::int64_t{1} << (sizeof(void*) == 8 ? 34 : 29);

/// These fail with `limit_exceeded` on overflow.
std::int64_t checked_add(std::int64_t a, std::int64_t b);
std::int64_t checked_multiply(std::int64_t a, std::int64_t b);

/// The bytes in a tensor. Fails unless the shape is known and the size within kMaxTensorBytes.
std::size_t byte_size(DataType dtype, const Shape& shape);
inline std::size_t byte_size(const TensorType& type) { return byte_size(type.dtype, type.shape); }

/// The product of the dimensions [first, last) of a known shape.
std::int64_t extent(const Shape& shape, std::size_t first, std::size_t last);

/// The elements from one index to the next along each axis of a dense tensor of a known shape.
Shape dense_strides(const Shape& shape);

/// For `a` >= 0 and `b` > 0.
template <class T>
constexpr T divide_up(T a, T b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

template <class T>
constexpr T round_up(T a, T multiple) {
  return divide_up(a, multiple) * multiple;
}

/// Where share `index` begins when `total` things are dealt evenly into `shares`.
constexpr std::size_t share_start(std::size_t total, std::size_t index, std::size_t shares) {
  return static_cast<std::size_t>(std::uint64_t{total} * index / shares);
}

}  // namespace pinnace
