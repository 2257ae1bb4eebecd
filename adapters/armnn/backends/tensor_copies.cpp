#include "backends/tensor_copies.hpp"

#include <cstring>

#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

/// Calls `copy(address in the tensor, dense offset, size)` for each unpadded stretch.
void for_each_stretch(const ITensorHandle& tensor, std::size_t bytes, const auto& copy) {
  if (bytes == 0) return;
  const TensorShape shape = tensor.GetShape(), strides = tensor.GetStrides();
  const std::size_t count = shape.GetNumElements();
  if (count == 0 || bytes % count != 0 || strides.GetNumDimensions() < shape.GetNumDimensions()) {
    fail<RuntimeException>("a tensor handle of ", bytes, " bytes has the shape ", shape,
                           " and the strides ", strides);
  }
  std::size_t stretch = bytes / count;
  unsigned outer_axes = shape.GetNumDimensions();
  while (outer_axes > 0 && strides[outer_axes - 1] == stretch) stretch *= shape[--outer_axes];

  auto* const first = static_cast<std::byte*>(const_cast<void*>(tensor.Map(true)));
  if (!first) fail<RuntimeException>("a tensor handle maps to null");
  for (std::size_t number = 0; number < bytes / stretch; ++number) {
    std::size_t offset = 0, rest = number;
    for (unsigned axis = outer_axes; axis-- > 0; rest /= shape[axis]) {
      offset += rest % shape[axis] * strides[axis];
    }
    copy(first + offset, number * stretch, stretch);
  }
  tensor.Unmap();
}

}  // namespace

void write_mapped(ITensorHandle& tensor, const void* from, std::size_t bytes) {
  for_each_stretch(tensor, bytes, [&](std::byte* place, std::size_t offset, std::size_t size) {
    std::memcpy(place, static_cast<const std::byte*>(from) + offset, size);
  });
}

void read_mapped(const ITensorHandle& tensor, void* to, std::size_t bytes) {
  for_each_stretch(tensor, bytes,
                   [&](const std::byte* place, std::size_t offset, std::size_t size) {
                     std::memcpy(static_cast<std::byte*>(to) + offset, place, size);
                   });
}

}  // namespace armnn::adapter
