#pragma once

#include <cstdint>

#include "armnnUtils/FloatingPointConverter.hpp"

namespace armnn {

/// An element of a Float16 tensor. Arithmetic on it is done in float.
class Half {
 public:
  Half() = default;
  Half(float value) { armnnUtils::FloatingPointConverter::ConvertFloat32To16(&value, 1, &bits_); }

  operator float() const {
    float value = 0;
    armnnUtils::FloatingPointConverter::ConvertFloat16To32(&bits_, 1, &value);
    return value;
  }

  Half& operator+=(float other) { return *this = *this + other; }
  Half& operator-=(float other) { return *this = *this - other; }
  Half& operator*=(float other) { return *this = *this * other; }
  Half& operator/=(float other) { return *this = *this / other; }

 private:
  std::uint16_t bits_ = 0;
};

}  // namespace armnn
