#pragma once

#include <memory>
#include <span>
#include <vector>

#include "pinnace/runner.hpp"
#include "runtime/graph_plan.hpp"
#include "runtime/step_log.hpp"

namespace pinnace {

/// The time of each step of the plans that a run has used, in the order of their first use.
class StepTimes {
 public:
  /// Where a run of `plan` on this many threads adds its times.
  std::span<StepTotal> of(const std::shared_ptr<const GraphPlan>& plan, std::size_t threads);

  std::vector<NodeTiming> timings() const;

 private:
  struct Entry {
    std::shared_ptr<const GraphPlan> plan;
    std::size_t threads;
    std::vector<StepTotal> times;
  };

  std::vector<Entry> entries_;
};

}  // namespace pinnace
