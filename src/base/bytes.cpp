#include "base/bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <new>
#include <utility>

#include "base/allocator_scope.hpp"
#include "base/allowance.hpp"
#include "base/errors.hpp"

namespace pinnace {
namespace {

thread_local const Allocator* callers_allocator = nullptr;

std::atomic<std::size_t> bytes_in_use = 0;

/// Counts bytes as in use, in the process and under the allowance in force, while it lives.
class Charge {
 public:
  explicit Charge(std::size_t size) : allowance_(current_allowance()), size_(size) {
    if (allowance_) allowance_->take(size_);
    bytes_in_use += size_;
  }
  Charge(Charge&& other) noexcept
      : allowance_(std::move(other.allowance_)), size_(std::exchange(other.size_, 0)) {}
  Charge& operator=(Charge&&) = delete;
  ~Charge() {
    if (allowance_) allowance_->give_back(size_);
    bytes_in_use -= size_;
  }

 private:
  std::shared_ptr<Allowance> allowance_;
  std::size_t size_;
};

std::shared_ptr<std::byte> allocate_from(const Allocator& allocator, std::size_t size) {
  size = std::max<std::size_t>(size, 1);
  Charge charge(size);
  void* memory = nullptr;
  try {
    if (size <= PTRDIFF_MAX) memory = allocator->allocate(size, kAlignment);
  } catch (const std::exception& error) {
    fail(ErrorCode::out_of_memory, "the allocator refuses {} bytes: {}", size, error.what());
  }
  if (memory == nullptr) fail(ErrorCode::out_of_memory, "the allocator refuses {} bytes", size);
  std::shared_ptr<std::byte> owner(static_cast<std::byte*>(memory),
                                   [allocator, size, charge = std::move(charge)](void* data) {
                                     allocator->deallocate(data, size, kAlignment);
                                   });
  if (reinterpret_cast<std::uintptr_t>(memory) % kAlignment != 0) {
    fail(ErrorCode::invalid_argument, "the allocator does not align to {} bytes", kAlignment);
  }
  return owner;
}

std::shared_ptr<std::byte> allocate_aligned(std::size_t size, std::align_val_t alignment) {
  Charge charge(size);
  // The aligned operator rounds the size up, which would wrap around.
  void* memory = size > PTRDIFF_MAX ? nullptr : ::operator new(size, alignment, std::nothrow);
  if (memory == nullptr) fail(ErrorCode::out_of_memory, "cannot allocate {} bytes", size);
  return {static_cast<std::byte*>(memory),
          [alignment, charge = std::move(charge)](std::byte* data) {
            ::operator delete(data, alignment);
          }};
}

}  // namespace

AllocatorScope::AllocatorScope(const Allocator& allocator)
    : outer_(std::exchange(callers_allocator, allocator ? &allocator : nullptr)) {}

AllocatorScope::~AllocatorScope() { callers_allocator = outer_; }

Allocator current_allocator() {
  return callers_allocator != nullptr ? *callers_allocator : nullptr;
}

std::shared_ptr<std::byte> allocate(std::size_t size) {
  if (callers_allocator != nullptr) return allocate_from(*callers_allocator, size);
  return allocate_aligned(size, std::align_val_t{kAlignment});
}

std::size_t allocated_bytes() noexcept { return bytes_in_use; }

std::shared_ptr<std::byte> allocate_swept(std::size_t size) {
  if (callers_allocator != nullptr || size < kHugePageBytes / 2 || size > PTRDIFF_MAX) {
    return allocate(size);
  }
  // A last page that would be less than half used stays small.
  const std::size_t huge = (size + kHugePageBytes / 2) / kHugePageBytes * kHugePageBytes;
  std::shared_ptr<std::byte> memory =
      allocate_aligned(std::max(size, huge), std::align_val_t{kHugePageBytes});
#if defined(MADV_HUGEPAGE)
  madvise(memory.get(), huge, MADV_HUGEPAGE);  // Only advice: the memory serves if it is refused.
#endif
  return memory;
}

Bytes Bytes::copy_of(std::span<const std::byte> bytes) {
  std::shared_ptr<std::byte> copy = allocate(bytes.size());
  std::copy(bytes.begin(), bytes.end(), copy.get());
  return {std::move(copy), bytes.size()};
}

}  // namespace pinnace
