#include "base/sizes.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace pinnace {

std::int64_t checked_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) {
    fail(ErrorCode::limit_exceeded, "the size {} + {} overflows", a, b);
  }
  return sum;
}

std::int64_t checked_multiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    fail(ErrorCode::limit_exceeded, "the size {} x {} overflows", a, b);
  }
  return product;
}

std::size_t byte_size(DataType dtype, const Shape& shape) {
  // An empty tensor is held to the limit too, as if its zeros were ones: strides and loops
  // multiply its other dimensions.
  auto bytes = static_cast<std::int64_t>(size_of(dtype));
  bool empty = false;
  for (const std::int64_t dimension : shape) {
    if (dimension < 0) {
      fail(ErrorCode::invalid_argument, "the shape {} has an unknown or negative dimension", shape);
    }
    empty = empty || dimension == 0;
    if (dimension > kMaxTensorBytes / bytes) {
      fail(ErrorCode::limit_exceeded, "{}{} is past the limit of {} MiB for one tensor", dtype,
           shape, kMaxTensorBytes >> 20);
    }
    bytes *= std::max<std::int64_t>(dimension, 1);
  }
  return empty ? 0 : static_cast<std::size_t>(bytes);
}

std::int64_t extent(const Shape& shape, std::size_t first, std::size_t last) {
  std::int64_t product = 1;
  for (std::size_t axis = first; axis < last; ++axis) {
    product = checked_multiply(product, shape[axis]);
  }
  return product;
}

Shape dense_strides(const Shape& shape) {
  Shape strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.rank(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

}  // namespace pinnace
