#include "tensor_files.hpp"

#include <cmath>

#include "elements.hpp"
#include "files.hpp"
#include "flat_arrays.hpp"
#include "input_file.hpp"
#include "npy.hpp"
#include "text.hpp"

namespace pinnace::armnn_tools {
namespace {

enum class Digits { six_places, all };

/// Each is followed by a space.
std::string numbers_text(const Tensor& tensor, Digits digits) {
  std::string text;
  if (tensor.dtype() == DataType::int64) {  // A double would round these.
    for (const std::int64_t value : tensor.values<std::int64_t>()) {
      text += fmt::format("{} ", value);
    }
    return text;
  }
  const bool is_real = to_string(tensor.dtype()).find("float") != std::string_view::npos;
  for (const double value : cli::real_values(tensor, {})) {
    if (is_real && digits == Digits::all) {
      text += fmt::format("{} ", static_cast<float>(value));
    } else {
      text += fmt::format("{:.{}f} ", value, is_real ? 6 : 0);
    }
  }
  return text;
}

std::string_view type_name(const Tensor& tensor, const Port& port) {
  const bool is_float = tensor.dtype() == DataType::float32;  // It may have been dequantized.
  return armnn::GetDataTypeName(is_float ? armnn::DataType::Float32 : port.info.GetDataType());
}

/// As Arm NN does: in float32, and rounding before the zero point is added.
Tensor quantized(const Tensor& reals, const TensorType& type) {
  if (type.quantization.is_per_axis()) cli::fail("--quantize-input needs an input with one scale");
  std::vector<double> stored;
  for (const float real : reals.values<float>()) {
    if (std::isnan(real)) cli::fail("NaN cannot be quantized");
    const double steps = std::round(real / type.quantization.scales[0]);
    stored.push_back(steps + type.quantization.zero_points[0]);
  }
  return cli::nearest_tensor({type.dtype, type.shape}, stored);
}

}  // namespace

Tensor read_input(const std::string& path, const Port& port, bool quantizes) {
  const TensorType type = port.type();
  const auto read_as = [&path](const TensorType& wanted) {
    return cli::to_input(cli::read_input_file(path, wanted), {.type = wanted}, {});
  };
  return cli::with_context(fmt::format("{} (input '{}')", path, port.name), [&] {
    if (!quantizes || type.quantization.empty()) return read_as(type);
    return quantized(read_as({DataType::float32, type.shape}), type);
  });
}

Tensor dequantized(const Tensor& tensor, const Port& port) {
  const Quantization quantization = port.type().quantization;
  if (quantization.empty()) return tensor;
  return cli::nearest_tensor({DataType::float32, tensor.shape()},
                             cli::real_values(tensor, quantization));
}

std::string output_line(const Tensor& tensor, const Port& port) {
  return fmt::format("{}: {}\n", cli::printable(port.name),
                     numbers_text(tensor, Digits::six_places));
}

void write_output(const std::string& path, const Tensor& tensor, const Port& port, bool is_bare) {
  if (path.ends_with(".npy")) return cli::write_file(path, cli::npy_bytes(tensor));
  const std::string heading =
      is_bare ? "" : fmt::format("{}, {} : ", cli::printable(port.name), type_name(tensor, port));
  cli::write_file(path, heading + numbers_text(tensor, Digits::all));
}

Tensor read_output(const std::string& path, const Tensor& like, const Port& port) {
  const TensorType type{like.dtype(), like.shape()};
  return cli::with_context(fmt::format("{} (output '{}')", path, port.name), [&] {
    const std::string bytes = cli::read_file(path, cli::kInputLimitMib);
    if (cli::is_npy(bytes)) return cli::parse_npy(bytes, type);
    // A name may hold colons, and the numbers hold none.
    const std::string_view heading = std::string_view(bytes).substr(0, bytes.rfind(':') + 1);
    if (heading.ends_with(" :") &&
        !heading.ends_with(fmt::format(", {} :", type_name(like, port)))) {
      cli::fail("expected {}, but the file starts with '{:.80}'", type_name(like, port), heading);
    }
    return cli::parse_text_array(std::string_view(bytes).substr(heading.size()), type);
  });
}

}  // namespace pinnace::armnn_tools
