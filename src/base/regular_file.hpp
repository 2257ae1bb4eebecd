#pragma once

#include <cstddef>
#include <filesystem>

#include "base/bytes.hpp"

namespace pinnace {

/// A file that is open for reading. Each call fails with `unreadable_file` and the cause; the
/// caller adds the path.
class RegularFile {
 public:
  explicit RegularFile(const std::filesystem::path& path);
  RegularFile(const RegularFile&) = delete;
  RegularFile& operator=(const RegularFile&) = delete;
  ~RegularFile();

  /// Its bytes where they lie. To touch one that has since been cut off the file raises SIGBUS.
  Bytes map() const;

  /// A copy of its bytes, from allocate(), which nothing that happens to the file can change.
  Bytes read() const;

 private:
  std::size_t size() const;

  int descriptor_;
};

}  // namespace pinnace
