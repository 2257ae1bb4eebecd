#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.hpp"
#include "memory/layout.hpp"

namespace pinnace {

struct StepTensor {
  std::string name;
  std::size_t bytes = 0;

  /// In the terms of the plan that lists the step. One on a device lies `nowhere`, and the other
  /// fields then only tell it from others.
  Location location;
};

/// One unit of a plan's work, for reports: a node, or several that were fused.
struct StepInfo {
  /// Sets the layers and the operators from the nodes that it does, and the facts of their
  /// operands. `multiply_adds` must be set.
  void describe_nodes(const Graph& graph, std::span<const Node* const> nodes);

  /// Lists its tensors but for the constants. It is the step at `index` of those in `layout`.
  void describe_memory(const Graph& graph, const StepMemory& memory, const Layout& layout,
                       std::size_t index);

  /// The layers as one string.
  std::string name() const;

  std::vector<std::string> layers;
  std::string op;
  std::string kernel;
  std::int64_t multiply_adds = 0;
  std::string_view backend;  ///< The runtime fills this in.

  bool multiplies_bytes = false;  ///< Whether a factor of its products has 8 bits.
  std::size_t constant_bytes = 0;

  /// With neither, it is taken to use all the inputs and outputs of its plan.
  std::vector<StepTensor> reads;
  std::vector<StepTensor> writes;
  StepTensor scratch;
};

}  // namespace pinnace
