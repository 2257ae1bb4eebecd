#pragma once

// The library, the command and Arm NN's API all write files this way. The last two see nothing else
// of the library's insides, so this needs only the system.

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace pinnace::writing {

/// Its message is the cause alone.
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A whole file that waits to take the place of a path. Until then it has no name, so that nothing
/// is left of it even if the process is killed. Where the file system does not allow that, it has a
/// hidden name, which the destructor removes.
class DraftFile {
 public:
  /// An old file must be fit to be written. It keeps its permissions and the symbolic links to it.
  DraftFile(const std::filesystem::path& path, std::span<const std::string_view> pieces)
      : old_(find_old_file(path)), target_(follow_links(path)) {
    file_.number = ::open(folder().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, first_mode());
    if (file_.number < 0) open_with_name();
    take_permissions();
    for (const std::string_view piece : pieces) write(piece);
    // Without this, a power cut could leave the name on a file that is not all there.
    check(::fsync(file_.number) == 0);
  }

  /// Gives it a hidden name, which frees its descriptor.
  void set_aside() {
    const auto link = [&](const char* name) { return link_as(name); };
    if (name_.path.empty() && !find_name(link)) copy_to_named_file();
    const Descriptor closed{std::exchange(file_.number, -1)};
  }

  /// Whoever has an old file open or mapped keeps its old bytes.
  void put_in_place() {
    if (name_.path.empty() && link_as(target_.c_str())) return;
    set_aside();  // No link can replace a file.
    check(::rename(name_.path.c_str(), target_.c_str()) == 0);
    name_.path.clear();
  }

 private:
  struct Descriptor {
    explicit Descriptor(int opened = -1) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
      if (number >= 0) ::close(number);
    }

    int number;
  };

  struct HiddenName {
    ~HiddenName() {
      if (!path.empty()) ::unlink(path.c_str());
    }

    std::filesystem::path path;
  };

  [[noreturn]] static void refuse(int error_number) {
    throw Failure(std::generic_category().message(error_number));
  }

  static void check(bool has_succeeded) {
    if (!has_succeeded) refuse(errno);
  }

  static std::optional<struct stat> find_old_file(const std::filesystem::path& path) {
    // The system would take the path to end there, and so write some other file.
    if (path.native().find('\0') != std::string::npos) refuse(EINVAL);
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
      check(errno == ENOENT);
      return std::nullopt;
    }
    if (S_ISDIR(status.st_mode)) refuse(EISDIR);
    if (!S_ISREG(status.st_mode)) throw Failure("it is not a regular file");
    // Renaming asks only for the folder's permission, and would defeat a file's write protection.
    check(::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0);
    return status;
  }

  /// Unlike std::filesystem::canonical, this also follows a link to a file that is yet to be made.
  static std::filesystem::path follow_links(std::filesystem::path path) {
    constexpr int kMostLinks = 40;  // As in Linux.
    for (int links = 0; links <= kMostLinks; ++links) {
      std::error_code is_no_link;
      const std::filesystem::path target = std::filesystem::read_symlink(path, is_no_link);
      if (is_no_link) return path;
      path = path.parent_path() / target;
    }
    refuse(ELOOP);
  }

  std::filesystem::path folder() const {
    return target_.has_parent_path() ? target_.parent_path() : ".";
  }

  mode_t first_mode() const { return old_ ? S_IRUSR | S_IWUSR : DEFFILEMODE; }

  /// Calls `make` with hidden names until it meets one that is free. Returns whether it succeeded.
  /// mkstemp would ignore the umask, which a thread has no safe way to read.
  template <class Make>
  bool find_name(const Make& make) {
    const std::string stem = ".pinnace-" + std::to_string(::getpid()) + '-';
    static std::atomic<unsigned> next_number;  // A command may have thousands of drafts at once.
    for (;;) {
      std::filesystem::path name = folder() / (stem + std::to_string(next_number++));
      if (make(name.c_str())) {
        name_.path = std::move(name);
        return true;
      }
      if (errno != EEXIST) return false;
    }
  }

  void open_with_name() {
    check(find_name([&](const char* name) {
      file_.number = ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, first_mode());
      return file_.number >= 0;
    }));
  }

  bool link_as(const char* name) const {
    const std::string self = "/proc/self/fd/" + std::to_string(file_.number);
    return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  }

  /// For where /proc is absent, or links are forbidden.
  void copy_to_named_file() {
    constexpr std::size_t kPieceBytes = 1 << 30;
    const Descriptor nameless{std::exchange(file_.number, -1)};
    open_with_name();
    take_permissions();
    off_t offset = 0;
    while (const ssize_t copied = ::sendfile(file_.number, nameless.number, &offset, kPieceBytes)) {
      check(copied > 0 || errno == EINTR);
    }
    check(::fsync(file_.number) == 0);
  }

  /// As far as the user and the file system may: only root can give a file away, and FAT has no
  /// permissions.
  void take_permissions() const {
    if (!old_) return;
    [[maybe_unused]] const bool has_group =
        ::fchown(file_.number, old_->st_uid, old_->st_gid) == 0 ||
        ::fchown(file_.number, ::geteuid(), old_->st_gid) == 0;
    ::fchmod(file_.number, old_->st_mode & ACCESSPERMS);
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(file_.number, bytes.data(), bytes.size());
      check(written >= 0 || errno == EINTR);
      if (written > 0) bytes.remove_prefix(written);
    }
  }

  std::optional<struct stat> old_;
  std::filesystem::path target_;
  Descriptor file_;
  HiddenName name_;
};

/// Makes `path` a file of `bytes`, or else throws Failure and leaves all as it was.
inline void write_whole(const std::filesystem::path& path, std::string_view bytes) {
  DraftFile(path, {&bytes, 1}).put_in_place();
}

}  // namespace pinnace::writing
