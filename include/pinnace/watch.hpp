#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "pinnace/tensor.hpp"
#include "pinnace/types.hpp"

namespace pinnace {

/// A tensor that a run has reached. Later releases may add members at the end.
struct WatchedTensor {
  std::string name;       ///< As Program::placement and Program::graphs give it.
  TensorType type;        ///< Every dimension is known.
  std::size_t graph = 0;  ///< Its graph's position in Program::graphs.

  /// The position in Program::placement of the node that made it. An input of its graph has none.
  std::optional<std::size_t> node;
  std::string node_name;  ///< The layers of the model that this node came from.
  std::size_t index = 0;  ///< Which of the node's outputs it is, or which of the graph's inputs.
};

/// Sees a tensor each time that it is made: after what it was made from, on the thread that runs
/// the model. The elements are aligned, and last only for the call. Runners that share a Program
/// may call it at the same time. What it throws becomes an Error that names the tensor.
using Watcher = std::function<void(const WatchedTensor& tensor, const TensorView& elements)>;

}  // namespace pinnace
