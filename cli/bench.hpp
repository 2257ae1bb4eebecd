#pragma once

#include <cstddef>

namespace pinnace::cli {

/// What `pinnace bench` measured.
struct BenchReport {
  std::size_t runs = 0;
  double median_ms = 0;
  double p90_ms = 0;
  double min_ms = 0;
  double load_ms = 0;
  double first_run_ms = 0;
  double peak_rss_mb = 0;
};

}  // namespace pinnace::cli
