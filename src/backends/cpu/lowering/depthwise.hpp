#pragma once

#include <vector>

#include "backends/cpu/lowering/image.hpp"

namespace pinnace::cpu {

/// The most taps for which the int8 depthwise kernel's sums stay below 2^24, and so exact.
inline constexpr std::int64_t kMostExactTaps = (1 << 24) / (255 * 255);

/// The steps of a convolution with one input channel in each group.
std::vector<Step> lower_depthwise(const Lowering& lowering, ImageWindow image);

}  // namespace pinnace::cpu
