#pragma once

// A few nodes of a program, as a model of their own.

#include <optional>
#include <span>
#include <vector>

#include "recording.hpp"

namespace pinnace::cli::compare {

/// Nodes of one graph and one backend, in their order. Only the last one's results leave it.
using Piece = std::span<const NodePlacement* const>;

/// A model, with inputs and the reference's outputs for them.
struct Case {
  Model model;
  std::vector<Tensor> inputs;
  std::vector<Tensor> expected;
};

/// Constants stay constant and unknown dimensions unknown, so a backend sees what it saw before.
Case cut_out(Piece piece, const Visit& visit);

/// A node with the elements of its tensors.
struct Call {
  NodePlacement node;
  std::vector<std::optional<Tensor>> inputs;
  std::vector<Tensor> outputs;

  Call(const NodePlacement& placed, const Visit& visit);

  /// What "reference" makes of `node` and `inputs` as they are now.
  std::vector<Tensor> evaluate() const;
};

}  // namespace pinnace::cli::compare
