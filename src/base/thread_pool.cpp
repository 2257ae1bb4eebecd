#include "base/thread_pool.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "base/sizes.hpp"

namespace pinnace {
namespace {

using std::memory_order_acquire;
using std::memory_order_relaxed;
using std::memory_order_release;

/// How long a released worker stays awake, so that runs in a row need no system call.
constexpr std::chrono::microseconds kLinger{500};

/// How long after a worker has failed to start it is tried again. Each run would be too often, and
/// never would leave a process slow for good after a moment's shortage.
constexpr std::chrono::milliseconds kRetryPeriod{100};

/// Passes the time in a spin: at first on the core, and then by offering the core to others.
class Backoff {
 public:
  void pause() {
    if (spins_ == kSpins) return std::this_thread::yield();
    ++spins_;
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
    asm volatile("yield");
#endif
  }

 private:
  static constexpr int kSpins = 500;
  int spins_ = 0;
};

/// It has no destructor: a team that outlives the workers at exit runs its tasks on its caller.
struct Pool {
  std::array<Worker, kMaxThreads - 1> workers{};
  std::atomic<std::size_t> running;
  std::atomic<std::chrono::steady_clock::time_point> next_try;
  std::atomic<bool> resizing;
  std::atomic<bool> stopping;
};

constinit Pool pool;

bool is_stopping() { return pool.stopping.load(); }

/// Helps the worker's team until it is released.
void serve(const Worker& worker) {
  Backoff backoff;
  for (Seat seat = worker.seat.load(); !seat.is_idle() && !is_stopping();
       seat = worker.seat.load()) {
    if (pool.workers[seat.job_owner].job.help(seat.team, seat.member)) backoff = {};
    backoff.pause();
  }
}

/// Returns when someone has claimed the worker, even if they have released it since.
void await_claim(const Worker& worker) {
  const std::uint32_t wakes = worker.wake_count.load();
  if (!worker.seat.load().is_idle() || is_stopping()) return;
  const auto deadline = std::chrono::steady_clock::now() + kLinger;
  for (Backoff backoff; worker.wake_count.load() == wakes; backoff.pause()) {
    if (std::chrono::steady_clock::now() > deadline) return worker.wake_count.wait(wakes);
  }
}

void* worker_main(void* argument) {
  const Worker& worker = *static_cast<const Worker*>(argument);
  while (!is_stopping()) {
    serve(worker);
    await_claim(worker);
  }
  return nullptr;
}

void grow(std::size_t wanted) {
  const auto now = std::chrono::steady_clock::now();
  if (now < pool.next_try.load() || pool.resizing.exchange(true, memory_order_acquire)) return;
  for (std::size_t index = pool.running.load(); index < wanted; ++index) {
    Worker& worker = pool.workers[index];
    if (pthread_create(&worker.thread, nullptr, worker_main, &worker) != 0) break;
    pool.running.store(index + 1, memory_order_release);
  }
  if (pool.running.load() < wanted) pool.next_try.store(now + kRetryPeriod);
  pool.resizing.store(false, memory_order_release);
}

/// The child of a fork has none of the workers, nor the other threads that were using them.
void forget_workers() {
  for (Worker& worker : pool_workers(0)) {
    worker.job.cancel();
    worker.release();
  }
  pool.running = 0;
  pool.next_try.store({});
  pool.resizing = false;
}

/// No worker may outlive the library's code, at exit or when the library is unloaded.
void stop_workers() {
  for (Backoff backoff; pool.resizing.exchange(true, memory_order_acquire);) backoff.pause();
  pool.stopping = true;
  for (Worker& worker : pool_workers(0)) worker.wake();
  for (Worker& worker : pool_workers(0)) pthread_join(worker.thread, nullptr);
  pool.running = 0;
}

const struct PoolLifetime {
  PoolLifetime() { pthread_atfork(nullptr, nullptr, forget_workers); }
  ~PoolLifetime() { stop_workers(); }
} kPoolLifetime;

}  // namespace

void Job::lead(std::uint32_t team, std::size_t members, std::size_t count, Team::Task task) {
  // Helpers only add to this count, so that its line need not come here before they start.
  const std::uint32_t finished_before = finished_by_helpers_.load(memory_order_relaxed);
  const std::size_t lanes = std::min(members, kMostLanes);
  if (lanes_in_use_.load(memory_order_relaxed) != lanes) {
    lanes_in_use_.store(lanes, memory_order_relaxed);
  }
  const FloatMode float_mode = current_float_mode();
  const auto start_of = [&](std::size_t lane) {
    return static_cast<std::uint16_t>(count - share_start(count, lanes - lane, lanes));
  };
  for (std::size_t index = 0; index < lanes; ++index) {
    Lane& lane = lanes_[index];
    lane.task = task;
    lane.float_mode = float_mode;
    lane.tickets.store({team, start_of(index), start_of(index + 1)}, memory_order_release);
  }

  const auto target = static_cast<std::uint32_t>(finished_before + count - drain(team, 0));
  Backoff backoff;
  while (finished_by_helpers_.load(memory_order_acquire) != target) backoff.pause();
}

bool Job::help(std::uint32_t team, std::size_t member) {
  const std::uint32_t finished = drain(team, member);
  if (finished != 0) finished_by_helpers_.fetch_add(finished, memory_order_release);
  return finished != 0;
}

void Job::cancel() {
  for (Lane& lane : std::span(lanes_).first(lanes_in_use_)) {
    lane.tickets.store({}, memory_order_relaxed);
  }
}

std::optional<std::size_t> Job::Lane::take(std::uint32_t team, bool is_own) {
  Tickets seen = tickets.load(memory_order_relaxed);
  while (seen.team == team && seen.first != seen.end) {
    Tickets rest = seen;
    const std::size_t taken = is_own ? rest.first++ : --rest.end;
    if (tickets.compare_exchange_weak(seen, rest, memory_order_acquire, memory_order_relaxed)) {
      return taken;
    }
  }
  return {};
}

std::uint32_t Job::drain(std::uint32_t team, std::size_t member) {
  const std::size_t lanes = lanes_in_use_.load(memory_order_relaxed);
  std::uint32_t finished = 0;
  for (std::size_t step = 0; step < lanes; ++step) {
    Lane& lane = lanes_[(member + step) % lanes];
    while (const std::optional<std::size_t> index = lane.take(team, step == 0)) {
      const FloatModeScope scope(lane.float_mode);
      (*lane.task)(*index, member);
      ++finished;
    }
  }
  return finished;
}

bool Worker::try_claim(Seat place) {
  Seat idle{};
  if (!seat.compare_exchange_strong(idle, place)) return false;
  wake();
  return true;
}

void Worker::wake() {
  ++wake_count;
  wake_count.notify_one();
}

std::span<Worker> pool_workers(std::size_t wanted) {
  wanted = std::min(wanted, pool.workers.size());
  if (wanted > pool.running.load(memory_order_relaxed)) grow(wanted);
  return {pool.workers.data(), pool.running.load(memory_order_acquire)};
}

}  // namespace pinnace
