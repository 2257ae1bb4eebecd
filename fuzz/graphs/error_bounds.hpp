#pragma once

// How far any right way of computing a graph can be from "reference". Errors are carried through
// each node by its steepest slope. A bound is 0 for as long as nothing needs rounding, as with
// scales that are powers of two and floats of few digits.

#include <vector>

#include "recording.hpp"

namespace pinnace::fuzz {

/// For each output of `program`, which is not optimized, in real units. `tensors` are all those of
/// one run. A bound is infinite after NaN, near a pole, and where an error can make a result jump.
std::vector<double> error_bounds(const Program& program, const cli::compare::Visit& tensors,
                                 bool allows_winograd);

}  // namespace pinnace::fuzz
