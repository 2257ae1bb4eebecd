// NNAPI's timeouts.
#pragma once

#include <chrono>
#include <cstdint>

#include "failure.hpp"

namespace pinnace::nnapi {

using Clock = std::chrono::steady_clock;

inline constexpr Clock::time_point kNoDeadline = Clock::time_point::max();

/// A timeout of 0 is none, and so is one that the clock cannot reach.
inline Clock::time_point deadline_after(Clock::time_point start, std::uint64_t nanoseconds) {
  const std::chrono::nanoseconds room = kNoDeadline - start;
  if (nanoseconds == 0 || nanoseconds >= static_cast<std::uint64_t>(room.count()))
    return kNoDeadline;
  return start + std::chrono::nanoseconds(nanoseconds);
}

inline void check_deadline(Clock::time_point deadline) {
  if (Clock::now() >= deadline) fail(Result::missed_deadline_transient, "the time is up");
}

inline std::uint64_t nanoseconds_since(Clock::time_point start) {
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

}  // namespace pinnace::nnapi
