#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "pinnace/export.hpp"
#include "pinnace/types.hpp"

namespace pinnace {

/// Elements that the caller owns and Pinnace reads: dense, in row-major order.
struct TensorView {
  DataType dtype = DataType::float32;
  Shape shape;
  const void* data = nullptr;
};

/// Elements that the caller owns and Pinnace writes.
struct MutableTensorView {
  DataType dtype = DataType::float32;
  Shape shape;
  void* data = nullptr;

  operator TensorView() const noexcept { return {dtype, shape, data}; }
};

/// A dense, row-major tensor that owns its elements. Copies share them.
class PINNACE_API Tensor {
 public:
  /// A tensor of zeros. Every dimension must be known.
  Tensor(DataType dtype, const Shape& shape);

  /// A copy of what `view` points to.
  explicit Tensor(const TensorView& view);

  /// A copy of `elements`, of which there must be as many as `shape` holds.
  template <class T>
  Tensor(const Shape& shape, const std::vector<T>& elements) : Tensor(dtype_of<T>(), shape) {
    check_count(elements.size());
    T* next = values<T>().data();
    for (const T element : elements) *next++ = element;
  }

  DataType dtype() const noexcept { return dtype_; }
  const Shape& shape() const noexcept { return shape_; }
  std::span<std::byte> bytes() noexcept { return {storage_.get(), size_}; }
  std::span<const std::byte> bytes() const noexcept { return {storage_.get(), size_}; }

  /// The elements. Throws unless `T` is the tensor's type.
  template <class T>
  std::span<T> values() {
    check_dtype(dtype_of<T>());
    return {reinterpret_cast<T*>(storage_.get()), size_ / sizeof(T)};
  }
  template <class T>
  std::span<const T> values() const {
    check_dtype(dtype_of<T>());
    return {reinterpret_cast<const T*>(storage_.get()), size_ / sizeof(T)};
  }

  operator TensorView() const noexcept { return {dtype_, shape_, storage_.get()}; }
  operator MutableTensorView() & noexcept { return {dtype_, shape_, storage_.get()}; }

 private:
  void check_dtype(DataType asked) const;
  void check_count(std::size_t given) const;

  DataType dtype_;
  Shape shape_;
  std::size_t size_;
  std::shared_ptr<std::byte> storage_;
};

}  // namespace pinnace
