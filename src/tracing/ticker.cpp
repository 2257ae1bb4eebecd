#include "tracing/ticker.hpp"

#include <csignal>
#include <system_error>
#include <utility>

#include "base/errors.hpp"

namespace pinnace::tracing {

Ticker::Ticker(std::chrono::microseconds period, std::function<void(bool)> tick) try
    : thread_(&Ticker::serve, this, period, std::move(tick)) {
} catch (const std::system_error& error) {
  fail(ErrorCode::out_of_memory, "cannot start a thread: {}", error.what());
}

Ticker::~Ticker() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Ticker::serve(std::chrono::microseconds period, const std::function<void(bool)>& tick) {
  // A closed pipe or a limit on file size then fails a write, and does not end the process.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);

  auto due = std::chrono::steady_clock::now();
  for (bool is_last = false; !is_last;) {
    const auto now = std::chrono::steady_clock::now();
    due += period * ((now - due) / period + 1);
    std::unique_lock lock(mutex_);
    is_last = wake_.wait_until(lock, due, [&] { return is_ending_; });
    lock.unlock();
    tick(is_last);
  }
}

}  // namespace pinnace::tracing
