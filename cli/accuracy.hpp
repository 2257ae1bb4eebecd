#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "evaluation.hpp"

namespace pinnace::cli {

struct AccuracyReport {
  Evaluation evaluation;
  std::vector<std::string> names;  ///< One for each class, which may be empty.
  std::size_t top = 1;             ///< The largest k to report.
  std::size_t excluded = 0;
};

}  // namespace pinnace::cli
