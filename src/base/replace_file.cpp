#include "base/replace_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <optional>
#include <system_error>
#include <utility>

#include "base/errors.hpp"

namespace pinnace {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(int error_number) {
  fail(ErrorCode::unwritable_file, "cannot write the file: {}",
       std::generic_category().message(error_number));
}

/// The status of the file that `path` leads to, if there is one. It must be fit to be written.
std::optional<struct stat> find_old_file(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) fail_to_write(errno);
    return std::nullopt;
  }
  if (S_ISDIR(status.st_mode)) fail_to_write(EISDIR);
  if (!S_ISREG(status.st_mode)) fail(ErrorCode::unwritable_file, "it is not a regular file");
  // Renaming asks only for the folder's permission, and would defeat a file's write protection.
  if (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail_to_write(errno);
  return status;
}

/// Unlike fs::canonical, this also follows a link to a file that is yet to be made.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;  // As in Linux.
  for (int links = 0; links <= kMostLinks; ++links) {
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(path, is_no_link);
    if (is_no_link) return path;
    path = path.parent_path() / target;
  }
  fail_to_write(ELOOP);
}

/// A new file, which is removed again unless it takes another's place.
class Draft {
 public:
  // mkstemp would ignore the umask, which a thread has no safe way to read.
  Draft(const fs::path& folder, mode_t mode) {
    for (unsigned attempt = 0; descriptor_ < 0; ++attempt) {
      path_ = folder / fmt::format(".pinnace-{}-{}", ::getpid(), attempt);
      descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      if (descriptor_ < 0 && errno != EEXIST) fail_to_write(errno);
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!path_.empty()) ::unlink(path_.c_str());
  }

  /// As far as the user and the file system may: only root can give a file away, and FAT has no
  /// permissions.
  void take_permissions(const struct stat& old) const {
    [[maybe_unused]] const bool has_group = ::fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                                            ::fchown(descriptor_, ::geteuid(), old.st_gid) == 0;
    ::fchmod(descriptor_, old.st_mode & ACCESSPERMS);
  }

  void write(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) fail_to_write(errno);
      if (written > 0) bytes = bytes.subspan(written);
    }
  }

  void move_to(const fs::path& target) {
    // Without fsync, a power cut could leave the new name on a file that is not all there.
    if (::fsync(descriptor_) != 0 || ::close(std::exchange(descriptor_, -1)) != 0 ||
        ::rename(path_.c_str(), target.c_str()) != 0) {
      fail_to_write(errno);
    }
    path_.clear();
  }

 private:
  fs::path path_;
  int descriptor_ = -1;
};

}  // namespace

void replace_file(const fs::path& path, std::span<const Bytes> pieces) {
  // The system would take the path to end there, and so write some other file.
  if (path.native().find('\0') != std::string::npos) fail_to_write(EINVAL);
  const std::optional<struct stat> old = find_old_file(path);
  const fs::path target = follow_links(path);
  Draft draft(target.parent_path(), old ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  if (old) draft.take_permissions(*old);
  for (const Bytes& piece : pieces) draft.write(piece.span());
  draft.move_to(target);
}

}  // namespace pinnace
