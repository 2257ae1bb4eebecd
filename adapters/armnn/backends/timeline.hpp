#pragma once

#include "pinnace/backend.h"

namespace armnn::adapter {

/// While it lasts, the ScopedProfilingEvents of this thread go to `profiler` as part of `layer`.
class TimelineScope {
 public:
  /// With no profiler they go nowhere.
  TimelineScope(const pn_profiler* given_profiler, const char* given_layer);
  TimelineScope(const TimelineScope&) = delete;
  ~TimelineScope();

  const pn_profiler* const profiler;
  const char* const layer;

 private:
  const TimelineScope* outer_;
};

}  // namespace armnn::adapter
