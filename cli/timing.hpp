#pragma once

// What `bench` and `profile` share.

#include <chrono>
#include <vector>

#include "pinnace/runner.hpp"

namespace pinnace::cli {

using Clock = std::chrono::steady_clock;

inline double milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

template <class Work>
double time_ms(const Work& work) {
  const auto start = Clock::now();
  work();
  return milliseconds(Clock::now() - start);
}

/// Interpolates between the two nearest samples.
double quantile(std::vector<double> samples, double fraction);

/// Runs of a model on the same inputs, into buffers made beforehand if their shapes can be known.
class Workload {
 public:
  /// Readies `runner`, which outlives it, for these inputs.
  Workload(Runner& runner, const Model& model, std::vector<Tensor> inputs);

  void run();
  std::vector<NodeTiming> time_nodes();

  /// Runs for long enough that caches fill and the processor raises its clock. Returns the
  /// milliseconds of the first run.
  double warm_up();

 private:
  Runner& runner_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<TensorView> input_views_;
  std::vector<MutableTensorView> output_views_;
};

}  // namespace pinnace::cli
