#pragma once

#include <string_view>

#include "pinnace/program.hpp"

namespace pinnace::cli {

inline constexpr std::string_view kDetectionOperator = "DetectionPostProcess";

/// Prints the program's notices. Warns too if nodes that matter to speed run on "reference"
/// although nobody asked for that.
void warn_of_fallback(const Program& program, const CompileOptions& options);

}  // namespace pinnace::cli
