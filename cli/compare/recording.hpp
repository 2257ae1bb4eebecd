#pragma once

// Runs a model, and keeps the tensors inside it.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "pinnace/program.hpp"

namespace pinnace::cli::compare {

/// What a model is given: the same inputs for some runs in a row.
struct Workload {
  Model model;
  std::vector<Tensor> inputs;
  std::size_t runs = 1;

  /// Runs a program of the model from its initial state, and returns the last outputs.
  std::vector<Tensor> run(const Program& program) const;
};

/// The tensors of one pass through a graph, by name. It has no constants.
using Visit = std::map<std::string, Tensor>;

/// Of the floats that a node has made, in all visits.
struct Extremes {
  bool has_nan = false;
  double largest = 0;  ///< A magnitude, which may be infinite.
};

struct Recording {
  std::vector<std::vector<Visit>> visits;  ///< For each graph, its first and its last, if any.
  std::vector<Extremes> extremes;          ///< By node.
  std::vector<Tensor> outputs;
  std::uint64_t tensors_made = 0;

  /// Null if no run made it.
  const Tensor* latest(std::size_t graph, const std::string& name) const;
};

/// Every tensor is watched, so a backend fuses nothing. It fails once it has made `most_tensors`.
Recording record(const Workload& workload, CompileOptions options,
                 std::uint64_t most_tensors = UINT64_MAX);

/// For "reference" alone, which never reduces precision.
CompileOptions on_reference(bool optimize);

}  // namespace pinnace::cli::compare
