#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>

namespace pinnace::cli {

/// The multiply-adds a second of one core, in a loop that touches no memory.
struct Peak {
  std::string_view instructions;
  double gmacs_per_second = 0;
};

/// Of the best instruction set that the processor has and PINNACE_ISA allows. There are no loops
/// for processors other than x86-64 and 64-bit Arm.
struct Peaks {
  std::string_view isa;
  std::optional<Peak> fp32;
  std::optional<Peak> int8;  ///< By the fastest way whose sums cannot saturate.
};

/// Spends `time` on each.
Peaks measure_peaks(std::chrono::milliseconds time);

/// The billions of bytes a second that one core reads and writes while it copies one half of a
/// block of this size to the other.
double measure_copying(std::size_t bytes, std::chrono::milliseconds time);

}  // namespace pinnace::cli
