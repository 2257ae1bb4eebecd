#include "files.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <list>

#include "draft_file.hpp"
#include "npy.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLinesLimitMib = 256;
constexpr std::size_t kMostOpenDrafts = 128;  // A process may have few descriptors.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string output_name(std::size_t index) { return fmt::format("output_{}.npy", index); }

void write_in_place(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) fail("{}: {}", path.filename().string(), std::strerror(errno));
}

void replace_outputs(const fs::path& directory, const std::vector<Tensor>& outputs) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error) fail("{}", error.message());

  std::list<writing::DraftFile> drafts;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (fs::is_directory(directory / output_name(i))) fail("{} is a folder", output_name(i));
    const std::string bytes = npy_bytes(outputs[i]);
    with_context(output_name(i), [&] {
      drafts.emplace_back(directory / output_name(i), std::array{std::string_view(bytes)});
      if (i >= kMostOpenDrafts) drafts.back().set_aside();
    });
  }
  // Naming a file may take room too, so none replaces an old one until all have names.
  for (writing::DraftFile& draft : drafts) draft.set_aside();
  for (writing::DraftFile& draft : drafts) draft.put_in_place();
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

std::vector<std::string> split_lines(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) fail("the file is not UTF-8 text");
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    lines.emplace_back(trim(line));
    text.remove_prefix(line.size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<std::string> read_lines(const std::string& path) {
  return with_context(path, [&] { return split_lines(read_file(path, kLinesLimitMib)); });
}

void write_file(const std::string& path, std::string_view bytes) {
  with_context("cannot write to " + path, [&] {
    if (fs::exists(path) && !fs::is_regular_file(path)) return write_in_place(path, bytes);
    writing::write_whole(path, bytes);
  });
}

void write_outputs(const std::string& directory, const std::vector<Tensor>& outputs) {
  with_context("cannot write to " + directory, [&] { replace_outputs(directory, outputs); });
}

}  // namespace pinnace::cli
