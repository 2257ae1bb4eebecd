// Operators that read between elements, and those that relate whole rows. ONNX's tests cover their
// many modes.
#include <gtest/gtest.h>

#include "ops/attention.hpp"
#include "ops/cases.hpp"
#include "ops/determinant.hpp"
#include "ops/fft.hpp"
#include "ops/grid_sample.hpp"
#include "ops/non_max_suppression.hpp"
#include "ops/resample.hpp"
#include "ops/roi_align.hpp"

namespace pinnace::test {
namespace {

using namespace ops;

TEST(Resample, BlendsAndHoldsTheEdges) {
  const Literals inputs{f32({2}, {0, 4}), i64({}, {4}), f32({}, {2})};
  expect_output(Resample{.filter = Filter::linear}, inputs, f32({4}, {0, 1, 3, 4}));
  expect_invalid(Resample{.coordinates = Resample::Coordinates::crop}, inputs, "a region");
  expect_invalid(Resample{}, {f32({0}), i64({}, {4}), f32({})}, "an empty axis");
  expect_run_error(Resample{}, {f32({2}, {0, 4}), i64({}, {4}), f32({}, {0})}, "not positive");
}

TEST(GridSample, TreatsWhatIsOutside) {
  using enum GridSample::Outside;
  const Literals inputs{f32({1, 2, 1}, {2, 6}), f32({1, 3, 1}, {0, 2, -3})};
  expect_output(GridSample{Filter::linear, zeros, true}, inputs, f32({1, 3, 1}, {4, 3, 0}));
  expect_output(GridSample{Filter::linear, border, true}, inputs, f32({1, 3, 1}, {4, 6, 2}));
  expect_output(GridSample{Filter::linear, reflection, true}, inputs, f32({1, 3, 1}, {4, 4, 6}));
  expect_invalid(GridSample{}, {f32({1, 2, 1}), f32({1, 3, 2})}, "does not fit");
}

TEST(RoiAlign, AveragesSamplesOfTheRightImage) {
  const Literal images = f32({2, 1, 2, 1}, {0, 0, 2, 6});
  const Literal region = f32({1, 4}, {0, 0, 2, 1});
  expect_output(RoiAlign{}, {images, region, i64({1}, {1})}, f32({1, 1, 1, 1}, {4}));
  expect_run_error(RoiAlign{}, {images, region, i64({1}, {2})}, "of a batch of 2");
}

TEST(ClassSuppression, KeepsABoxThatOverlapsByTheThreshold) {
  const Literal boxes = f32({1, 2, 4}, {0, 0, 1, 2, 0, 0, 1, 1});
  const Literal scores = f32({1, 2, 2}, {0.5, 0.9, 0.8, 0.1});
  expect_outputs(ClassSuppression{}, {boxes, scores, i64({}, {9}), f32({}, {0.5}), f32({}, {0.2})},
                 {i64({4, 3}, {0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0}), i64({1}, {3})});
}

TEST(Fft, TakesAnyLength) {
  constexpr double kHeight = 0.8660254;
  const Literal impulse = f32({3, 2}, {0, 0, 1, 0, 0, 0});
  expect_output(Fft{}, {impulse}, f32({3, 2}, {1, 0, -0.5, -kHeight, -0.5, kHeight}));
  expect_invalid(Fft{}, {f32({3, 1})}, "length, 2");
}

TEST(Determinant, PivotsPastAZero) {
  expect_output(Determinant{}, {f32({2, 2, 2}, {0, 2, 3, 5, 1, 2, 2, 4})}, f32({2}, {-6, 0}));
  expect_invalid(Determinant{}, {f32({2, 3})}, "square");
}

TEST(Attention, AveragesTheValuesThatEachQuerySees) {
  const Literal level = f32({1, 1, 3, 1}, {0, 0, 0});
  const Literal values = f32({1, 1, 3, 1}, {2, 4, 12});
  expect_output(Attention{.keys_after = 0}, {level, level, values}, f32({1, 1, 3, 1}, {2, 3, 6}));
  expect_output(Attention{.keys_before = 1, .keys_after = 0, .zero_if_masked = true},
                {level, level, values, {}, i64({1}, {-1})}, f32({1, 1, 3, 1}, {0, 2, 3}));
  expect_invalid(Attention{}, {f32({1, 3, 1, 1}), f32({1, 2, 1, 1}), f32({1, 2, 1, 1})},
                 "cannot share");
  const Literal headless = f32({1, 0, 3, 1});
  expect_output(Attention{}, {headless, headless, headless}, headless);
  expect_invalid(Attention{}, {level, headless, headless}, "cannot share");
  expect_invalid(Attention{}, {level, level, values, f32({2, 3, 3})}, "must broadcast");
}

}  // namespace
}  // namespace pinnace::test
