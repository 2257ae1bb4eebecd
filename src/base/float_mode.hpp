#pragma once

#include <cstdint>

namespace pinnace {

/// A thread's floating-point control bits: how it rounds, and what it does with subnormals.
enum class FloatMode : std::uint64_t {};

FloatMode current_float_mode();

/// IEEE 754's default: rounds to nearest, keeps subnormals, and traps on nothing.
FloatMode standard_float_mode();

/// Rounds to nearest, and flushes subnormals to zero: they take a slow path on many processors.
FloatMode kernel_float_mode();

/// Puts this thread in a mode until the end of the scope.
class FloatModeScope {
 public:
  explicit FloatModeScope(FloatMode mode);
  FloatModeScope(const FloatModeScope&) = delete;
  FloatModeScope& operator=(const FloatModeScope&) = delete;
  ~FloatModeScope();

 private:
  FloatMode saved_;
};

}  // namespace pinnace
