#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <span>

#include "pinnace/tensor.hpp"

namespace pinnace::python {

/// Holds the memory of a C-contiguous Python object in place. Making and dropping one need the GIL.
class Buffer {
 public:
  Buffer() = default;

  /// For reading. Throws if `object` is not C-contiguous.
  explicit Buffer(nanobind::handle object);

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&buffer_); }

  /// Fills an empty Buffer, if `object` is C-contiguous and, when that is asked for, writable.
  bool try_hold(nanobind::handle object, bool writable);

  nanobind::handle object() const { return buffer_.obj; }
  std::size_t rank() const { return buffer_.ndim; }
  std::span<const std::byte> bytes() const;

  /// The memory as elements of `dtype`, which the caller has checked.
  MutableTensorView view(DataType dtype) const;

 private:
  Py_buffer buffer_{};
};

}  // namespace pinnace::python
