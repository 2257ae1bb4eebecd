#include "buffer.hpp"

namespace pinnace::python {

// No format is asked for, as NumPy has none to give for bfloat16.

Buffer::Buffer(nanobind::handle object) {
  if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_C_CONTIGUOUS) != 0) {
    throw nanobind::python_error();
  }
}

bool Buffer::try_hold(nanobind::handle object, bool writable) {
  const int flags = PyBUF_C_CONTIGUOUS | (writable ? PyBUF_WRITABLE : 0);
  if (PyObject_GetBuffer(object.ptr(), &buffer_, flags) == 0) return true;
  PyErr_Clear();
  return false;
}

std::span<const std::byte> Buffer::bytes() const {
  return {static_cast<const std::byte*>(buffer_.buf), static_cast<std::size_t>(buffer_.len)};
}

MutableTensorView Buffer::view(DataType dtype) const {
  MutableTensorView view{.dtype = dtype, .data = buffer_.buf};
  for (int axis = 0; axis < buffer_.ndim; ++axis) view.shape.push_back(buffer_.shape[axis]);
  return view;
}

}  // namespace pinnace::python
