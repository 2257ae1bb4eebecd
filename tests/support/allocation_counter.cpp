// operator new ends in malloc or aligned_alloc, so it is enough to watch the C library.

#include "support/allocation_counter.hpp"

#include <atomic>
#include <cerrno>
#include <cstdint>

namespace {

constinit std::atomic<std::size_t> allocations = 0;
constinit std::atomic<std::size_t> refused_allocation = SIZE_MAX;

/// Counts an allocation, and returns whether it may succeed.
bool admit() { return allocations++ != refused_allocation; }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#if defined(PINNACE_SANITIZED)

// A sanitizer has its own allocator, which calls this.
extern "C" __attribute__((visibility("default"))) void __sanitizer_malloc_hook(
    const volatile void* /*memory*/, std::size_t /*size*/) {
  refused_allocation = SIZE_MAX;
  admit();
}

#else

// glibc lets a program replace these, and has second names for its own.
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept { return admit() ? __libc_malloc(size) : nullptr; }
void* calloc(std::size_t nmemb, std::size_t size) noexcept {
  return admit() ? __libc_calloc(nmemb, size) : nullptr;
}
void* realloc(void* ptr, std::size_t size) noexcept {
  return admit() ? __libc_realloc(ptr, size) : nullptr;
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return admit() ? __libc_memalign(alignment, size) : nullptr;
}
int posix_memalign(void** memptr, std::size_t alignment, std::size_t size) noexcept {
  *memptr = aligned_alloc(alignment, size);
  return *memptr != nullptr ? 0 : ENOMEM;
}
}
#pragma GCC visibility pop

#endif
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace pinnace::test {

std::size_t count_allocations(FunctionRef<void()> work) {
  const std::size_t before = allocations;
  work();
  return allocations - before;
}

bool refuse_allocation(std::size_t successes, FunctionRef<void()> work) {
  refused_allocation = allocations + successes;
  work();
  return refused_allocation.exchange(SIZE_MAX) < allocations;
}

}  // namespace pinnace::test
