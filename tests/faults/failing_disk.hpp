#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace pinnace::test {

enum class FileSystem {
  usual,
  no_nameless_files,  ///< As NFS and FAT.
  no_links,           ///< As for an application on Android, or where /proc is absent.
};

struct DiskFault {
  FileSystem file_system = FileSystem::usual;
  std::size_t successes = SIZE_MAX;  ///< The calls that are made before the disk is full.
  bool kills = false;                ///< Whether the next call ends the process instead.
};

/// While it lives, the calls by which our code makes, writes and names files meet `fault`. No call
/// writes more than a page, so that a fault may come in the middle of a file.
class FailingDisk {
 public:
  explicit FailingDisk(const DiskFault& fault);
  FailingDisk(const FailingDisk&) = delete;
  FailingDisk& operator=(const FailingDisk&) = delete;
  ~FailingDisk();

  /// The names of the calls so far.
  const std::vector<std::string>& calls() const { return calls_; }

  /// Returns whether the call may be made, and if not has set errno.
  bool admits(const char* call, bool is_supported = true);

  FileSystem file_system() const { return fault_.file_system; }

 private:
  DiskFault fault_;
  std::vector<std::string> calls_;
};

}  // namespace pinnace::test
