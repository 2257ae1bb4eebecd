#pragma once

#include <memory>
#include <memory_resource>

namespace pinnace {

using Allocator = std::shared_ptr<std::pmr::memory_resource>;

/// Has this thread's allocate() and allocate_swept() draw on `allocator` until the end of the
/// scope, or on the system if that is null. What they return holds a share of it.
class AllocatorScope {
 public:
  explicit AllocatorScope(const Allocator& allocator);
  AllocatorScope(const AllocatorScope&) = delete;
  AllocatorScope& operator=(const AllocatorScope&) = delete;
  ~AllocatorScope();

 private:
  const Allocator* outer_;
};

/// That of the innermost scope, or null.
Allocator current_allocator();

}  // namespace pinnace
