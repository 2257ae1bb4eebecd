#pragma once
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include "pinnace/export.hpp"
namespace pinnace {
class PINNACE_API Cancellation {
 public:
  Cancellation();
  Cancellation(const Cancellation&) = default;
  Cancellation& operator=(const Cancellation&) = default;
  void cancel() const noexcept;
  bool is_cancelled() const noexcept;

 private:
  std::shared_ptr<std::atomic<bool>> flag_;
};
struct RunOptions {
  std::optional<Cancellation> cancellation;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::function<bool()> should_stop;
};
}  // namespace pinnace
