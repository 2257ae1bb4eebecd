#pragma once
#include <cstddef>
#include <memory>
#include <span>
#include <vector>
#include "pinnace/export.hpp"
#include "pinnace/types.hpp"
namespace pinnace {
struct TensorView {
  DataType dtype = DataType::float32;
  Shape shape;
  const void* data = nullptr;
};
struct MutableTensorView {
  DataType dtype = DataType::float32;
  Shape shape;
  void* data = nullptr;
  operator TensorView() const noexcept { return {dtype, shape, data}; }
};
class PINNACE_API Tensor {
 public:
  Tensor(DataType dtype, const Shape& shape);
  explicit Tensor(const TensorView& view);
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
