#pragma once

#include <cstdint>
#include <string>

namespace armnn {

/// Puts its own lifetime in the trace, if one is going and this thread is executing a workload.
class ScopedProfilingEvent {
 public:
  explicit ScopedProfilingEvent(const char* name);
  explicit ScopedProfilingEvent(const std::string& name) : ScopedProfilingEvent(name.c_str()) {}
  ScopedProfilingEvent(const ScopedProfilingEvent&) = delete;
  ScopedProfilingEvent& operator=(const ScopedProfilingEvent&) = delete;
  ~ScopedProfilingEvent();

 private:
  std::string name_;
  std::uint64_t start_ = 0;
};

}  // namespace armnn

#define ARMNN_EVENT_JOIN(prefix, line) prefix##line
#define ARMNN_EVENT_ON_LINE(line) ARMNN_EVENT_JOIN(armnnEvent, line)

// The trace names the backend and the layer itself, and has no instrument but the clock.
#define ARMNN_SCOPED_PROFILING_EVENT(backend, name) \
  const armnn::ScopedProfilingEvent ARMNN_EVENT_ON_LINE(__LINE__)(name)
#define ARMNN_SCOPED_PROFILING_EVENT_GUID(backend, name, guid) \
  ARMNN_SCOPED_PROFILING_EVENT(backend, name)
#define ARMNN_SCOPED_PROFILING_EVENT_WITH_INSTRUMENTS(backend, guid, name, ...) \
  ARMNN_SCOPED_PROFILING_EVENT(backend, name)
