// Arm NN's profiling keys, as traces.

#pragma once

#include <optional>

#include "option_values.hpp"
#include "pinnace/profiling.hpp"

namespace pinnace::litert {

/// Records for as long as it lives, and then prints or completes what it has recorded.
class Profiler {
 public:
  /// Throws if the capture file cannot be written.
  explicit Profiler(const OptionValues& values);

  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

 private:
  std::optional<Trace> internal_;  ///< For the standard output.
  std::optional<Trace> external_;  ///< For the capture file.
};

}  // namespace pinnace::litert
