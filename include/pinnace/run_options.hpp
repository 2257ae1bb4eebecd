#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "pinnace/export.hpp"

namespace pinnace {

/// A switch that stops the runs that were given it. Copies share it, and it stays on.
class PINNACE_API Cancellation {
 public:
  Cancellation();

  // There are no moves, so that no Cancellation is ever empty.
  Cancellation(const Cancellation&) = default;
  Cancellation& operator=(const Cancellation&) = default;

  /// Any thread may call this, and so may a signal handler.
  void cancel() const noexcept;

  bool is_cancelled() const noexcept;

 private:
  std::shared_ptr<std::atomic<bool>> flag_;
};

/// Ways to stop a run, which looks at them before each step. One that stops throws `cancelled` or
/// `deadline_exceeded`. The runner stays usable, but the outputs and variables are partly written.
struct RunOptions {
  std::optional<Cancellation> cancellation;
  std::optional<std::chrono::steady_clock::time_point> deadline;

  /// Cancels the run by returning true. The thread that runs calls it, so it must be quick.
  std::function<bool()> should_stop;
};

}  // namespace pinnace
