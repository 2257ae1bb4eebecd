#include "runtime/step_log.hpp"

#include <utility>

#include "runtime/crossing.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace {

tracing::Labels label_steps(std::span<const StepInfo> steps) {
  const auto labels = std::make_shared<std::vector<tracing::Label>>();
  for (const StepInfo& step : steps) {
    labels->emplace_back(step.op == Crossing::kOp ? "copy" : "node", step.name())
        .with("layers", step.layers)
        .with("op", step.op)
        .with("backend", step.backend)
        .with("kernel", step.kernel)
        .with("multiply_adds", static_cast<double>(step.multiply_adds));
  }
  return labels;
}

RunLog::RunLog(std::span<StepTotal> totals, tracing::Labels labels)
    : totals_(totals), batch_{std::move(labels)} {
  if (!batch_.labels) return;
  batch_.events.reserve(batch_.labels->size());
  thread_ = tracing::this_thread_track();
}

RunLog::~RunLog() {
  if (!batch_.events.empty()) tracing::record(std::move(batch_));
}

void RunLog::note(std::size_t step, Time start, Time end, std::string_view device) {
  if (!totals_.empty()) {
    const bool is_further_part = std::exchange(last_step_, step) == step && !device.empty();
    totals_[step].time += end - start;
    totals_[step].calls += is_further_part ? 0 : 1;
  }
  if (!batch_.labels) return;
  constexpr std::size_t kBatchEvents = 4096;
  // A loop may go on for ever, so its events leave as they come.
  if (batch_.events.size() == kBatchEvents) {
    tracing::record({batch_.labels, std::exchange(batch_.events, {})});
  }
  batch_.events.push_back(
      {step, device.empty() ? thread_ : tracing::named_track(device), start, end});
}

}  // namespace pinnace
