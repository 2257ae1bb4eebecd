#include "model/model_file.hpp"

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
#include "model/file_marks.hpp"

namespace pinnace {
namespace {

// What `if constexpr` discards needs no definition, so a format that is left out is never linked.
constexpr bool kHasTflite = PINNACE_FORMAT_TFLITE != 0;
constexpr bool kHasOnnx = PINNACE_FORMAT_ONNX != 0;
constexpr bool kHasArmnn = PINNACE_FORMAT_ARMNN != 0;
constexpr bool kHasNative = PINNACE_FORMAT_PINNACE != 0;

[[noreturn]] void refuse_as_left_out(std::string_view format, std::string_view option) {
  fail(ErrorCode::unsupported, "the {} format is left out of this build, which has {}=OFF", format,
       option);
}

std::vector<Bytes> pieces_of_file([[maybe_unused]] const Module& module, FileFormat format) {
  if (format == FileFormat::pinnace) {
    if constexpr (kHasNative) return native::export_module(module);
    refuse_as_left_out(".pinnace", "PINNACE_FORMAT_PINNACE");
  }
  if (format != FileFormat::armnn && format != FileFormat::armnn_newest) {
    fail(ErrorCode::invalid_argument, "there is no file format {}", static_cast<int>(format));
  }
  if constexpr (kHasArmnn) {
    using armnn_file::Form;
    const FloatModeScope scope(standard_float_mode());  // It folds constants.
    return {armnn_file::export_entry_point(
        module.main, format == FileFormat::armnn ? Form::oldest : Form::newest)};
  }
  refuse_as_left_out(".armnn", "PINNACE_FORMAT_ARMNN");
}

}  // namespace

Module import_model_file(const Bytes& file, const std::filesystem::path& path) {
  const ModelFormat format = format_of(file.span(), path);
  if (format == ModelFormat::tflite) {
    if constexpr (kHasTflite) return tflite::import_module(file);
    refuse_as_left_out(".tflite", "PINNACE_FORMAT_TFLITE");
  }
  if (format == ModelFormat::onnx) {
    if constexpr (kHasOnnx) return onnx::import_module(file, path);
    refuse_as_left_out(".onnx", "PINNACE_FORMAT_ONNX");
  }
  if (format == ModelFormat::armnn) {
    if constexpr (kHasArmnn) return armnn_file::import_module(file);
    refuse_as_left_out(".armnn", "PINNACE_FORMAT_ARMNN");
  }
  if constexpr (kHasNative) return native::import_module(file);
  refuse_as_left_out(".pinnace", "PINNACE_FORMAT_PINNACE");
}

bool is_lowered_on_import([[maybe_unused]] std::string_view custom_operator) {
  if constexpr (kHasTflite) return tflite::is_built_in_custom_operator(custom_operator);
  return false;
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
