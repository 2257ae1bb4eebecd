#pragma once

// A model's limits hold for whatever is done on its behalf. A public call puts them in force for
// its thread, as it does the caller's allocator, so no importer, pass or backend has to carry them.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "pinnace/limits.hpp"

namespace pinnace {

/// A model's limits, and the memory that is in use under them. Any number of threads may use it.
class Allowance {
 public:
  /// Fails with `invalid_argument` if a limit is above what the library can allow.
  explicit Allowance(const Limits& limits = {});

  const Limits& limits() const { return limits_; }
  std::uint64_t memory() const { return memory_; }

  /// Fails with `limit_exceeded`, and then has taken nothing.
  void take(std::size_t bytes);
  void give_back(std::size_t bytes) noexcept { in_use_ -= bytes; }

 private:
  Limits limits_;
  std::uint64_t memory_;
  std::atomic<std::size_t> in_use_ = 0;
};

/// Puts `allowance`, which outlives the scope, in force on this thread.
class AllowanceScope {
 public:
  explicit AllowanceScope(const std::shared_ptr<Allowance>& allowance);

  /// Puts none in force, for memory that will be the caller's.
  AllowanceScope();

  AllowanceScope(const AllowanceScope&) = delete;
  AllowanceScope& operator=(const AllowanceScope&) = delete;
  ~AllowanceScope();

  struct State {
    const std::shared_ptr<Allowance>* allowance = nullptr;
    std::uint64_t loop_iterations = 0;
  };

 private:
  State outer_;
};

/// Null if none is in force.
std::shared_ptr<Allowance> current_allowance();

/// The defaults, if none is in force.
const Limits& current_limits();

/// Fails with `limit_exceeded` if `bytes` would be too many even with nothing else in use.
void check_memory_could_hold(std::uint64_t bytes);

/// Fails with `limit_exceeded` once the scope has counted too many.
void count_loop_iteration();

}  // namespace pinnace
