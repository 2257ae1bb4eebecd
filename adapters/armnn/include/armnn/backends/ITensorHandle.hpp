#pragma once

#include <memory>

#include "armnn/MemorySources.hpp"
#include "armnn/Tensor.hpp"
#include "armnn/utility/IgnoreUnused.hpp"

namespace armnn {

/// A tensor's memory, wherever it is.
class ITensorHandle {
 public:
  virtual ~ITensorHandle() = default;

  /// With a memory manager, a tensor lives from Manage to Allocate. Without, Allocate gives it
  /// memory.
  virtual void Manage() = 0;
  virtual void Allocate() = 0;

  /// The tensor of which this is a part, or null.
  virtual ITensorHandle* GetParent() const = 0;
  virtual TensorShape GetShape() const = 0;
  /// In bytes.
  virtual TensorShape GetStrides() const = 0;

  virtual const void* Map(bool blocking = true) const = 0;
  virtual void Unmap() const = 0;
  void* Map(bool blocking = true) {
    return const_cast<void*>(static_cast<const ITensorHandle*>(this)->Map(blocking));
  }

  virtual void CopyOutTo(void* memory) const = 0;
  virtual void CopyInFrom(const void* memory) = 0;

  virtual MemorySourceFlags GetImportFlags() const { return 0; }
  virtual bool CanBeImported(void* /*memory*/, MemorySource /*source*/) { return false; }
  virtual bool Import(void* /*memory*/, MemorySource /*source*/) { return false; }
  virtual void Unimport() {}

  /// A handle that sees the same memory as another tensor, or null.
  virtual std::shared_ptr<ITensorHandle> DecorateTensorHandle(const TensorInfo& /*info*/) {
    return nullptr;
  }
};

}  // namespace armnn
