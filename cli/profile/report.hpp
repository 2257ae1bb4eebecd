#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "../arguments.hpp"
#include "peak.hpp"
#include "pinnace/runner.hpp"

namespace pinnace::cli {

/// What one step, or all those of an operator, cost in a run.
struct Cost {
  double median_ms = 0;
  double share = 0;  ///< Of the time of all steps.
  std::int64_t multiply_adds = 0;
  std::size_t bytes = 0;

  /// How long its products would take at the processor's peak. Unknown for other devices.
  std::optional<double> ms_at_peak;

  double gmacs_per_second() const;
  std::optional<double> share_of_peak() const;
};

struct StepCost {
  NodeTiming step;
  Cost cost;
};

/// The steps that start with the same operator, and have the same kernel.
struct OperatorCost {
  std::string op;
  std::string backend;
  std::string kernel;
  std::size_t steps = 0;
  Cost cost;
};

/// The limits of one of the processor's cores.
struct Roofs {
  Peaks peaks;
  double cache_gb_per_second = 0;
  double memory_gb_per_second = 0;
};

/// What `pinnace profile` measured.
struct ProfileReport {
  std::string model;
  std::size_t runs = 0;
  double median_ms = 0;  ///< Of a whole run whose steps are not timed.
  double steps_ms = 0;   ///< The sum of the steps' medians.
  std::size_t arena_bytes = 0;
  std::vector<StepCost> steps;
  std::vector<OperatorCost> operators;  ///< The dearest first.
  std::vector<NodePlacement> refused;   ///< The nodes that a backend did not take.
  std::optional<Roofs> roofs;           ///< If a step multiplies on the processor.
};

ProfileReport measure_profile(const Arguments& arguments);

std::string profile_text(const ProfileReport& report);

/// One HTML file that needs no other.
std::string profile_page(const ProfileReport& report);

}  // namespace pinnace::cli
