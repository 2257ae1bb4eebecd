#pragma once

#include <filesystem>

#include "base/bytes.hpp"

namespace pinnace {

/// Maps a regular file for reading. Fails with `unreadable_file` and the cause; the caller adds the
/// path.
Bytes map_file(const std::filesystem::path& path);

/// Owns a mapping for reading.
struct Unmap {
  std::byte* start;
  std::size_t size;

  void operator()(const std::byte* /*data*/) const;
};

/// If `bytes` lie in such a mapping, takes the pages under a part of them out of the process's
/// memory. They come back if they are read again.
void release_mapped_pages(const Bytes& bytes, std::size_t offset, std::size_t size);

}  // namespace pinnace
