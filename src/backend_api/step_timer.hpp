#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace pinnace {

/// Takes the times at which the steps of one plan ran.
class StepLog {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// `device` names the queue that ran it, or is empty for the calling thread. A step that has
  /// several parts there is noted for each.
  virtual void note(std::size_t step, Time start, Time end, std::string_view device) = 0;

 protected:
  ~StepLog() = default;
};

/// A plan's view of the log, in which its steps may lie among those of the plans around it. The
/// default is off.
class StepTimer {
 public:
  StepTimer() = default;
  StepTimer(StepLog& log, std::size_t steps) : log_(&log), steps_(steps) {}

  bool is_on() const { return log_ != nullptr; }
  std::size_t steps() const { return steps_; }

  /// For a plan within this one, whose steps are the `count` from `first`.
  StepTimer part(std::size_t first, std::size_t count) const {
    StepTimer inner = *this;
    inner.first_ += first;
    inner.steps_ = count;
    return inner;
  }

  void note(std::size_t step, StepLog::Time start, StepLog::Time end,
            std::string_view device = {}) const {
    log_->note(first_ + step, start, end, device);
  }

 private:
  StepLog* log_ = nullptr;
  std::size_t first_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace pinnace
