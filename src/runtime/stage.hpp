#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "backend_api/backend.hpp"
#include "pinnace/program.hpp"
#include "runtime/grouping.hpp"

namespace pinnace {

class VariableTable;

/// What reports give as the backend of control flow, variables and shape arithmetic.
inline constexpr std::string_view kRuntimeName = "runtime";

/// What a graph is compiled for. All that it refers to outlives what is compiled.
struct Target {
  std::span<const std::shared_ptr<const Backend>> backends;  ///< In the order of preference.
  const VariableTable& variables;
};

/// A compiled group of nodes: a backend's partition, or one node that the runtime executes.
class Stage : public CompiledPartition {
 public:
  virtual std::string_view backend() const = 0;

  /// An entry for each of its nodes, and then those for their bodies.
  virtual std::vector<NodePlacement> placement() const = 0;
};

struct CompiledGroup {
  Group group;
  std::unique_ptr<const Stage> stage;
};

inline NodePlacement placed_in_runtime(const Node& node) {
  return {node.name(), std::string(node.op.name()), std::string(kRuntimeName)};
}

}  // namespace pinnace
