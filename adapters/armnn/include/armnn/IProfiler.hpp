#pragma once

#include <ostream>

#include "armnn/Types.hpp"

namespace armnn {

/// Times a network's inferences, and each step of them, while it is enabled.
class IProfiler {
 public:
  virtual ~IProfiler() = default;

  virtual void EnableProfiling(bool enabled) = 0;
  virtual bool IsProfilingEnabled() = 0;
  virtual void EnableNetworkDetailsToStdOut(ProfilingDetailsMethod method) = 0;

  /// Writes a table.
  virtual void AnalyzeEventsAndWriteResults(std::ostream& stream) const = 0;
  /// Writes JSON in Arm NN's layout.
  virtual void Print(std::ostream& stream) const = 0;
};

}  // namespace armnn
