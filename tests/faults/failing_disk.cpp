#include "faults/failing_disk.hpp"

#include <fcntl.h>
#include <sys/types.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdarg>

namespace pinnace::test {
namespace {

constinit FailingDisk* failing_disk = nullptr;

bool disk_admits(const char* call, FileSystem lacking_it) {
  return failing_disk == nullptr ||
         failing_disk->admits(call, failing_disk->file_system() != lacking_it);
}

bool disk_admits(const char* call) { return failing_disk == nullptr || failing_disk->admits(call); }

std::size_t part_of(std::size_t bytes) {
  return failing_disk == nullptr ? bytes : std::min<std::size_t>(bytes, 4096);
}

}  // namespace

FailingDisk::FailingDisk(const DiskFault& fault) : fault_(fault) { failing_disk = this; }

FailingDisk::~FailingDisk() { failing_disk = nullptr; }

bool FailingDisk::admits(const char* call, bool is_supported) {
  calls_.emplace_back(call);
  const bool has_room = calls_.size() <= fault_.successes;
  if (!has_room && fault_.kills) std::raise(SIGKILL);
  errno = has_room ? EOPNOTSUPP : ENOSPC;
  return has_room && is_supported;
}

// The linker sends each call of f to __wrap_f, and one of __real_f to f.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

int __real_linkat(int from_folder, const char* from, int to_folder, const char* to, int flags);
int __real_open(const char* path, int flags, ...);
int __real_rename(const char* from, const char* to);
ssize_t __real_sendfile(int to, int from, off_t* offset, std::size_t size);
ssize_t __real_write(int file, const void* data, std::size_t size);

// No test cuts the power, so none need wait for the disk.
int __wrap_fsync(int /*file*/) { return disk_admits("fsync") ? 0 : -1; }

int __wrap_linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  if (!disk_admits("linkat", FileSystem::no_links)) return -1;
  return __real_linkat(from_folder, from, to_folder, to, flags);
}

int __wrap_open(const char* path, int flags, ...) {
  const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  if (!is_nameless && (flags & O_CREAT) == 0) return __real_open(path, flags);
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  const bool is_admitted =
      is_nameless ? disk_admits("open", FileSystem::no_nameless_files) : disk_admits("open");
  return is_admitted ? __real_open(path, flags, mode) : -1;
}

int __wrap_rename(const char* from, const char* to) {
  return disk_admits("rename") ? __real_rename(from, to) : -1;
}

ssize_t __wrap_sendfile(int to, int from, off_t* offset, std::size_t size) {
  return disk_admits("sendfile") ? __real_sendfile(to, from, offset, part_of(size)) : -1;
}

ssize_t __wrap_write(int file, const void* data, std::size_t size) {
  return disk_admits("write") ? __real_write(file, data, part_of(size)) : -1;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace pinnace::test
