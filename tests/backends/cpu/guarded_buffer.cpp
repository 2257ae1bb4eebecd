#include "backends/cpu/guarded_buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>

#include "base/sizes.hpp"

namespace pinnace::test {

GuardedBuffer::GuardedBuffer(std::size_t size, Side touching) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t usable = round_up(size, page);
  const std::size_t mapped = usable + 2 * page;
  void* memory = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {memory, [mapped](void* start) { munmap(start, mapped); }};

  std::byte* first = static_cast<std::byte*>(memory) + page;
  // Linux accepts an empty range here, but qemu does not.
  if (usable != 0 && mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  std::memset(first, 0xFF, usable);
  bytes_ = {touching == Side::start ? first : first + usable - size, size};
}

}  // namespace pinnace::test
