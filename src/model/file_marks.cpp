#include "model/file_marks.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/errors.hpp"
#include "formats/native/container.hpp"

namespace pinnace {
namespace {

struct Lookalike {
  std::string_view prefix;
  std::string_view description;
};

constexpr std::string_view kWebPage = "a web page; download the raw file, not the page about it";

/// What people pass in place of a model.
constexpr auto kLookalikes = std::to_array<Lookalike>({
    {"version https://git-lfs", "a Git LFS pointer; fetch the model with 'git lfs pull'"},
    {"PK\x03\x04", "a zip archive; if it holds a model, unpack that"},
    {"\x1f\x8b", "a gzip archive; if it holds a model, unpack that"},
    {"\x89HDF", "an HDF5 file, as Keras saves; convert it to .tflite"},
    {"\x89PNG", "a PNG picture"},
    {"\xff\xd8\xff", "a JPEG picture"},
    {"\x93NUMPY", "a NumPy array"},
    {"<!DOCTYPE", kWebPage},
    {"<!doctype", kWebPage},
    {"<html", kWebPage},
});

/// For as long as it lasts, so that the reader can say that it is cut off.
bool starts_as_pinnace(std::string_view file) {
  const std::string_view mark(native::kIdentifier.data(), native::kIdentifier.size());
  return mark.starts_with(file.substr(0, mark.size()));
}

/// A FlatBuffer's identifier follows the offset of its root table.
bool has_flatbuffer_identifier(std::string_view file, std::string_view identifier) {
  return file.size() >= 8 && file.substr(4, 4) == identifier;
}

/// ONNX has no mark. Writers begin with field 1, a small version number, and go on with another of
/// fields 2 to 8. A TensorFlow SavedModel begins in the same way, with the version 1.
bool starts_as_onnx(std::string_view file) {
  constexpr std::string_view kNextTags = "\x12\x1a\x22\x28\x32\x3a\x42";
  return file.size() > 2 && file[0] == '\x08' && file[1] >= 2 && file[1] < 32 &&
         kNextTags.find(file[2]) != std::string_view::npos;
}

template <class Number>
std::int64_t number_at(std::string_view file, std::int64_t offset) {
  Number number = 0;
  std::memcpy(&number, file.data() + offset, sizeof(number));
  return number;
}

/// Arm NN does not write its identifier. The root table comes at once, and has at most four fields.
bool starts_as_armnn(std::string_view file) {
  constexpr std::int64_t kLastRootOffset = 32;
  constexpr std::int64_t kLargestVtable = 12;
  if (std::ssize(file) < kLastRootOffset + 4) return false;
  if (has_flatbuffer_identifier(file, "ARMN")) return true;
  const std::int64_t root = number_at<std::uint32_t>(file, 0);
  if (root == 0 || root > kLastRootOffset || root % 4 != 0) return false;
  const std::int64_t vtable = root - number_at<std::int32_t>(file, root);
  if (vtable < 4 || vtable % 2 != 0 || vtable + 2 > std::ssize(file)) return false;
  const std::int64_t size = number_at<std::uint16_t>(file, vtable);
  return size > 4 && size <= kLargestVtable;
}

}  // namespace

ModelFormat format_of(std::span<const std::byte> file, const std::filesystem::path& path) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  require(!text.empty(), "the file is empty");
  if (starts_as_pinnace(text)) return ModelFormat::pinnace;
  if (has_flatbuffer_identifier(text, "TFL3")) return ModelFormat::tflite;
  if (starts_as_onnx(text)) return ModelFormat::onnx;
  if (starts_as_armnn(text)) return ModelFormat::armnn;

  // Web pages often begin with blank lines.
  const std::string_view start = text.substr(std::min(text.find_first_not_of("\r\n"), text.size()));
  for (const auto& [prefix, description] : kLookalikes) {
    require(!start.starts_with(prefix), "it is not a TFLite, ONNX, Arm NN or Pinnace model, but {}",
            description);
  }
  // Such a file has no mark, and one that is cut off may have lost what it is known by.
  if (path.extension() == ".armnn") return ModelFormat::armnn;
  fail(ErrorCode::invalid_model,
       "it is not a TFLite, ONNX, Arm NN or Pinnace model: its first bytes have the mark of none");
}

}  // namespace pinnace
