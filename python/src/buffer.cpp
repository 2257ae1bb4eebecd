#include "buffer.hpp"

#include <utility>

namespace pinnace::python {

Buffer::Buffer(nanobind::handle object, Access access) {
  // No format is asked for, as NumPy has none to give for bfloat16.
  const int flags = PyBUF_C_CONTIGUOUS | (access == Access::write ? PyBUF_WRITABLE : 0);
  if (PyObject_GetBuffer(object.ptr(), &buffer_, flags) != 0) throw nanobind::python_error();
}

Buffer::Buffer(Buffer&& other) noexcept : buffer_(std::exchange(other.buffer_, {})) {}

Buffer::~Buffer() { PyBuffer_Release(&buffer_); }

std::span<const std::byte> Buffer::bytes() const {
  return {static_cast<const std::byte*>(buffer_.buf), static_cast<std::size_t>(buffer_.len)};
}

MutableTensorView Buffer::view(DataType dtype) const {
  MutableTensorView view{.dtype = dtype, .data = buffer_.buf};
  for (int axis = 0; axis < buffer_.ndim; ++axis) view.shape.push_back(buffer_.shape[axis]);
  return view;
}

}  // namespace pinnace::python
