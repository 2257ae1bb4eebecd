#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "armnn/TypesUtils.hpp"

namespace armnnUtils {

// These leave a floating-point type as it is.

template <typename T>
T SelectiveQuantize(float value, float scale, std::int32_t offset) {
  using Integer = std::conditional_t<std::is_integral<T>::value, T, int>;
  if (std::is_integral<T>::value)
    return static_cast<T>(armnn::Quantize<Integer>(value, scale, offset));
  return static_cast<T>(value);
}

template <typename T>
float SelectiveDequantize(T value, float scale, std::int32_t offset) {
  return std::is_integral<T>::value ? armnn::Dequantize(value, scale, offset)
                                    : static_cast<float>(value);
}

template <typename T, typename Iterator, typename = decltype(*std::declval<Iterator>())>
std::vector<T> QuantizedVector(Iterator first, Iterator last, float scale, std::int32_t offset) {
  std::vector<T> result;
  while (first != last) result.push_back(SelectiveQuantize<T>(*first++, scale, offset));
  return result;
}

template <typename T>
std::vector<T> QuantizedVector(const std::vector<float>& values, float scale = 1,
                               std::int32_t offset = 0) {
  return QuantizedVector<T>(values.begin(), values.end(), scale, offset);
}

}  // namespace armnnUtils
