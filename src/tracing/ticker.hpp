#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace pinnace::tracing {

/// A thread that calls a function after each period, and a last time as this ends. It
/// takes no signals. A call that is late is not made up for.
class Ticker {
 public:
  /// `tick` must not throw.
  Ticker(std::chrono::microseconds period, std::function<void(bool is_last)> tick);
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker();

 private:
  void serve(std::chrono::microseconds period, const std::function<void(bool)>& tick);

  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace pinnace::tracing
