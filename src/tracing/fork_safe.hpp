#pragma once

#include <pthread.h>

#include <mutex>

namespace pinnace::tracing {

/// Locks the process's one `T` for as long as it lives. A fork waits for that lock, so a child
/// finds the `T` whole; if `T` has `after_fork()`, the child then calls it. Hold one of these at a
/// time.
template <class T>
class ForkSafe {
 public:
  ForkSafe() : lock_(shared().mutex) {}

  T& operator*() const { return shared().value; }
  T* operator->() const { return &shared().value; }

 private:
  struct Shared {
    Shared() {
      pthread_atfork([] { shared().mutex.lock(); }, [] { shared().mutex.unlock(); }, enter_child);
    }

    std::mutex mutex;
    T value;
  };

  static Shared& shared() {
    static Shared& only = *new Shared;  // Never destroyed, for threads that outlive main().
    return only;
  }

  static void enter_child() {
    if constexpr (requires { &T::after_fork; }) shared().value.after_fork();
    shared().mutex.unlock();
  }

  std::lock_guard<std::mutex> lock_;
};

}  // namespace pinnace::tracing
