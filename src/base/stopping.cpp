#include "base/stopping.hpp"

#include "base/errors.hpp"

namespace pinnace {

static_assert(std::atomic<bool>::is_always_lock_free, "a signal handler may cancel");

Cancellation::Cancellation()
    : flag_(at_api_boundary([] { return std::make_shared<std::atomic<bool>>(false); })) {}

void Cancellation::cancel() const noexcept { flag_->store(true); }

bool Cancellation::is_cancelled() const noexcept { return flag_->load(); }

void check_run_may_go_on(const RunOptions& options) {
  if ((options.cancellation && options.cancellation->is_cancelled()) ||
      (options.should_stop && options.should_stop())) {
    fail(ErrorCode::cancelled, "the run was cancelled");
  }
  if (options.deadline && std::chrono::steady_clock::now() >= *options.deadline) {
    fail(ErrorCode::deadline_exceeded, "the run's deadline has passed");
  }
}

}  // namespace pinnace
