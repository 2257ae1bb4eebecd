#include "formats/onnx/external_data.hpp"

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "base/mapped_file.hpp"

namespace pinnace::onnx {
namespace {

namespace fs = std::filesystem;

std::optional<std::string_view> external_entry(const TensorProto& tensor, std::string_view key) {
  std::optional<std::string_view> last;
  for (const auto& [name, value] : tensor.external_data) {
    if (name == key) last = value;
  }
  return last;
}

std::uint64_t external_number(const TensorProto& tensor, std::string_view key,
                              std::uint64_t fallback) {
  const std::optional<std::string_view> text = external_entry(tensor, key);
  if (!text) return fallback;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
  require(error == std::errc{} && end == text->data() + text->size(),
          "its {} '{}' is not a number of bytes", key, *text);
  return number;
}

fs::path without_links(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error)
    fail(ErrorCode::unreadable_file, "cannot find '{}': {}", path.string(), error.message());
  return real;
}

bool lies_under(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

Bytes ExternalData::read(const TensorProto& tensor, std::size_t size) {
  const std::string_view location = external_entry(tensor, "location").value_or("");
  require(!location.empty(), "its data is external, but it names no file");
  return with_context(
      [&] { return fmt::format("external data '{}'", location); },
      [&] {
        const Bytes& file = open(location);
        const std::uint64_t offset = external_number(tensor, "offset", 0);
        const std::uint64_t length = external_number(tensor, "length", size);
        require(length == size || length == 0, "it gives {} bytes for a tensor of {}", length,
                size);
        require(offset <= file.size() && size <= file.size() - offset,
                "the file is too short: it has {} bytes, and {} are needed from offset {}",
                file.size(), size, offset);
        return file.share(file.span().subspan(static_cast<std::size_t>(offset), size));
      });
}

fs::path ExternalData::resolve(const fs::path& location) const {
  const fs::path relative = location.lexically_normal();
  require(relative.is_relative() && *relative.begin() != "..",
          "it must lie under the model's folder");
  const fs::path folder = model_path_.has_parent_path() ? model_path_.parent_path() : ".";
  fs::path file = without_links(folder / relative);
  // In a Hugging Face cache, the model and its data are both links into one other folder.
  require(lies_under(file, without_links(folder)) ||
              file.parent_path() == without_links(model_path_).parent_path(),
          "it is a link that leads out of the model's folder");
  return file;
}

const Bytes& ExternalData::open(std::string_view location) {
  if (model_path_.empty()) {
    fail(ErrorCode::invalid_argument, "a model that has it must be loaded from its path");
  }
  require(location.find('\0') == std::string_view::npos, "the name holds a null character");
  const fs::path path = resolve(location);
  Bytes& file = files_[path];
  if (!file) {
    file = map_file(path);
    const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
    require(!text.starts_with("version https://git-lfs"),
            "it is a Git LFS pointer; fetch the model with 'git lfs pull'");
    budget_.add_file(file.size());
  }
  return file;
}

}  // namespace pinnace::onnx
