#include "files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "npy.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

namespace fs = std::filesystem;

/// A folder that is removed with all that it holds.
class StagingFolder {
 public:
  explicit StagingFolder(const fs::path& parent) : path_((parent / ".pinnace-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) fail("{}", std::strerror(errno));
  }
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path path() const { return path_; }

 private:
  std::string path_;
};

std::string output_name(std::size_t index) { return fmt::format("output_{}.npy", index); }

void write_npy(const fs::path& path, const Tensor& tensor) {
  std::ofstream file(path, std::ios::binary);
  file << npy_header(tensor.dtype(), tensor.shape())
       << std::string_view(reinterpret_cast<const char*>(tensor.bytes().data()),
                           tensor.bytes().size());
  file.close();
  if (!file) fail("{}: {}", path.filename().string(), std::strerror(errno));
}

void replace_outputs(const fs::path& directory, const std::vector<Tensor>& outputs) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error) fail("{}", error.message());

  const StagingFolder staging(directory);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (fs::is_directory(directory / output_name(i))) fail("{} is a folder", output_name(i));
    write_npy(staging.path() / output_name(i), outputs[i]);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    fs::rename(staging.path() / output_name(i), directory / output_name(i));
  }
  for (std::size_t i = outputs.size(); fs::is_regular_file(directory / output_name(i)); ++i) {
    fs::remove(directory / output_name(i));
  }
}

}  // namespace

std::string read_file(const std::string& path, std::size_t limit_mib) {
  const auto check_size = [limit_mib](std::size_t size) {
    if (size > limit_mib << 20) fail("the file is larger than the limit of {} MiB", limit_mib);
  };
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot open the file: {}", std::strerror(errno));
  if (fs::is_regular_file(path)) check_size(fs::file_size(path));

  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), file.gcount());
    check_size(bytes.size());
  }
  if (file.bad()) fail("cannot read the file: {}", std::strerror(errno));
  if (bytes.empty()) fail("the file is empty");
  return bytes;
}

void write_outputs(const std::string& directory, const std::vector<Tensor>& outputs) {
  with_context("cannot write to " + directory, [&] { replace_outputs(directory, outputs); });
}

}  // namespace pinnace::cli
