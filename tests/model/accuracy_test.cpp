#include "pinnace/accuracy.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <cstdint>

#include "support/errors.hpp"

namespace pinnace {
namespace {

using test::fails_with;
using testing::ElementsAre;
using Outcome = AccuracyTally::Outcome;
using ClassResult = AccuracyTally::ClassResult;
using Confusion = AccuracyTally::Confusion;

template <class T = float>
Tensor scores_of(const std::vector<T>& values) {
  return Tensor({1, std::ssize(values)}, values);
}

TEST(AccuracyTally, CountsRanksClassesAndConfusions) {
  AccuracyTally tally(3);
  EXPECT_EQ(tally.add(scores_of({0.7F, 0.2F, 0.1F}), 0), (Outcome{0, 1, 0}));
  EXPECT_EQ(tally.add(scores_of({-3, -2, -1}), 0), (Outcome{0, 3, 2}));
  tally.add(scores_of({5, 1, 2}), 2);
  tally.add(scores_of<std::int8_t>({127, -128, 0}), 2);
  tally.skip();

  EXPECT_EQ(tally.samples(), 4);
  EXPECT_EQ(tally.skipped(), 1);
  EXPECT_EQ(tally.accuracy(1), 0.25);
  EXPECT_EQ(tally.accuracy(2), 0.75);
  EXPECT_EQ(tally.accuracy(9), 1);
  EXPECT_THAT(tally.per_class(2),
              ElementsAre(ClassResult{2, 1, 3}, ClassResult{}, ClassResult{2, 2, 1}));
  EXPECT_THAT(tally.confusions(), ElementsAre(Confusion{2, 0, 2}, Confusion{0, 2, 1}));
}

TEST(AccuracyTally, GivesATieToTheLowerIndex) {
  AccuracyTally tally(3);
  for (std::size_t truth = 0; truth < 3; ++truth) {
    EXPECT_EQ(tally.add(scores_of({0.0F, -0.0F, 0.0F}), truth), (Outcome{truth, truth + 1, 0}));
  }
}

TEST(AccuracyTally, CountsNanAsWrongForEveryK) {
  AccuracyTally tally(2);
  tally.add(scores_of({INFINITY, NAN}), 0);
  EXPECT_EQ(tally.samples(), 1);
  EXPECT_EQ(tally.nan_samples(), 1);
  EXPECT_EQ(tally.hits(2), 0);
  EXPECT_THAT(tally.per_class(), ElementsAre(ClassResult{1, 0, 0}, ClassResult{}));
  EXPECT_THAT(tally.confusions(), testing::IsEmpty());
}

TEST(AccuracyTally, TakesTheBestOfSeveralTruths) {
  AccuracyTally tally(3);
  EXPECT_EQ(tally.add(scores_of({1, 2, 3}), std::array<std::size_t, 2>{0, 2}), (Outcome{0, 1, 2}));
  EXPECT_THAT(tally.confusions(), testing::IsEmpty());
}

TEST(AccuracyTally, RanksFloat16ByValue) {
  const std::array<std::uint16_t, 2> minus_two_and_one{0xC000, 0x3C00};
  AccuracyTally tally(2);
  EXPECT_EQ(tally.add({DataType::float16, {2}, minus_two_and_one.data()}, 1).rank, 1);
}

TEST(AccuracyTally, MergesEvenWithItself) {
  AccuracyTally tally(2);
  tally.add_outcome({.truth = 1, .rank = 2, .predicted = 0}, 3);
  tally.skip(2);
  tally.merge(tally);
  EXPECT_THAT(tally.confusions(), ElementsAre(Confusion{1, 0, 6}));
  EXPECT_EQ(tally.samples(), 6);
  EXPECT_EQ(tally.skipped(), 4);
}

TEST(AccuracyTally, KnowsNothingWithoutSamples) {
  const AccuracyTally tally(2);
  EXPECT_TRUE(std::isnan(tally.accuracy()));
  EXPECT_EQ(tally.interval().low, 0);
  EXPECT_EQ(tally.interval().high, 1);
}

TEST(AccuracyTally, RefusesWhatDoesNotFitAndCountsNoneOfIt) {
  AccuracyTally tally(3);
  const auto refuses = [](const char* cause) {
    return fails_with(ErrorCode::invalid_argument, cause);
  };
  EXPECT_THAT([&] { tally.add(scores_of({1, 2}), 0); },
              refuses("3 classes, but got float32[1, 2]"));
  EXPECT_THAT([&] { tally.add(scores_of({1, 2, 3}), 3); }, refuses("class 3 is not among the 3"));
  EXPECT_THAT([&] { tally.add({DataType::float32, {3}, nullptr}, 0); }, refuses("null"));
  EXPECT_THAT([&] { tally.add_outcome({0, 2, 0}); }, refuses("cannot have rank 2"));
  EXPECT_THAT([&] { tally.merge(AccuracyTally(4)); }, refuses("4 classes cannot join one of 3"));
  EXPECT_THAT([&] { tally.hits(0); }, refuses("at least 1"));
  EXPECT_THAT([&] { tally.interval(1, 95); }, refuses("between 0 and 1"));
  EXPECT_EQ(tally.samples(), 0);
}

}  // namespace
}  // namespace pinnace
