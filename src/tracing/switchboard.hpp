#pragma once

// Connects the code that has events with the traces that are going.

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "tracing/events.hpp"

namespace pinnace::tracing {

class Recording;

inline std::atomic<int> traces_going = 0;

/// This load is all that profiling costs while it is off.
inline bool is_on() noexcept { return traces_going.load(std::memory_order_relaxed) != 0; }

/// Whether `record` would keep anything. That lasts until the listeners have heard of the end.
bool is_recording() noexcept;

/// Gives `batch` to each trace. Work must not fail for being watched, so without memory it is lost.
void record(Batch batch) noexcept;

/// `recording` gets events between these two calls.
void connect(Recording& recording);
void disconnect(Recording& recording) noexcept;

/// Calls a function, which must not throw, each time that profiling is switched on or off, and at
/// once if it is on. What it records on hearing of the end is still kept.
class Listener {
 public:
  explicit Listener(std::function<void(bool is_on)> hear);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  struct Line;

 private:
  std::shared_ptr<Line> line_;
};

/// Puts its own lifetime on the calling thread's track. `describe` gives the Label, and is called
/// only if profiling is on.
class Span {
 public:
  template <class Describe>
  explicit Span(const Describe& describe) {
    if (!is_on()) return;
    label_.emplace(describe());
    start_ = Clock::now();
  }
  Span(const char* category, const char* name) : Span([&] { return Label(category, name); }) {}
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;

  ~Span() {
    if (label_) finish();
  }

 private:
  void finish() noexcept;

  std::optional<Label> label_;
  Clock::time_point start_;
};

}  // namespace pinnace::tracing
