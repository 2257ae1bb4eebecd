#pragma once

#include <vector>

#include "backends/cpu/kernels/kernels.hpp"

namespace pinnace::cpu {

/// The kernels of each instruction set that this processor has, the best last.
std::vector<const Kernels*> available_kernels();

/// The best available, but no better than the set that the variable PINNACE_ISA names.
/// Fails with `invalid_argument` if that is no set of this build.
const Kernels& choose_kernels();

}  // namespace pinnace::cpu
