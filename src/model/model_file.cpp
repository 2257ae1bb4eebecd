#include "model/model_file.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/errors.hpp"
#include "base/float_mode.hpp"
#include "base/replace_file.hpp"
#include "formats/armnn/export.hpp"
#include "formats/armnn/import.hpp"
#include "formats/native/container.hpp"
#include "formats/native/export.hpp"
#include "formats/native/import.hpp"
#include "formats/onnx/import.hpp"
#include "formats/tflite/import.hpp"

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

std::vector<Bytes> pieces_of_file(const Module& module, FileFormat format) {
  using armnn_file::Form;
  if (format == FileFormat::pinnace) return native::export_module(module);
  if (format != FileFormat::armnn && format != FileFormat::armnn_newest) {
    fail(ErrorCode::invalid_argument, "there is no file format {}", static_cast<int>(format));
  }
  const FloatModeScope scope(standard_float_mode());  // It folds constants.
  return {armnn_file::export_entry_point(
      module.main, format == FileFormat::armnn ? Form::oldest : Form::newest)};
}

}  // namespace

Module import_model_file(const Bytes& file, const std::filesystem::path& path) {
  if (native::has_identifier(file.span())) return native::import_module(file);
  if (tflite::has_identifier(file.span())) return tflite::import_module(file);
  if (onnx::looks_like_model(file.span())) return onnx::import_module(file, path);
  if (armnn_file::looks_like_model(file.span())) return armnn_file::import_module(file);

  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  require(!text.empty(), "the file is empty");
  // Web pages often begin with blank lines.
  const std::string_view start = text.substr(std::min(text.find_first_not_of("\r\n"), text.size()));
  for (const auto& [prefix, description] : kLookalikes) {
    require(!start.starts_with(prefix), "it is not a TFLite, ONNX, Arm NN or Pinnace model, but {}",
            description);
  }
  // Such a file has no mark, and one that is cut off may have lost what it is known by.
  if (path.extension() == ".armnn") return armnn_file::import_module(file);
  fail(ErrorCode::invalid_model,
       "it is not a TFLite, ONNX, Arm NN or Pinnace model: its first bytes have the mark of none");
}

void write_model_file(const Module& module, const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  if (extension != ".pinnace" && extension != ".armnn") {
    fail(ErrorCode::invalid_argument, "only '.pinnace' and '.armnn' files can be written, and {}",
         extension.empty() ? "the name has no extension" : fmt::format("not '{}'", extension));
  }
  const FileFormat format = extension == ".armnn" ? FileFormat::armnn : FileFormat::pinnace;
  replace_file(path, pieces_of_file(module, format));
}

std::vector<std::byte> model_file_bytes(const Module& module, FileFormat format) {
  const std::vector<Bytes> pieces = pieces_of_file(module, format);
  const std::uint64_t size = native::total_size(pieces);
  std::vector<std::byte> bytes;
  if (size > bytes.max_size()) fail(ErrorCode::out_of_memory, "cannot allocate {} bytes", size);
  bytes.reserve(static_cast<std::size_t>(size));
  for (const Bytes& piece : pieces) {
    bytes.insert(bytes.end(), piece.data(), piece.data() + piece.size());
  }
  return bytes;
}

}  // namespace pinnace
