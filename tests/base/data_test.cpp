#include <sys/stat.h>

#include <cstdint>
#include <limits>

#include "base/mapped_file.hpp"
#include "base/sizes.hpp"
#include "pinnace/tensor.hpp"
#include "support/errors.hpp"
#include "support/temporary_file.hpp"

namespace pinnace {
namespace {

using test::fails_with;
using enum ErrorCode;

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

TEST(Sizes, RefuseOverflow) {
  EXPECT_EQ(checked_add(kLargest - 1, 1), kLargest);
  EXPECT_EQ(checked_multiply(-3, 7), -21);
  EXPECT_THAT([] { checked_add(kLargest, 1); }, fails_with(limit_exceeded, "overflows"));
  EXPECT_THAT([] { checked_multiply(kLargest, 2); }, fails_with(limit_exceeded, "overflows"));
}

TEST(Sizes, CountBytesUpToTheLimit) {
  EXPECT_EQ(byte_size(DataType::float32, {}), 4);
  EXPECT_EQ(byte_size(DataType::int16, {2, 3}), 12);
  EXPECT_EQ(byte_size(DataType::int64, {5, 0}), 0);
  EXPECT_EQ(byte_size(DataType::int16, {kMaxTensorBytes / 2}), kMaxTensorBytes);
  for (const Shape& shape :
       {Shape{kMaxTensorBytes / 2 + 1}, Shape{kLargest, kLargest}, Shape{0, kLargest}}) {
    EXPECT_THAT([&] { byte_size(DataType::int16, shape); }, fails_with(limit_exceeded, "limit"));
  }
  EXPECT_THAT([] { byte_size(DataType::int8, {kUnknown}); }, fails_with(invalid_argument, "[?]"));
}

TEST(Sizes, GiveExtentsStridesAndRoundings) {
  EXPECT_EQ(extent({2, 3, 5, 7}, 1, 3), 15);
  EXPECT_EQ(extent({2, 3}, 1, 1), 1);
  EXPECT_EQ(dense_strides({2, 3, 5}), (Shape{15, 5, 1}));
  EXPECT_EQ(divide_up<std::int64_t>(kLargest, 2), std::int64_t{1} << 62);
  EXPECT_EQ(round_up(0, 8), 0);
  EXPECT_EQ(round_up(16, 8), 16);
  EXPECT_EQ(round_up(17, 8), 24);
}

TEST(Shape, CountsAndPrintsUnknownDimensions) {
  EXPECT_EQ(Shape().element_count(), 1);
  EXPECT_EQ((Shape{2, 0}).element_count(), 0);
  EXPECT_EQ((Shape{2, kUnknown}).element_count(), kUnknown);
  EXPECT_NE((Shape{2}), (Shape{2, 0}));
  EXPECT_EQ(to_string(Shape()), "[]");
  EXPECT_EQ(to_string(TensorType{DataType::boolean, {kUnknown, 3}}), "bool[?, 3]");
}

TEST(Shape, HasALimitOnRank) {
  Shape shape{1, 2, 3, 4, 5, 6, 7, 8};
  EXPECT_THAT([&] { shape.push_back(9); }, fails_with(limit_exceeded, "at most 8 dimensions"));
  EXPECT_EQ(shape.back(), 8);
}

TEST(Tensor, StartsAsAlignedZeros) {
  const Tensor tensor(DataType::int32, {3, 5});
  EXPECT_EQ(tensor.values<std::int32_t>().size(), 15);
  for (const std::int32_t element : tensor.values<std::int32_t>()) EXPECT_EQ(element, 0);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(tensor.bytes().data()) % kAlignment, 0);
}

TEST(Tensor, SharesWithACopyButNotWithAView) {
  Tensor tensor({2}, std::vector<float>{1, 2});
  const Tensor shared = tensor;
  const Tensor copied(TensorView{tensor.dtype(), tensor.shape(), tensor.bytes().data()});
  tensor.values<float>()[0] = 9;
  EXPECT_EQ(shared.values<float>()[0], 9);
  EXPECT_EQ(copied.values<float>()[0], 1);
}

TEST(Tensor, RefusesWrongArguments) {
  const Tensor tensor(DataType::uint8, {2});
  const TensorView null{DataType::int8, {2}, nullptr};
  EXPECT_THAT([&] { tensor.values<float>(); }, fails_with(invalid_argument, "uint8, not float32"));
  EXPECT_THAT([&] { Tensor{null}.dtype(); }, fails_with(invalid_argument, "is null"));
  EXPECT_THAT([] { Tensor({2, 2}, std::vector<float>(3)).dtype(); },
              fails_with(invalid_argument, "holds 4 elements, but 3 were given"));
  EXPECT_TRUE(Tensor(TensorView{DataType::int8, {0}, nullptr}).bytes().empty());
}

TEST(MappedFile, LastsAsLongAsAPartOfIt) {
  Bytes part;
  {
    const test::TemporaryFile file("mapped", "abcd");
    const Bytes whole = map_file(file.path());
    ASSERT_EQ(whole.size(), 4);
    part = whole.share(whole.span().last(2));
  }
  EXPECT_EQ(std::string_view(reinterpret_cast<const char*>(part.data()), part.size()), "cd");
}

TEST(MappedFile, MayBeEmpty) {
  const Bytes bytes = map_file(test::TemporaryFile("empty", "").path());
  EXPECT_TRUE(bytes);
  EXPECT_EQ(bytes.size(), 0);
}

TEST(MappedFile, NamesWhyItCannotBeRead) {
  const test::TemporaryFile file("pipe", "");
  std::filesystem::remove(file.path());
  EXPECT_THAT([&] { map_file(file.path()); }, fails_with(unreadable_file, "No such file"));
  EXPECT_THAT([] { map_file(testing::TempDir()); }, fails_with(unreadable_file, "directory"));
  ASSERT_EQ(::mkfifo(file.path().c_str(), 0600), 0);
  EXPECT_THAT([&] { map_file(file.path()); }, fails_with(unreadable_file, "not a regular file"));
}

}  // namespace
}  // namespace pinnace
