#include "runtime/cache_files.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <system_error>

#include "draft_file.hpp"

namespace armnn::adapter {
namespace {

namespace fs = std::filesystem;

/// After this line, each blob is a line with its name and size, and then its bytes.
constexpr std::string_view kArchiveMagic = "pinnace cache 1\n";

std::string last_system_error() { return std::generic_category().message(errno); }

/// Only such a name is safe to unpack.
bool is_blob_name(const std::string& name) {
  const std::size_t digits = name.find_first_not_of("0123456789abcdef");
  return digits != std::string::npos && name.substr(digits) == ".blob";
}

bool read_bytes(std::istream& file, std::string& bytes) {
  return file.read(bytes.data(), std::ssize(bytes)).good();
}

}  // namespace

Blobs read_archive(const fs::path& path, const Notices& notices) {
  std::error_code is_missing;
  const std::uintmax_t size = fs::file_size(path, is_missing);
  if (is_missing || size == 0) return {};

  std::ifstream file(path, std::ios::binary);
  if (std::string magic(kArchiveMagic); !read_bytes(file, magic) || magic != kArchiveMagic) {
    notices.add(path, " is not used, since ",
                file.is_open() ? "Pinnace did not write it" : "it cannot be read");
    return {};
  }
  Blobs blobs;
  for (std::string name; file >> name;) {
    std::uintmax_t length = 0;
    const bool has_head =
        file >> length && file.get() == '\n' && is_blob_name(name) && length <= size;
    if (std::string bytes(has_head ? length : 0, '\0'); has_head && read_bytes(file, bytes)) {
      blobs[name] = std::move(bytes);
    } else {
      notices.add(path, " is not used, since it is damaged");
      return {};
    }
  }
  return blobs;
}

void write_archive(const fs::path& path, const Blobs& blobs) try {
  std::string archive(kArchiveMagic);
  for (const auto& [name, bytes] : blobs)
    archive.append(name + ' ' + std::to_string(bytes.size()) + '\n').append(bytes);
  pinnace::writing::write_whole(path, archive);
} catch (const pinnace::writing::Failure& failure) {
  fail<RuntimeException>("cannot write ", path, ": ", failure.what());
}

CacheFolder::CacheFolder(const Blobs& blobs) {
  std::error_code error;
  std::string pattern = fs::temp_directory_path(error) / "pinnace-XXXXXX";
  if (error || !::mkdtemp(pattern.data())) {
    fail<RuntimeException>("cannot make a temporary folder: ",
                           error ? error.message() : last_system_error());
  }
  path_ = pattern;
  // The core checks each blob, so one that is not written whole only costs time.
  for (const auto& [name, bytes] : blobs) std::ofstream(path_ / name, std::ios::binary) << bytes;
}

CacheFolder::~CacheFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Blobs CacheFolder::contents() const {
  Blobs blobs;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(path_, ignored)) {
    if (is_blob_name(path.filename()))
      blobs[path.filename()] = text(std::ifstream(path, std::ios::binary).rdbuf());
  }
  return blobs;
}

}  // namespace armnn::adapter
