#include "ops/cases.hpp"
#include "ops/concatenate.hpp"
#include "ops/depth_space.hpp"
#include "ops/gather.hpp"
#include "ops/pad.hpp"
#include "ops/reshape.hpp"
#include "ops/shape_of.hpp"
#include "ops/slice.hpp"
#include "ops/transpose.hpp"

namespace pinnace::test {
namespace {

using namespace ops;

constexpr std::int64_t kAny = kUnknown;

TEST(Movement, WorksForEveryDataType) {
  for (std::size_t index = 0; index < names_of(DataType{}).size(); ++index) {
    const auto dtype = static_cast<DataType>(index);
    SCOPED_TRACE(to_string(dtype));
    const Literal x = plain(dtype, {2, 2}, {1, 1, 0, 1});
    expect_output(Transpose{{1, 0}}, {x}, plain(dtype, {2, 2}, {1, 0, 1, 1}));
    expect_output(Gather{}, {x, i32({}, {1})}, plain(dtype, {2}, {0, 1}));
    expect_output(Pad{}, {x, i32({2, 2}, {0, 0, 1, 0})}, plain(dtype, {2, 3}, {0, 1, 1, 0, 0, 1}));
    expect_output(Unsqueeze{{0}}, {x}, plain(dtype, {1, 2, 2}, x.values));
  }
}

TEST(Reshape, FillsInWhatIsLeft) {
  const Literal x = q8(scaled(2, 3), {2, 3}, counting(6));
  expect_output(Reshape{}, {x, i32({2}, {-1, 2})}, q8(scaled(2, 3), {3, 2}, counting(6)));
  expect_output(Reshape{}, {f32({1, 1}, {7}), i64({0})}, f32({}, {7}));
  expect_output(Reshape{}, {f32({0, 4}), i32({2}, {2, -1})}, f32({2, 0}));
  expect_shape(Reshape{}, {f32({kAny, 1, 1, 64}), i32({2}, {-1, 64})}, {kAny, 64});
  expect_shape(Reshape{}, {x, i32({3})}, {kAny, kAny, kAny});
  expect_shape(Reshape{}, {x, i32({1})}, {6});
}

TEST(Reshape, Refuses) {
  const Literal x = f32({2, 3});
  expect_invalid(Reshape{}, {x, i32({1}, {5})}, "[2, 3] cannot be reshaped to [5]");
  expect_invalid(Reshape{}, {x, i32({2}, {4, -1})}, "cannot be reshaped");
  expect_invalid(Reshape{}, {f32({kAny, 3}), i32({1}, {4})}, "cannot be reshaped");
  expect_invalid(Reshape{}, {f32({0}), i32({2}, {0, -1})}, "cannot be reshaped");
  expect_invalid(Reshape{}, {x, i32({2}, {-1, -1})}, "more than one -1");
  expect_invalid(Reshape{}, {x, i32({2}, {-2, -3})}, "the dimension -2");
  expect_unsupported(Reshape{}, {x, i32({kAny})}, "unknown length");
  expect_unsupported(Reshape{}, {q8({{1, 2}, {0, 0}}, {2}), i32({1}, {2})}, "per axis");
  expect_refusal(ErrorCode::limit_exceeded, Reshape{}, {x, i32({9})}, "at most 8");
  expect_refusal(ErrorCode::limit_exceeded, Reshape{}, {x, i64({2}, {0x1p62, 4})}, "overflows");
}

TEST(Squeeze, DropsAndInsertsAxes) {
  expect_output(Squeeze{{-1, 0}}, {f32({1, 2, 1}, {1, 2})}, f32({2}, {1, 2}));
  expect_output(Unsqueeze{{-1, 0}}, {f32({2}, {1, 2})}, f32({1, 2, 1}, {1, 2}));
  expect_invalid(Squeeze{{0}}, {f32({2})}, "not of size 1");
  expect_invalid(Unsqueeze{{0, -3}}, {f32({2})}, "given twice");
}

TEST(Transpose, MovesAxesAndQuantization) {
  expect_output(Transpose{{2, 0, 1}}, {f32({2, 2, 3}, counting(12))},
                f32({3, 2, 2}, {0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11}));
  expect_output(Transpose{{1, 0}}, {q8({{1, 2}, {0, 0}, 1}, {1, 2}, {3, 4})},
                q8({{1, 2}, {0, 0}, 0}, {2, 1}, {3, 4}));
  expect_output(Transpose{}, {f32({}, {3})}, f32({}, {3}));
  expect_invalid(Transpose{{0, 0}}, {f32({2, 2})}, "given twice");
  expect_invalid(Transpose{{0, -1}}, {f32({2, 2})}, "negative");
  expect_invalid(Transpose{{0}}, {f32({2, 2})}, "does not fit");
}

TEST(Concatenate, JoinsAlongAnAxis) {
  expect_output(Concatenate{-1}, {f32({2, 1}, {0, 3}), f32({2, 0}), f32({2, 2}, {1, 2, 4, 5})},
                f32({2, 3}, counting(6)));
  expect_shape(Concatenate{}, {f32({kAny, kAny}), f32({1, 3})}, {kAny, 3});
  expect_invalid(Concatenate{}, {f32({1, kAny}), f32({1, 2}), f32({1, 3})}, "cannot be joined");
  expect_invalid(Concatenate{}, {f32({1}), i32({1})}, "cannot be joined");
  expect_invalid(Concatenate{}, {q8(scaled(1), {1}), q8(scaled(2), {1})}, "not quantized as");
}

TEST(DepthToSpace, IsTheInverseOfSpaceToDepth) {
  const Literal deep = f32({1, 1, 2, 8}, counting(16));
  const Literal wide = f32({1, 2, 4, 2}, {0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15});
  expect_output(DepthToSpace{2}, {deep}, wide);
  expect_output(SpaceToDepth{2}, {wide}, deep);
  expect_invalid(DepthToSpace{3}, {deep}, "blocks of 9");
  expect_invalid(SpaceToDepth{2}, {deep}, "blocks of 2");
  expect_invalid(SpaceToDepth{0}, {deep}, "block is 0");
}

TEST(Gather, PutsTheIndicesInPlaceOfTheAxis) {
  const Literal x = f32({2, 3}, counting(6));
  expect_output(Gather{1}, {x, i64({2, 1}, {2, 0})}, f32({2, 2, 1}, {2, 0, 5, 3}));
  expect_output(Gather{}, {x, i32({0})}, f32({0, 3}));
  expect_run_error(Gather{}, {f32({2}, {1, 2}), i32({}, {2})}, "index 2 is outside");
  expect_run_error(Gather{}, {f32({2}, {1, 2}), i32({}, {-1})}, "index -1 is outside");
  expect_invalid(Gather{}, {x, f32({1})}, "int32 or int64");
}

TEST(Pad, FillsInEachMode) {
  using enum Pad::Mode;
  const Literal x = f32({3}, {1, 2, 3});
  const Literal pads = i32({1, 2}, {2, 1});
  expect_output(Pad{}, {x, pads, f32({}, {9})}, f32({6}, {9, 9, 1, 2, 3, 9}));
  expect_output(Pad{reflect}, {x, pads}, f32({6}, {3, 2, 1, 2, 3, 2}));
  expect_output(Pad{symmetric}, {x, pads}, f32({6}, {2, 1, 1, 2, 3, 3}));
  expect_output(Pad{}, {q8(scaled(1, -7), {0}), pads}, q8(scaled(1, -7), {3}, {-7, -7, -7}));
  expect_invalid(Pad{reflect}, {f32({2}), pads}, "cannot pad an axis of size 2 by 2");
  expect_invalid(Pad{}, {x, i32({1, 2}, {-1, 0})}, "a pad is -1");
  expect_invalid(Pad{}, {x, i32({2, 2})}, "the shape [1, 2]");
  expect_invalid(Pad{}, {x, pads, f32({0})}, "one float32");
  expect_invalid(Pad{reflect}, {x, pads, f32({})}, "takes no value");
}

TEST(Slice, FollowsPython) {
  struct Row {
    double begin;
    double end;
    std::int64_t step;
    Values expected;
  };
  const Row rows[] = {
      {1, 4, 1, {1, 2, 3}},
      {-2, 99, 1, {3, 4}},
      {0, 5, 2, {0, 2, 4}},
      {3, 1, 1, {}},
      {99, -99, -2, {4, 2, 0}},
      {3, 0, -1, {3, 2, 1}},
      {-99, -1, -1, {}},
      {-0x1p63, 0x1p62, INT64_MAX, {0}},
      {-1, -0x1p63, INT64_MIN, {4}},
  };
  for (const auto& [begin, end, step, expected] : rows) {
    expect_output(Slice{{0}, {step}}, {f32({5}, counting(5)), i64({1}, {begin}), i64({1}, {end})},
                  f32({std::ssize(expected)}, expected));
  }
}

TEST(Slice, LeavesOtherAxesWhole) {
  const Literal x = f32({2, 2, 3}, counting(12));
  expect_output(Slice{{-1, 0}}, {x, i32({2}, {1, 1}), i32({2}, {3, 2})},
                f32({1, 2, 2}, {7, 8, 10, 11}));
  expect_shape(Slice{{1}}, {x, i32({1}), i32({1})}, {2, kAny, 3});
  expect_invalid(Slice{{0}, {0}}, {x, i32({1}), i32({1})}, "a step is 0");
  expect_invalid(Slice{{0, 1}, {1}}, {x, i32({2}), i32({2})}, "1 steps for 2 axes");
  expect_invalid(Slice{{0, 1}}, {x, i32({2}), i32({1})}, "the ends");
}

TEST(ShapeOf, ReadsNoElements) {
  expect_output(ShapeOf{DataType::int32}, {f32({2, 7})}, i32({2}, {2, 7}));
  expect_output(ShapeOf{}, {f32({})}, i64({0}));
  expect_invalid(ShapeOf{DataType::int32}, {q8({}, {std::int64_t{1} << 31})}, "does not fit int32");
}

}  // namespace
}  // namespace pinnace::test
