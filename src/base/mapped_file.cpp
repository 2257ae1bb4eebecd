#include "base/mapped_file.hpp"

#include <sys/mman.h>

#include "base/regular_file.hpp"

namespace pinnace {

Bytes map_file(const std::filesystem::path& path) { return RegularFile(path).map(); }

void Unmap::operator()(const std::byte* /*data*/) const { ::munmap(start, size); }

void release_mapped_pages(const Bytes& bytes, std::size_t offset, std::size_t size) {
  const Unmap* mapping = std::get_deleter<Unmap>(bytes.owner());
  if (mapping == nullptr) return;
  const auto first = static_cast<std::size_t>(bytes.data() - mapping->start) + offset;
  // A fault maps the pages around it too, so those before this part may have come back.
  const std::size_t from = first / kHugePageBytes * kHugePageBytes;
  ::madvise(mapping->start + from, first + size - from, MADV_DONTNEED);
}

}  // namespace pinnace
