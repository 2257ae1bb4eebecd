#pragma once

#include <optional>
#include <vector>

#include "backends/cpu/lowering/lowering.hpp"

namespace pinnace::cpu {

/// The steps of a MatMul or a FullyConnected whose weights can stay in blocks of a few bits.
std::optional<std::vector<Step>> lower_block_product(const Lowering& lowering);

}  // namespace pinnace::cpu
