#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "backend_api/step_info.hpp"
#include "backend_api/step_timer.hpp"
#include "tracing/events.hpp"

namespace pinnace {

/// What a trace says of each of these steps.
tracing::Labels label_steps(std::span<const StepInfo> steps);

/// What a step has taken so far.
struct StepTotal {
  std::chrono::nanoseconds time{};
  std::size_t calls = 0;
};

/// Notes one run of a plan. As it ends, however that is, it gives its events to the traces.
class RunLog final : public StepLog {
 public:
  /// `totals` is empty, or has an entry for each step to add its time to. With no `labels`, nothing
  /// is traced.
  RunLog(std::span<StepTotal> totals, tracing::Labels labels);
  RunLog(const RunLog&) = delete;
  RunLog& operator=(const RunLog&) = delete;
  ~RunLog();

  void note(std::size_t step, Time start, Time end, std::string_view device) override;

 private:
  std::span<StepTotal> totals_;
  tracing::Batch batch_;
  tracing::Track thread_ = 0;
  std::size_t last_step_ = SIZE_MAX;
};

}  // namespace pinnace
