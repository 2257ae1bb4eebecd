#include "base/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/errors.hpp"

namespace pinnace {
namespace {

[[noreturn]] void fail_with(int error_number) {
  fail(ErrorCode::unreadable_file, "cannot read the file: {}",
       std::generic_category().message(error_number));
}

class OpenFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  explicit OpenFile(const std::filesystem::path& path)
      : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) fail_with(errno);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace

Bytes map_file(const std::filesystem::path& path) {
  const OpenFile file(path);
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) fail_with(errno);
  if (S_ISDIR(status.st_mode)) fail_with(EISDIR);
  if (!S_ISREG(status.st_mode)) fail(ErrorCode::unreadable_file, "it is not a regular file");
  if (!std::in_range<std::size_t>(status.st_size)) fail_with(EFBIG);

  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return Bytes::copy_of({});  // mmap refuses an empty range.
  void* memory = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (memory == MAP_FAILED) fail_with(errno);
  const auto unmap = [memory, size](const std::byte*) { ::munmap(memory, size); };
  return {{static_cast<const std::byte*>(memory), unmap}, size};
}

}  // namespace pinnace
