#pragma once

// The process's one thread pool, as Team sees it.
//
// Nobody waits for a worker to arrive or to leave, so a worker may look at a job long after its
// team has gone. Two things make that safe: jobs lie in static storage, and a task is taken with a
// ticket that names its team.

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "base/bytes.hpp"
#include "base/float_mode.hpp"
#include "base/team.hpp"

namespace pinnace {

/// One for_each at a time, shared by the members of a team.
class alignas(kAlignment) Job {
 public:
  static constexpr std::size_t kMaxTasks = std::numeric_limits<std::uint32_t>::max();

  /// Offers the tasks to `team`, works on them as member 0, and returns when all have finished.
  void lead(std::uint32_t team, std::uint32_t count, const Team::Task& task);

  /// Runs the tasks of `team` that nobody has taken. Returns whether there were any.
  bool help(std::uint32_t team, std::size_t member);

  /// Drops the tasks that nobody has taken.
  void cancel() { tickets_.store({}, std::memory_order_relaxed); }

 private:
  struct alignas(std::uint64_t) Tickets {
    std::uint32_t team;
    std::uint32_t left;
  };

  /// Returns how many tasks were left before the one that it took, or 0 if it took none.
  std::uint32_t take(std::uint32_t team);

  /// Runs the task that was taken with `ticket`, and all others that it can take. Returns how many.
  std::uint32_t drain(std::uint32_t ticket, std::uint32_t team, std::size_t member);

  std::atomic<Tickets> tickets_;
  std::atomic<std::uint32_t> finished_by_helpers_;

  // These hold from the taking of a task until it is counted as finished.
  const Team::Task* task_ = nullptr;
  std::uint32_t count_ = 0;
  FloatMode float_mode_{};
};

/// A worker's place in a team. All zeros means that it is idle.
struct alignas(std::uint64_t) Seat {
  std::uint32_t team;
  std::uint16_t job_owner;  ///< The index of the worker whose job the team uses.
  std::uint16_t member;

  bool is_idle() const { return member == 0; }
};

struct Worker {
  /// Seats this worker if it is idle, and wakes it.
  bool try_claim(Seat place);
  void release() { seat.store({}, std::memory_order_release); }
  void wake();

  Job job;
  std::atomic<Seat> seat;
  std::atomic<std::uint32_t> wake_count;
  Worker* next_in_team = nullptr;  ///< Belongs to the team that has claimed it.
  pthread_t thread{};
};

/// The workers that are running, after trying to start as many as `wanted`. It never blocks.
std::span<Worker> pool_workers(std::size_t wanted);

}  // namespace pinnace
