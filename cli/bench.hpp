#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "pinnace/runner.hpp"

namespace pinnace::cli {

/// One step of the model over all the runs.
struct StepReport {
  NodeTiming node;
  double median_ms = 0;
  double share = 0;  ///< Of the sum of all steps' medians.
  double gmacs_per_second = 0;
};

/// What `pinnace bench` measured.
struct BenchReport {
  std::size_t runs = 0;
  double median_ms = 0;
  double p90_ms = 0;
  double min_ms = 0;
  double load_ms = 0;
  double first_run_ms = 0;
  double peak_rss_mb = 0;
  std::optional<std::vector<StepReport>> steps;
};

}  // namespace pinnace::cli
