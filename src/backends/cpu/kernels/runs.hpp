#pragma once

#include <cstddef>

namespace pinnace::cpu {

/// A float product sums in runs, each from zero. A run takes as many whole segments as have up to
/// this many terms, or this many terms of one longer segment.
inline constexpr std::size_t kRunTerms = 256;

}  // namespace pinnace::cpu
