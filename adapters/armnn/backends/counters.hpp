#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "armnn/backends/IBackendInternal.hpp"
#include "backends/counter_table.hpp"
#include "pinnace/backend.h"

namespace armnn::adapter {

/// A backend's profiling context, as the counters of a plugin. Any number of threads may use it.
class BackendCounters {
 public:
  BackendCounters(IBackendInternal& backend, const IRuntime::CreationOptions& options);

  /// It ends with null.
  const pn_counter* const* list() const { return list_.data(); }

  // As the functions of pn_backend.
  void read(std::size_t index, double* values);
  void select(const std::uint8_t* selected, std::uint64_t period_ns);

  /// Counts the instances that know of a trace. Profiling is on while any does, or is sampled.
  void add_watchers(int change);

 private:
  void switch_profiling();

  std::shared_ptr<CounterTable> table_;
  IBackendInternal::IBackendProfilingPtr service_;  ///< Unless the backend has taken it.
  IBackendInternal::IBackendProfilingContextPtr context_;
  std::vector<pn_counter> counters_;
  std::vector<const pn_counter*> list_;

  std::mutex mutex_;
  int watchers_ = 0;
  bool is_sampled_ = false;
};

}  // namespace armnn::adapter
