#include "ops/indexing.hpp"

#include "base/sizes.hpp"

namespace pinnace::ops {
namespace {

template <std::int64_t size>
void copy_row(const std::byte* from, std::int64_t stride, std::int64_t count, std::byte* to) {
#pragma GCC unroll 8
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * size, from + i * stride * size, size);
  }
}

}  // namespace

void copy_strided(Operand x, std::int64_t first, const Shape& shape, const Shape& strides,
                  Result y) {
  if (shape.element_count() == 0) return;
  if (shape.rank() == 0) return copy_elements(x, first, y, 0, 1);

  const auto size = static_cast<std::int64_t>(size_of(x.dtype()));
  const auto copy = size == 1   ? copy_row<1>
                    : size == 2 ? copy_row<2>
                    : size == 4 ? copy_row<4>
                                : copy_row<8>;
  const Shape rows(std::span(shape.begin(), shape.rank() - 1));
  for_each_index(rows, [&](std::int64_t row, const Shape& index) {
    copy(x.as<std::byte>() + (first + offset_of(index, strides)) * size, strides.back(),
         shape.back(), y.as<std::byte>() + row * shape.back() * size);
  });
}

void copy_permuted(Operand x, const Shape& shape, std::span<const std::int64_t> permutation,
                   Result y) {
  const Shape strides = dense_strides(shape);
  Shape permuted_shape;
  Shape permuted_strides;
  for (const std::int64_t axis : permutation) {
    permuted_shape.push_back(shape[axis]);
    permuted_strides.push_back(strides[axis]);
  }
  copy_strided(x, 0, permuted_shape, permuted_strides, y);
}

}  // namespace pinnace::ops
