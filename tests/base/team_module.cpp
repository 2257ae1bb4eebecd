// A library with a thread pool of its own, for a test to load and unload.

#include <atomic>
#include <thread>

#include "base/team.hpp"

/// Calls `visit` on a worker.
extern "C" __attribute__((visibility("default"))) void on_worker(void (*visit)()) {
  std::atomic<bool> visited = false;
  pinnace::Team(2).for_each(2, [&](std::size_t /*index*/, std::size_t member) {
    if (member != 0) {
      visit();
      visited = true;
    }
    while (!visited) std::this_thread::yield();
  });
}
