#pragma once

#include <cstddef>

#include "armnn/MemorySources.hpp"
#include "armnn/utility/IgnoreUnused.hpp"

namespace armnn {

class ICustomAllocator {
 public:
  virtual ~ICustomAllocator() = default;

  virtual void* allocate(std::size_t size, std::size_t alignment) = 0;
  virtual void free(void* memory) = 0;
  virtual MemorySource GetMemorySourceType() = 0;
  virtual void* GetMemoryRegionAtOffset(void* /*memory*/, std::size_t /*offset*/,
                                        std::size_t /*alignment*/ = 0) {
    throw UnimplementedException("this allocator has no GetMemoryRegionAtOffset");
  }
};

}  // namespace armnn
