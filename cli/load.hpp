#pragma once

#include "arguments.hpp"
#include "fallback.hpp"
#include "pinnace/program.hpp"

namespace pinnace::cli {

/// `file`, or the signature of it that the arguments name, for the shapes that they give.
Model choose_model(const Model& file, const Arguments& arguments);

/// Compiles that model.
Program compile_model(const Model& file, const Arguments& arguments);

}  // namespace pinnace::cli
