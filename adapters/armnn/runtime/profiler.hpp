#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "armnn/IProfiler.hpp"
#include "pinnace/runner.hpp"

namespace armnn::adapter {

/// What every IProfiler is.
class Profiler final : public IProfiler {
 public:
  using Clock = std::chrono::steady_clock;

  /// The microseconds of each time that something happened.
  struct Event {
    std::string name;
    std::vector<double> times;
    std::vector<double> starts;  ///< A step has none.
  };

  explicit Profiler(std::vector<pinnace::NodePlacement> nodes);

  // Each of these ends now.
  void add_optimization(Clock::time_point start);
  void add_inference(Clock::time_point start, const std::vector<pinnace::NodeTiming>& steps);

  void EnableProfiling(bool enabled) override { is_enabled_ = enabled; }
  bool IsProfilingEnabled() override { return is_enabled_; }
  void EnableNetworkDetailsToStdOut(ProfilingDetailsMethod method) override { details_ = method; }
  void AnalyzeEventsAndWriteResults(std::ostream& stream) const override;
  void Print(std::ostream& stream) const override;

 private:
  std::vector<pinnace::NodePlacement> nodes_;
  std::atomic<bool> is_enabled_ = false;
  std::atomic<ProfilingDetailsMethod> details_ = ProfilingDetailsMethod::Undefined;

  mutable std::mutex mutex_;
  Event optimization_{"optimize_measurements"};
  Event inference_{"inference_measurements"};
  Event execution_{"Execute"};
  std::vector<Event> steps_;
  /// Of a step, by its name and by how many before it in a run have that name.
  std::map<std::pair<std::string, std::size_t>, std::size_t> places_;
};

}  // namespace armnn::adapter
