#pragma once

// No bound holds through a whole model. So these checks find only what rounding cannot explain by a
// wide margin, and leave out the outputs that follow a node which can jump.

#include <optional>

#include "comparison.hpp"

namespace pinnace::cli::compare {

/// Checks `got`, the outputs of an ordinary run. `unfused` are those of a run that fused nothing,
/// whose error is the measure.
std::optional<Fault> find_fault_of_whole_model(const Comparison& comparison, bool reduced_precision,
                                               const std::vector<Tensor>& got,
                                               const std::vector<Tensor>& unfused,
                                               const std::vector<Tensor>& expected);

/// Runs the model on "reference" as it was imported, and checks `optimized` against that.
std::optional<Fault> find_fault_of_passes(const Comparison& comparison, const Workload& workload,
                                          const Recording& optimized);

}  // namespace pinnace::cli::compare
