#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "armnn/TypesUtils.hpp"
#include "armnn/backends/ITensorHandle.hpp"
#include "armnn/utility/Assert.hpp"

namespace armnn {

/// In bytes, for elements that lie densely.
TensorShape GetUnpaddedTensorStrides(const TensorInfo& info);

/// A dense tensor in host memory.
class ConstTensorHandle : public ITensorHandle {
 public:
  ConstTensorHandle(const ConstTensorHandle&) = delete;
  ConstTensorHandle& operator=(const ConstTensorHandle&) = delete;

  /// Throws unless T is void, a byte, or of the size and kind of an element.
  template <typename T>
  const T* GetConstTensor() const {
    using Element = std::conditional_t<std::is_void<T>::value, char, T>;
    CheckElementType(sizeof(Element), std::is_integral<Element>::value);
    return static_cast<const T*>(memory_);
  }
  const TensorInfo& GetTensorInfo() const { return info_; }

  void Manage() override {}
  ITensorHandle* GetParent() const override { return nullptr; }
  TensorShape GetShape() const override { return info_.GetShape(); }
  TensorShape GetStrides() const override { return GetUnpaddedTensorStrides(info_); }
  const void* Map(bool /*blocking*/ = true) const override { return memory_; }
  void Unmap() const override {}
  void CopyOutTo(void* memory) const override;
  void CopyInFrom(const void* memory) override;

 protected:
  ConstTensorHandle(TensorInfo info) : info_(std::move(info)) {}
  void SetConstMemory(const void* memory) { memory_ = memory; }

 private:
  void CheckElementType(std::size_t size, bool isInteger) const;

  TensorInfo info_;
  const void* memory_ = nullptr;
};

/// One that may be written.
class TensorHandle : public ConstTensorHandle {
 public:
  template <typename T>
  T* GetTensor() const {
    return const_cast<T*>(GetConstTensor<T>());
  }
  void CopyInFrom(const void* memory) override;

 protected:
  TensorHandle(TensorInfo info) : ConstTensorHandle(std::move(info)) {}
  void SetMemory(void* memory) { SetConstMemory(memory); }
};

/// One that owns its memory: a copy of what it is given, or else none until Allocate.
class ScopedTensorHandle : public TensorHandle {
 public:
  explicit ScopedTensorHandle(const TensorInfo& info) : TensorHandle(info) {}
  explicit ScopedTensorHandle(const ConstTensor& tensor);
  explicit ScopedTensorHandle(const ConstTensorHandle& other)
      : ScopedTensorHandle(ConstTensor(other.GetTensorInfo(), other.Map())) {}
  ScopedTensorHandle(const ScopedTensorHandle& other)
      : ScopedTensorHandle(static_cast<const ConstTensorHandle&>(other)) {}

  void Allocate() override;

 private:
  std::vector<std::max_align_t> storage_;
};

// These two refer to their maker's memory, and refuse to allocate.

class PassthroughTensorHandle : public TensorHandle {
 public:
  PassthroughTensorHandle(const TensorInfo& info, void* memory) : TensorHandle(info) {
    SetMemory(memory);
  }
  void Allocate() override;
};

class ConstPassthroughTensorHandle : public ConstTensorHandle {
 public:
  ConstPassthroughTensorHandle(const TensorInfo& info, const void* memory)
      : ConstTensorHandle(info) {
    SetConstMemory(memory);
  }
  void Allocate() override;
};

/// Unmaps its handle as it ends.
class ManagedConstTensorHandle {
 public:
  explicit ManagedConstTensorHandle(std::shared_ptr<ConstTensorHandle> handle)
      : handle_(std::move(handle)) {}
  ManagedConstTensorHandle(const ManagedConstTensorHandle&) = delete;
  ManagedConstTensorHandle& operator=(const ManagedConstTensorHandle&) = delete;
  ~ManagedConstTensorHandle() { Unmap(); }

  const TensorInfo& GetTensorInfo() const;
  const void* Map(bool blocking = true);
  void Unmap() {
    if (std::exchange(is_mapped_, false)) handle_->Unmap();
  }
  bool IsMapped() const { return is_mapped_; }

 private:
  std::shared_ptr<ConstTensorHandle> handle_;
  bool is_mapped_ = false;
};

// The names of older releases.
using ConstCpuTensorHandle = ConstTensorHandle;
using CpuTensorHandle = TensorHandle;
using ScopedCpuTensorHandle = ScopedTensorHandle;
using PassthroughCpuTensorHandle = PassthroughTensorHandle;
using ConstPassthroughCpuTensorHandle = ConstPassthroughTensorHandle;

}  // namespace armnn
