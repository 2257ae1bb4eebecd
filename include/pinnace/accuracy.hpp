#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "pinnace/export.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace {

/// Counts how often a classifier is right. One thread at a time may add to it; give each thread its
/// own, and merge them.
///
/// Classes rank by falling score, and those of equal score by rising index, so the top k are always
/// exactly k classes. A sample with NaN among its scores has no ranking, and is wrong for every k.
class PINNACE_API AccuracyTally {
 public:
  /// What became of one sample.
  struct Outcome {
    std::size_t truth = 0;
    std::size_t rank = 0;       ///< Of the truth, from 1. It is 0 if a score was NaN.
    std::size_t predicted = 0;  ///< The class that ranked first, unless a score was NaN.

    auto operator<=>(const Outcome&) const = default;
  };

  struct ClassResult {
    std::size_t samples = 0;      ///< Those whose truth is the class.
    std::size_t hits = 0;         ///< Those of them that were right.
    std::size_t predictions = 0;  ///< Samples of any class for which it ranked first.

    bool operator==(const ClassResult&) const = default;
  };

  struct Confusion {
    std::size_t truth = 0;
    std::size_t predicted = 0;
    std::size_t count = 0;

    bool operator==(const Confusion&) const = default;
  };

  struct Interval {
    double low = 0;
    double high = 1;
  };

  explicit AccuracyTally(std::size_t classes);

  /// Counts a sample. `scores` has one real number for each class, in any shape. Integers that are
  /// quantized with a single scale rank as their meanings do, so they need no converting.
  Outcome add(const TensorView& scores, std::size_t truth);

  /// Counts a sample for which any of `truths` is right. Its truth is the first of them, and its
  /// rank the best of theirs.
  Outcome add(const TensorView& scores, std::span<const std::size_t> truths);

  /// Counts `count` samples that had this outcome, as those of another process's `outcomes`.
  void add_outcome(const Outcome& outcome, std::size_t count = 1);

  /// Notes samples that could not be scored. They are part of no other figure.
  void skip(std::size_t count = 1) noexcept { skipped_ += count; }

  /// Adds all that `other` has counted. It must have as many classes.
  void merge(const AccuracyTally& other);

  std::size_t classes() const noexcept { return classes_; }
  std::size_t samples() const noexcept { return samples_; }
  std::size_t skipped() const noexcept { return skipped_; }

  /// Those of the samples that had a NaN score.
  std::size_t nan_samples() const noexcept;

  /// The samples whose truth was among the top `k`, which must not be 0.
  std::size_t hits(std::size_t k = 1) const;

  /// Their share of the samples, from 0 to 1, or NaN if there are no samples.
  double accuracy(std::size_t k = 1) const;

  /// Wilson's score interval around that share. `confidence` is between 0 and 1.
  Interval interval(std::size_t k = 1, double confidence = 0.95) const;

  /// A result for each class, in which a hit is within the top `k`.
  std::vector<ClassResult> per_class(std::size_t k = 1) const;

  /// Each pair of a truth and a wrong first class. The commonest come first, and equally common
  /// ones are in the order of their classes.
  std::vector<Confusion> confusions() const;

  /// How many samples had each outcome.
  const std::map<Outcome, std::size_t>& outcomes() const noexcept { return outcomes_; }

 private:
  std::size_t classes_;
  std::size_t samples_ = 0;
  std::size_t skipped_ = 0;
  std::map<Outcome, std::size_t> outcomes_;
};

}  // namespace pinnace
