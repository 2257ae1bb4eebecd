#pragma once

#include <memory>

#include "pinnace/runner.hpp"
#include "runtime/graph_plan.hpp"

namespace pinnace {

class StepTimes;

/// What all the plans of one run share.
struct RunScope {
  std::byte* variables;
  WorkingMemory& memory;
  const RunOptions& options;
  StepTimes* times = nullptr;  ///< Null unless the steps are to be timed.

  /// The workspace is the arena of `memory`.
  void run(const std::shared_ptr<const GraphPlan>& plan, std::size_t threads,
           const Buffers& buffers) const;
};

}  // namespace pinnace
