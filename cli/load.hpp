#pragma once

#include <string_view>

#include "arguments.hpp"
#include "pinnace/program.hpp"

namespace pinnace::cli {

inline constexpr std::string_view kDetectionOperator = "DetectionPostProcess";

/// Compiles `file`, or the signature of it that the arguments name.
Program compile_model(const Model& file, const Arguments& arguments);

/// Warns if nodes that matter to speed run on "reference" although nobody asked for that.
void warn_of_fallback(const Program& program, const CompileOptions& options);

}  // namespace pinnace::cli
