#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/graph.hpp"

namespace pinnace::passes {

/// Replaces nodes whose inputs are all constant, and queries of known shapes, with constants, and
/// infers the shapes that follow from them. A node is left for run time if it fails, if its result
/// is over 4 times the size of its inputs plus 64 KiB, or if it would take all that this folder has
/// done past Limits::folding_work, or all that it has added past a quarter of Limits::memory.
class ConstantFolder {
 public:
  /// An integer kernel may yet read quantized weights as they are.
  enum class Weights { kept, dequantized };

  /// By default, the constants of `graph` and its bodies set how much it may do.
  explicit ConstantFolder(const Graph& graph);

  /// Fails if the shapes show that the graph can never run.
  void fold(Graph& graph, Weights weights = Weights::dequantized);

 private:
  std::optional<std::vector<Bytes>> evaluate(const Graph& graph, const Node& node);

  /// Takes the node's work from what is left, unless that is past a limit.
  bool afford(const Operator& op, Operands inputs, std::span<const TensorType> outputs);

  // A model's sizes cannot overflow a double.
  double work_left_;
  double growth_left_;
};

}  // namespace pinnace::passes
