#pragma once

// How far errors in a node's inputs move its results, found by trying such errors on "reference".

#include <span>
#include <vector>

#include "rounding.hpp"

namespace pinnace::cli::compare {

/// `of_inputs` has bounds for each input, which are empty for one that is exact. What they may do
/// to each output is added to `of_outputs`.
void add_effect_of_errors(const Call& call, std::span<const Bounds> of_inputs,
                          std::span<Bounds> of_outputs);

}  // namespace pinnace::cli::compare
