#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "armnn/backends/profiling/IBackendProfiling.hpp"

namespace arm {
namespace pipe {

/// A backend's counters. It is called one call at a time, but while workloads execute.
class IBackendProfilingContext {
 public:
  virtual ~IBackendProfilingContext() = default;

  /// Returns the highest global id after that.
  virtual std::uint16_t RegisterCounters(std::uint16_t highestGlobalId) = 0;

  /// Selects counters by the backend's own ids, or none with a period of 0. A text refuses that.
  virtual Optional<std::string> ActivateCounters(std::uint32_t microseconds,
                                                 const std::vector<std::uint16_t>& ids) = 0;
  virtual std::vector<Timestamp> ReportCounterValues() = 0;

  virtual bool EnableProfiling(bool enabled) = 0;
  virtual bool EnableTimelineReporting(bool enabled) = 0;
};

using IBackendProfilingContextUniquePtr = std::unique_ptr<IBackendProfilingContext>;

}  // namespace pipe
}  // namespace arm
