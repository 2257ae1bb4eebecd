#pragma once

// How far a node's own roundings may take its results from the reference's. These are the bounds
// of the conformance suite, for terms of the sizes that they really have. docs/debugging.md gives
// the reasons.

#include <vector>

#include "numbers.hpp"
#include "piece.hpp"

namespace pinnace::cli::compare {

/// The largest error of each number of a tensor, in stored units. An infinite one allows anything.
using Bounds = Numbers;

/// The relative error of a few roundings of a float of this type.
double rounding_unit(DataType dtype, bool reduced_precision);

/// How many terms make one result of a node that `is_sum`.
double terms_of_sum(const Call& call);

/// For each output.
std::vector<Bounds> rounding_bounds(const Call& call, bool reduced_precision);

}  // namespace pinnace::cli::compare
