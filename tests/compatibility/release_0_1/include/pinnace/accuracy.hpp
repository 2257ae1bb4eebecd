#pragma once
#include <compare>
#include <cstddef>
#include <map>
#include <span>
#include <vector>
#include "pinnace/export.hpp"
#include "pinnace/tensor.hpp"
namespace pinnace {
class PINNACE_API AccuracyTally {
 public:
  struct Outcome {
    std::size_t truth = 0;
    std::size_t rank = 0;
    std::size_t predicted = 0;
    auto operator<=>(const Outcome&) const = default;
  };
  struct ClassResult {
    std::size_t samples = 0;
    std::size_t hits = 0;
    std::size_t predictions = 0;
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
  Outcome add(const TensorView& scores, std::size_t truth);
  Outcome add(const TensorView& scores, std::span<const std::size_t> truths);
  void add_outcome(const Outcome& outcome, std::size_t count = 1);
  void skip(std::size_t count = 1) noexcept { skipped_ += count; }
  void merge(const AccuracyTally& other);
  std::size_t classes() const noexcept { return classes_; }
  std::size_t samples() const noexcept { return samples_; }
  std::size_t skipped() const noexcept { return skipped_; }
  std::size_t nan_samples() const noexcept;
  std::size_t hits(std::size_t k = 1) const;
  double accuracy(std::size_t k = 1) const;
  Interval interval(std::size_t k = 1, double confidence = 0.95) const;
  std::vector<ClassResult> per_class(std::size_t k = 1) const;
  std::vector<Confusion> confusions() const;
  const std::map<Outcome, std::size_t>& outcomes() const noexcept { return outcomes_; }

 private:
  std::size_t classes_;
  std::size_t samples_ = 0;
  std::size_t skipped_ = 0;
  std::map<Outcome, std::size_t> outcomes_;
};
}  // namespace pinnace
