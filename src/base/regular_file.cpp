#include "base/regular_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "base/mapped_file.hpp"

namespace pinnace {
namespace {

[[noreturn]] void fail_with(int error_number) {
  fail(ErrorCode::unreadable_file, "cannot read the file: {}",
       std::generic_category().message(error_number));
}

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
RegularFile::RegularFile(const std::filesystem::path& path)
    : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail_with(errno);
}

RegularFile::~RegularFile() { ::close(descriptor_); }

std::size_t RegularFile::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail_with(errno);
  if (S_ISDIR(status.st_mode)) fail_with(EISDIR);
  if (!S_ISREG(status.st_mode)) fail(ErrorCode::unreadable_file, "it is not a regular file");
  if (!std::in_range<std::size_t>(status.st_size)) fail_with(EFBIG);
  return static_cast<std::size_t>(status.st_size);
}

Bytes RegularFile::map() const {
  const std::size_t length = size();
  if (length == 0) return Bytes::copy_of({});  // mmap refuses an empty range.
  void* memory = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (memory == MAP_FAILED) fail_with(errno);
  auto* start = static_cast<std::byte*>(memory);
  return {{start, Unmap{start, length}}, length};
}

Bytes RegularFile::read() const {
  const std::size_t length = size();
  std::shared_ptr<std::byte> memory = allocate(length);
  std::size_t filled = 0;
  while (filled < length) {
    const ssize_t count =
        ::pread(descriptor_, memory.get() + filled, length - filled, static_cast<off_t>(filled));
    if (count == 0) break;  // It has just become shorter.
    if (count < 0 && errno != EINTR) fail_with(errno);
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return {std::move(memory), filled};
}

}  // namespace pinnace
