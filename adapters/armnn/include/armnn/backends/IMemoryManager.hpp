#pragma once

#include <memory>

namespace armnn {

/// Holds the memory of managed tensor handles, from before the first run until after the last.
class IMemoryManager {
 public:
  virtual ~IMemoryManager() = default;

  virtual void Acquire() = 0;
  virtual void Release() = 0;
};

using IMemoryManagerUniquePtr = std::unique_ptr<IMemoryManager>;

}  // namespace armnn
