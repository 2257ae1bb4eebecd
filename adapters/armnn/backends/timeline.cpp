#include "backends/timeline.hpp"

#include <utility>

#include "armnn/backends/ScopedProfilingEvent.hpp"

namespace armnn {
namespace {

thread_local const adapter::TimelineScope* innermost_scope = nullptr;

const pn_profiler* current_profiler() {
  return innermost_scope ? innermost_scope->profiler : nullptr;
}

}  // namespace

adapter::TimelineScope::TimelineScope(const pn_profiler* given_profiler, const char* given_layer)
    : profiler(given_profiler), layer(given_layer), outer_(std::exchange(innermost_scope, this)) {}

adapter::TimelineScope::~TimelineScope() { innermost_scope = outer_; }

ScopedProfilingEvent::ScopedProfilingEvent(const char* name) {
  const pn_profiler* profiler = current_profiler();
  if (!profiler) return;
  name_ = name;
  start_ = profiler->now();
}

ScopedProfilingEvent::~ScopedProfilingEvent() {
  const pn_profiler* profiler = current_profiler();
  if (!profiler || start_ == 0) return;
  const pn_timed_event event{name_.c_str(), start_, profiler->now(), innermost_scope->layer};
  profiler->add_event(profiler->context, &event);
}

}  // namespace armnn
