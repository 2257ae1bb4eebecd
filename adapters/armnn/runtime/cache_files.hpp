#pragma once

// Arm NN keeps kernels and tunings in files that the application names, and Pinnace in a folder. So
// such a file is an archive of the folder.

#include <filesystem>
#include <map>
#include <string>

#include "runtime/notices.hpp"

namespace armnn::adapter {

/// The contents of a cache's files, by their names.
using Blobs = std::map<std::string, std::string>;

/// A file that is missing or empty has none. So has one that is not ours, with a notice.
Blobs read_archive(const std::filesystem::path& path, const Notices& notices);

/// Throws RuntimeException, and then leaves an old file as it was.
void write_archive(const std::filesystem::path& path, const Blobs& blobs);

/// A temporary cache.
class CacheFolder {
 public:
  /// Throws RuntimeException.
  explicit CacheFolder(const Blobs& blobs);
  CacheFolder(const CacheFolder&) = delete;
  ~CacheFolder();

  const std::filesystem::path& path() const { return path_; }
  Blobs contents() const;

 private:
  std::filesystem::path path_;
};

}  // namespace armnn::adapter
