#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <span>

#include "pinnace/tensor.hpp"

namespace pinnace::python {

/// Holds the memory of a C-contiguous Python object in place. Making and dropping one need the GIL.
class Buffer {
 public:
  enum class Access { read, write };

  /// Throws if `object` is not C-contiguous, or does not allow `access`.
  Buffer(nanobind::handle object, Access access);
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&&) = delete;
  ~Buffer();

  std::span<const std::byte> bytes() const;

  /// The memory as elements of `dtype`, which the caller has checked.
  MutableTensorView view(DataType dtype) const;

 private:
  Py_buffer buffer_{};
};

}  // namespace pinnace::python
