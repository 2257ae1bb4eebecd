#pragma once

#include <optional>

#include "armnn/IRuntime.hpp"
#include "pinnace/profiling.hpp"

namespace armnn::adapter {

/// Pinnace's trace with all its counters, in place of Arm NN's packets, for as long as this lives.
class ExternalProfiling {
 public:
  explicit ExternalProfiling(const IRuntime::CreationOptions::ExternalProfilingOptions& options);
  ExternalProfiling(const ExternalProfiling&) = delete;
  ~ExternalProfiling();

 private:
  std::optional<pinnace::Trace> trace_;
};

}  // namespace armnn::adapter
