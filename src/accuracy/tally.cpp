#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <utility>

#include "base/errors.hpp"
#include "ops/elements.hpp"
#include "pinnace/accuracy.hpp"

namespace pinnace {
namespace {

using Outcome = AccuracyTally::Outcome;

void check_class(std::size_t index, std::size_t classes) {
  if (index >= classes) {
    fail(ErrorCode::invalid_argument, "class {} is not among the {} classes, which count from 0",
         index, classes);
  }
}

void check_top(std::size_t k) {
  if (k == 0) fail(ErrorCode::invalid_argument, "k must be at least 1");
}

bool is_hit(const Outcome& outcome, std::size_t k) {
  return outcome.rank != 0 && outcome.rank <= k;
}

std::vector<double> read_scores(const TensorView& scores, std::size_t classes) {
  const TensorType type{scores.dtype, scores.shape};
  if (scores.dtype == DataType::complex64 ||
      std::cmp_not_equal(scores.shape.element_count(), classes)) {
    fail(ErrorCode::invalid_argument, "expected a real score for each of {} classes, but got {}",
         classes, to_string(type));
  }
  if (scores.data == nullptr) fail(ErrorCode::invalid_argument, "the data of the scores is null");
  std::vector<double> values(classes);
  for (std::size_t i = 0; i < classes; ++i) values[i] = ops::read_stored({&type, scores.data}, i);
  return values;
}

std::size_t rank_of(std::size_t index, const std::vector<double>& scores) {
  std::size_t rank = 1;
  for (std::size_t other = 0; other < scores.size(); ++other) {
    if (other < index ? scores[other] >= scores[index] : scores[other] > scores[index]) ++rank;
  }
  return rank;
}

Outcome judge(const std::vector<double>& scores, std::span<const std::size_t> truths) {
  if (std::ranges::any_of(scores, [](double score) { return std::isnan(score); })) {
    return {.truth = truths.front()};
  }
  std::size_t rank = scores.size();
  for (const std::size_t truth : truths) rank = std::min(rank, rank_of(truth, scores));
  const auto best = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
  return {.truth = truths.front(), .rank = rank, .predicted = best};
}

/// The z for which a standard normal variable is within ±z with this probability, by bisection.
double normal_half_width(double probability) {
  double low = 0;
  double high = 10;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) > 1 - probability ? low : high) = middle;
  }
  return high;
}

}  // namespace

AccuracyTally::AccuracyTally(std::size_t classes) : classes_(classes) {
  if (classes == 0) fail(ErrorCode::invalid_argument, "a tally needs at least one class");
}

Outcome AccuracyTally::add(const TensorView& scores, std::size_t truth) {
  return add(scores, std::span(&truth, 1));
}

Outcome AccuracyTally::add(const TensorView& scores, std::span<const std::size_t> truths) {
  if (truths.empty()) fail(ErrorCode::invalid_argument, "a sample needs at least one true class");
  for (const std::size_t truth : truths) check_class(truth, classes_);
  const Outcome outcome =
      at_api_boundary([&] { return judge(read_scores(scores, classes_), truths); });
  add_outcome(outcome);
  return outcome;
}

void AccuracyTally::add_outcome(const Outcome& outcome, std::size_t count) {
  check_class(outcome.truth, classes_);
  check_class(outcome.predicted, classes_);
  if (outcome.rank > classes_ || (outcome.rank > 1 && outcome.predicted == outcome.truth)) {
    fail(ErrorCode::invalid_argument, "class {} cannot have rank {} of {} if class {} is first",
         outcome.truth, outcome.rank, classes_, outcome.predicted);
  }
  if (count == 0) return;
  at_api_boundary([&] { outcomes_[outcome] += count; });
  samples_ += count;
}

void AccuracyTally::merge(const AccuracyTally& other) {
  if (other.classes_ != classes_) {
    fail(ErrorCode::invalid_argument, "a tally of {} classes cannot join one of {}", other.classes_,
         classes_);
  }
  for (const auto& [outcome, count] : other.outcomes_) add_outcome(outcome, count);
  skipped_ += other.skipped_;
}

std::size_t AccuracyTally::nan_samples() const noexcept { return samples_ - hits(classes_); }

std::size_t AccuracyTally::hits(std::size_t k) const {
  check_top(k);
  std::size_t total = 0;
  for (const auto& [outcome, count] : outcomes_) {
    if (is_hit(outcome, k)) total += count;
  }
  return total;
}

double AccuracyTally::accuracy(std::size_t k) const {
  const auto right = static_cast<double>(hits(k));
  return samples_ == 0 ? std::nan("") : right / static_cast<double>(samples_);
}

AccuracyTally::Interval AccuracyTally::interval(std::size_t k, double confidence) const {
  const bool is_probability = confidence > 0 && confidence < 1;
  if (!is_probability) {
    fail(ErrorCode::invalid_argument, "the confidence must be between 0 and 1, not {}", confidence);
  }
  const double share = accuracy(k);
  if (samples_ == 0) return {};
  const auto n = static_cast<double>(samples_);
  const double z = normal_half_width(confidence);
  const double center = (n * share + z * z / 2) / (n + z * z);
  const double reach = z * std::sqrt(n * share * (1 - share) + z * z / 4) / (n + z * z);
  // Rounding must not leave a share of 0 or 1 outside its own interval.
  return {std::clamp(center - reach, 0.0, share), std::clamp(center + reach, share, 1.0)};
}

std::vector<AccuracyTally::ClassResult> AccuracyTally::per_class(std::size_t k) const {
  check_top(k);
  auto results = at_api_boundary([this] { return std::vector<ClassResult>(classes_); });
  for (const auto& [outcome, count] : outcomes_) {
    results[outcome.truth].samples += count;
    if (is_hit(outcome, k)) results[outcome.truth].hits += count;
    if (outcome.rank != 0) results[outcome.predicted].predictions += count;
  }
  return results;
}

std::vector<AccuracyTally::Confusion> AccuracyTally::confusions() const {
  return at_api_boundary([this] {
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> counts;
    for (const auto& [outcome, count] : outcomes_) {
      if (outcome.rank > 1) counts[{outcome.truth, outcome.predicted}] += count;
    }
    std::vector<Confusion> list;
    list.reserve(counts.size());
    for (const auto& [pair, count] : counts) list.push_back({pair.first, pair.second, count});
    std::ranges::stable_sort(list, std::greater<>(), &Confusion::count);
    return list;
  });
}

}  // namespace pinnace
