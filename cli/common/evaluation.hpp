#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "class_map.hpp"
#include "data_set.hpp"
#include "photo_input.hpp"
#include "pinnace/accuracy.hpp"
#include "pinnace/program.hpp"

namespace pinnace::cli {

/// A program of one input, and the output of it that has a score for each class.
struct Classifier {
  Program program;
  std::size_t output = 0;
  std::size_t classes = 0;
};

/// The output needs a name only if there are several.
Classifier as_classifier(const Program& program, const std::optional<std::string>& output_name);

struct SkippedSample {
  std::string file;
  std::string reason;
};

struct Evaluation {
  AccuracyTally tally;
  std::vector<SkippedSample> skipped;  ///< In the data's order.
};

/// Scores each sample from the model's initial state, on `threads` runners at once, or with 0 on
/// one for each core. It warns of each file that it skips, and fails if it can read none.
Evaluation evaluate(const Classifier& classifier, const std::vector<Sample>& samples,
                    const ClassMap& classes, const Preprocessing& preprocessing,
                    std::size_t threads);

}  // namespace pinnace::cli
