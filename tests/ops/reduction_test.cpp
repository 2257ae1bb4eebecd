// What the comparisons with LiteRT cannot reach: attributes that TFLite lacks, and bad input.

#include "ops/cases.hpp"
#include "ops/cumulative_reduce.hpp"
#include "ops/non_max_suppression.hpp"
#include "ops/normalize.hpp"
#include "ops/pool.hpp"
#include "ops/real_fft.hpp"
#include "ops/reduce.hpp"
#include "ops/reduce_window.hpp"
#include "ops/segment_reduce.hpp"
#include "ops/softmax.hpp"
#include "ops/top_k.hpp"
#include "ops/unpool.hpp"

namespace pinnace::test {
namespace {

using namespace ops;

TEST(Reduce, TakesComputedAxesAndBooleans) {
  const Literal x = f32({2, 3}, counting(6));
  expect_output(Reduce{.keep_dims = true}, {x, i32({2}, {1, -1})}, f32({2, 1}, {3, 12}));
  expect_shape(Reduce{}, {x, i32({1})}, {kUnknown});
  expect_unsupported(Reduce{}, {x, i32({kUnknown})}, "number of axes");
  expect_unsupported(Reduce{}, {x, i32({2}, {1, -1})}, "may not repeat");
  expect_invalid(Reduce{.axes = {0}}, {x, i32({1})}, "both");
  expect_unsupported(Reduce{.axes = {0}}, {plain(DataType::boolean, {2})}, "bool");
}

TEST(ReduceWindow, SlidesAlongEveryAxis) {
  const Literal x = f32({2, 3}, counting(6));
  expect_output(ReduceWindow{Reduce::Kind::mean, {2, 2}}, {x}, f32({1, 2}, {2, 3}));
  expect_shape(ReduceWindow{.kernel = {3, 1}}, {x}, {0, 3});
  expect_invalid(ReduceWindow{.kernel = {1}}, {x}, "each axis");
  expect_invalid(ReduceWindow{.kernel = {1, 1}}, {x, i32({})}, "initial value");
}

TEST(SegmentReduce, ChecksItsIds) {
  const SegmentReduce mean{Reduce::Kind::mean};
  const Literal x = f32({4}, {1, 2, 4, 8});
  expect_output(mean, {x, i32({4}, {1, -1, 0, 1}), i32({}, {2})}, f32({2}, {4, 4.5}));
  expect_run_error(mean, {x, i32({4}, {0, 0, 2, 0}), i32({}, {2})}, "the id 2");
  expect_invalid(mean, {x, i32({3}), i32({}, {2})}, "not the start");
  expect_invalid(mean, {x, i32({4}), i32({}, {-1})}, "number of segments");
}

TEST(CumulativeReduce, RefusesQuantizedValues) {
  expect_output(CumulativeReduce{0, true, true}, {i32({3}, {1, 2, 4})}, i32({3}, {6, 4, 0}));
  expect_unsupported(CumulativeReduce{}, {q8(scaled(1), {3})}, "quantized int8");
}

TEST(TopK, BreaksTiesByIndexAndTakesNanForTheLargest) {
  const Literal x = f32({3, 2}, {kNan, 2, 5, 1, -7, 1});
  expect_outputs(TopK{ArgReduce::Kind::min, 0}, {x, i32({}, {2})},
                 {f32({2, 2}, {-7, 1, 5, 1}), i64({2, 2}, {2, 1, 1, 2})});
  expect_outputs(TopK{ArgReduce::Kind::max, 0}, {x, i32({}, {2})},
                 {f32({2, 2}, {kNan, 2, 5, 1}), i64({2, 2}, {0, 0, 1, 1})});
  expect_invalid(TopK{}, {x, i32({}, {3})}, "k is 3");
  expect_invalid(TopK{}, {x, i32({2})}, "one number");
}

TEST(Softmax, TakesALogarithmAlongAnyAxis) {
  expect_output(Softmax{.axis = 0, .log = true}, {f32({2, 2}, {0, 0, 0, -1000})},
                f32({2, 2}, {-0.69314718, 0, -0.69314718, -1000}));
  expect_invalid(Softmax{.to_int16 = true}, {f32({2})}, "to_int16");
}

TEST(Normalize, HasThreeKinds) {
  using enum Normalize::Kind;
  // The first column has a mean of 4, a variance of 9 and a mean square of 25.
  const Literal x = f32({2, 2}, {1, 0, 7, 0});
  expect_output(Normalize{standard, {0}, 7}, {x}, f32({2, 2}, {-0.75, 0, 0.75, 0}));
  expect_output(Normalize{rms, {0}, 39}, {x}, f32({2, 2}, {0.125, 0, 0.875, 0}));
  expect_output(Normalize{l2, {1}, 4}, {x}, f32({2, 2}, {0.5, 0, 1, 0}));
  expect_invalid(Normalize{.axes = {1, -1}}, {x}, "twice");
  expect_invalid(Normalize{.epsilon = -1}, {x}, "epsilon");
}

TEST(LocalNormalize, SumsOverSeveralAxes) {
  // Each window holds an element and those after it: sums of squares of 30, 20, 25 and 16.
  expect_output(LocalNormalize{{0, 1}, 2, 0, 1, 1}, {f32({2, 2}, {1, 2, 3, 4})},
                f32({2, 2}, {1. / 30, 0.1, 0.12, 0.25}));
  expect_invalid(LocalNormalize{.size = 0}, {f32({2})}, "size is 0");
}

TEST(Pool, CountsThePaddingButNotTheOverhang) {
  using enum Pool::Kind;
  // The windows are (pad, 3, 6), (6, 9, 12) and (12, pad, overhang).
  const Window window{.strides = {2}, .pads_before = {1}, .pads_after = {1}};
  const Literal x = f32({1, 4, 1}, {3, 6, 9, 12});
  expect_output(Pool{average, {3}, window, kFixed, true, true}, {x}, f32({1, 3, 1}, {3, 9, 6}));
  expect_output(Pool{average, {3}, window, kFixed, false, true}, {x}, f32({1, 3, 1}, {4.5, 9, 12}));
  expect_output(Pool{average, {3}, window, kFixed, true}, {q8(scaled(1, 10), {1, 2, 1}, {13, 16})},
                q8(scaled(1, 10), {1, 1, 1}, {13}));
  // No window starts on the padding after the input, and the only window may overhang.
  expect_shape(Pool{max, {2}, window, kFixed, false, true}, {f32({1, 3, 1})}, {1, 2, 1});
  expect_shape(Pool{max, {3}, {.strides = {2}}, kFixed, false, true}, {f32({1, 2, 1})}, {1, 1, 1});
}

TEST(Unpool, UndoesAMaxPool) {
  const Window window{.strides = {2}, .pads_before = {1}};
  const Literal taps = i32({1, 3, 1}, {1, 1, 0});
  expect_output(ArgPool{{2}, window}, {f32({1, 5, 1}, {-1, 2, 3, 4, 4})}, taps);
  const Literal x = f32({1, 3, 1}, {-1, 3, 4});
  expect_output(Unpool{{2}, window}, {x, taps}, f32({1, 5, 1}, {-1, 0, 3, 4, 0}));
  expect_run_error(Unpool{{2}, window}, {x, i32({1, 3, 1}, {0, 2, 0})}, "the tap 2");
}

TEST(NonMaxSuppression, PicksAFlatBoxOnce) {
  Literals inputs{f32({3, 4}, {0, 0, 1, 1, 1, 1, 0, 0, 2, 2, 2, 3}), f32({3}, {0.5, 0.5, 0.25}),
                  i32({}, {3}), f32({}, {0.5}), f32({}, {0})};
  expect_outputs(NonMaxSuppression{}, inputs,
                 {i32({3}, {0, 2, 0}), f32({3}, {0.5, 0.25, 0}), i32({}, {2})});
  inputs.push_back(f32({}, {-1}));
  expect_run_error(NonMaxSuppression{}, inputs, "sigma is -1");
  inputs[1] = f32({2});
  expect_invalid(NonMaxSuppression{}, inputs, "4 numbers for each");
}

TEST(RealFft, TakesPowersOfTwo) {
  expect_shape(RealFft{}, {f32({3, 5, 6}), i32({1}, {8})}, {3, 5, 5});
  expect_unsupported(RealFft{}, {f32({6}), i32({1}, {6})}, "power of two");
  expect_invalid(RealFft{}, {f32({4}), i32({2}, {1, 4})}, "2 lengths");
}

}  // namespace
}  // namespace pinnace::test
