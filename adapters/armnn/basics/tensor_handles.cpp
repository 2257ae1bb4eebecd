#include <cstring>

#include "armnn/backends/TensorHandle.hpp"
#include "basics/conversions.hpp"
#include "basics/errors.hpp"

namespace armnn {

TensorShape GetUnpaddedTensorStrides(const TensorInfo& info) {
  TensorShape strides(info.GetNumDimensions());
  unsigned stride = GetDataTypeSize(info.GetDataType());
  for (unsigned axis = info.GetNumDimensions(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= info.GetShape()[axis];
  }
  return strides;
}

void ConstTensorHandle::CheckElementType(std::size_t size, bool isInteger) const {
  const DataType type = info_.GetDataType();
  const bool holds_floats =
      type == DataType::Float32 || type == DataType::Float16 || type == DataType::BFloat16;
  if (size == 1 || (size == GetDataTypeSize(type) && isInteger != holds_floats)) return;
  adapter::fail<Exception>("a tensor of ", adapter::describe(info_), " is read as another type");
}

void ConstTensorHandle::CopyOutTo(void* memory) const {
  std::memcpy(memory, memory_, info_.GetNumBytes());
}

void ConstTensorHandle::CopyInFrom(const void* /*memory*/) {
  adapter::fail("a constant tensor cannot be written");
}

void TensorHandle::CopyInFrom(const void* memory) {
  std::memcpy(GetTensor<void>(), memory, GetTensorInfo().GetNumBytes());
}

ScopedTensorHandle::ScopedTensorHandle(const ConstTensor& tensor) : TensorHandle(tensor.GetInfo()) {
  if (!tensor.GetMemoryArea()) return;
  ScopedTensorHandle::Allocate();
  TensorHandle::CopyInFrom(tensor.GetMemoryArea());
}

void ScopedTensorHandle::Allocate() {
  if (!storage_.empty()) adapter::fail("the tensor is allocated already");
  storage_.resize(GetTensorInfo().GetNumBytes() / sizeof(std::max_align_t) + 1);
  SetMemory(storage_.data());
}

void PassthroughTensorHandle::Allocate() {
  adapter::fail("a passthrough tensor cannot be allocated");
}

void ConstPassthroughTensorHandle::Allocate() {
  adapter::fail("a passthrough tensor cannot be allocated");
}

const TensorInfo& ManagedConstTensorHandle::GetTensorInfo() const {
  if (!handle_) adapter::fail<NullPointerException>("the tensor handle is null");
  return handle_->GetTensorInfo();
}

const void* ManagedConstTensorHandle::Map(bool blocking) {
  if (!handle_) adapter::fail<NullPointerException>("the tensor handle is null");
  const void* memory = handle_->Map(blocking);
  is_mapped_ = true;
  return memory;
}

}  // namespace armnn
