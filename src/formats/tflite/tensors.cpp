#include "formats/tflite/tensors.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <utility>

#include "base/sizes.hpp"
#include "formats/tflite/sparse.hpp"
#include "graph/type_check.hpp"

namespace pinnace::tflite {
namespace {

DataType read_dtype(schema::TensorType type) {
  switch (type) {
    case schema::TensorType::FLOAT32: return DataType::float32;
    case schema::TensorType::FLOAT16: return DataType::float16;
    case schema::TensorType::INT2:
    case schema::TensorType::INT4:
    case schema::TensorType::INT8: return DataType::int8;
    case schema::TensorType::UINT4:
    case schema::TensorType::UINT8: return DataType::uint8;
    case schema::TensorType::INT16: return DataType::int16;
    case schema::TensorType::INT32: return DataType::int32;
    case schema::TensorType::INT64: return DataType::int64;
    case schema::TensorType::BOOL: return DataType::boolean;
    case schema::TensorType::BFLOAT16: return DataType::bfloat16;
    case schema::TensorType::FLOAT64: return DataType::float64;
    case schema::TensorType::UINT16: return DataType::uint16;
    case schema::TensorType::UINT32: return DataType::uint32;
    case schema::TensorType::UINT64: return DataType::uint64;
    case schema::TensorType::COMPLEX64: return DataType::complex64;
    case schema::TensorType::STRING:
      fail(ErrorCode::unsupported,
           "the type STRING is not supported; export the model so that it takes token ids");
    case schema::TensorType::VARIANT:
      fail(ErrorCode::unsupported,
           "the type VARIANT is not supported; let the converter lower tensor lists, which it "
           "does when their elements' shapes are known");
    default:
      fail(ErrorCode::unsupported, "the type {} is not supported",
           name_or_number(schema::EnumNameTensorType, type));
  }
}

Bytes own_buffer(File& file, const schema::Tensor& tensor) {
  if (tensor.external_buffer() != 0) {
    fail(ErrorCode::unsupported, "data in another file (external_buffer) is not supported");
  }
  return file.buffer(tensor.buffer());
}

/// `data` less any zeros that pad it past `size`. Other excess means that the shape is wrong.
Bytes without_padding(const Bytes& data, std::size_t size) {
  constexpr std::size_t kWidestAlignment = 64;
  if (data.size() <= size || data.size() - size >= kWidestAlignment) return data;
  const auto is_zero = [](std::byte byte) { return byte == std::byte{0}; };
  const bool is_padded = std::ranges::all_of(data.span().subspan(size), is_zero);
  return is_padded ? data.share(data.span().first(size)) : data;
}

/// A byte for each element. The first is in the lowest bits, and rows are not padded.
Bytes unpack_elements(File& file, const Bytes& packed, std::size_t bits, const TensorType& type) {
  const std::size_t count = byte_size(type);
  const std::size_t per_byte = 8 / bits;
  file.charge(count);
  const int mask = (1 << bits) - 1;
  const int sign = type.dtype == DataType::int8 ? 1 << (bits - 1) : 0;
  std::shared_ptr<std::byte> elements = allocate(count);
  for (std::size_t i = 0; i < count; ++i) {
    const int field = std::to_integer<int>(packed.data()[i / per_byte] >> i % per_byte * bits);
    elements.get()[i] = static_cast<std::byte>(((field & mask) ^ sign) - sign);
  }
  return {std::move(elements), count};
}

Shape read_shape(const flatbuffers::Vector<std::int32_t>* dimensions) {
  Shape shape;
  for (const std::int32_t size : list(dimensions)) shape.push_back(size);
  return shape;
}

Shape declared_shape(const schema::Tensor& tensor) {
  Shape shape = read_shape(tensor.shape());
  const Shape signature = read_shape(tensor.shape_signature());
  if (signature.rank() == 0) return shape;
  require(signature.rank() == shape.rank(), "the shape signature {} does not fit the shape {}",
          signature, shape);
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (signature[axis] == kUnknown) shape[axis] = kUnknown;
  }
  return shape;
}

/// Converters also leave tables on floats, tables of only `min` and `max`, and a lone scale of 0.
/// No kernel reads those, nor the scales of a bias, which are often on the wrong axis.
bool is_quantized(DataType dtype, const schema::QuantizationParameters& parameters) {
  const auto& scales = list(parameters.scale());
  const bool has_scales = scales.size() > 1 || (scales.size() == 1 && scales[0] != 0);
  return has_scales && is_integer(dtype) && size_of(dtype) <= 2;
}

std::vector<std::int32_t> read_zero_points(const schema::QuantizationParameters& parameters) {
  std::vector<std::int32_t> zero_points;
  const auto& stored = list(parameters.zero_point());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    std::int64_t zero_point = 0;  // The verifier lets such a list be misaligned.
    std::memcpy(&zero_point, stored.Data() + i * sizeof(zero_point), sizeof(zero_point));
    require(std::in_range<std::int32_t>(zero_point), "the zero point {} is out of range",
            zero_point);
    zero_points.push_back(static_cast<std::int32_t>(zero_point));
  }
  if (zero_points.size() <= 1) {
    zero_points.resize(parameters.scale()->size(), zero_points.empty() ? 0 : zero_points[0]);
  }
  return zero_points;
}

Quantization read_quantization(File& file, DataType dtype,
                               const schema::QuantizationParameters& parameters) {
  if (parameters.details_type() != schema::QuantizationDetails::NONE) {
    fail(ErrorCode::unsupported, "quantization of the kind {} is not supported",
         name_or_number(schema::EnumNameQuantizationDetails, parameters.details_type()));
  }
  if (!is_quantized(dtype, parameters)) return {};

  const auto& scales = *parameters.scale();
  file.charge(sizeof(float) * (std::size_t{scales.size()} + list(parameters.zero_point()).size()));
  Quantization quantization{{scales.begin(), scales.end()}, read_zero_points(parameters)};
  if (quantization.is_per_axis()) {
    require(parameters.quantized_dimension() >= 0, "the quantized dimension {} is negative",
            parameters.quantized_dimension());
    quantization.axis = static_cast<std::size_t>(parameters.quantized_dimension());
    // A pruned channel can have a scale of 0. The least positive one gives the same results.
    std::ranges::replace(quantization.scales, 0.0F, std::numeric_limits<float>::min());
  }
  return quantization;
}

}  // namespace

TensorType declared_type(File& file, const schema::Tensor& tensor) {
  TensorType type{read_dtype(tensor.type()), declared_shape(tensor)};
  if (tensor.quantization()) {
    type.quantization = read_quantization(file, type.dtype, *tensor.quantization());
  }
  return type;
}

std::size_t packed_bits(schema::TensorType type) {
  if (type == schema::TensorType::INT2) return 2;
  return type == schema::TensorType::INT4 || type == schema::TensorType::UINT4 ? 4 : 0;
}

TensorType stored_type(const schema::Tensor& tensor) {
  return {read_dtype(tensor.type()), default_shape(tensor)};
}

void require_whole_bytes(const schema::Tensor& tensor) {
  if (packed_bits(tensor.type()) != 0) {
    fail(ErrorCode::unsupported, "the type {} is supported only for constants",
         schema::EnumNameTensorType(tensor.type()));
  }
}

Quantization stored_quantization(File& file, const schema::Tensor& tensor) {
  if (!tensor.quantization()) return {};
  return read_quantization(file, DataType::int16, *tensor.quantization());
}

Shape default_shape(const schema::Tensor& tensor) {
  Shape shape;
  for (const std::int64_t size : read_shape(tensor.shape())) {
    require(size >= kUnknown, "the dimension {} is negative", size);
    shape.push_back(size == kUnknown ? 1 : size);
  }
  return shape;
}

Bytes packed_data(File& file, const schema::Tensor& tensor, const TensorType& type) {
  const std::size_t bits = packed_bits(tensor.type());
  const Bytes data = own_buffer(file, tensor);
  if (tensor.sparsity()) {
    fail(ErrorCode::unsupported, "a sparse tensor of {} bits is not supported", bits);
  }
  const std::size_t count = byte_size(type);
  const std::size_t size = divide_up(count, 8 / bits);
  Bytes packed = without_padding(data, size);
  require(packed.size() == size, "{} elements of {} bits take {} bytes, not {}", count, bits, size,
          packed.size());
  return packed;
}

Bytes constant_data(File& file, const schema::Tensor& tensor, const TensorType& type) {
  if (const std::size_t bits = packed_bits(tensor.type()); bits != 0) {
    return unpack_elements(file, packed_data(file, tensor, type), bits, type);
  }
  const Bytes data = own_buffer(file, tensor);
  if (tensor.sparsity()) return expand_sparse(file, *tensor.sparsity(), type, data.span());

  require(data.size() != 0 || byte_size(type) == 0,
          "it has no data, is not an input, and no earlier operator writes it");
  if (reinterpret_cast<std::uintptr_t>(data.data()) % size_of(type.dtype) != 0) {
    file.charge(data.size());  // The graph makes an aligned copy.
  }
  return without_padding(data, byte_size(type));
}

Bytes initial_state(File& file, const schema::Tensor& tensor, const TensorType& type) {
  if (file.buffer(tensor.buffer()).size() != 0) {
    fail(ErrorCode::unsupported, "variable tensors that have data are not supported");
  }
  const std::size_t size = byte_size(type);
  file.charge(size);
  const bool starts_at_zero_point = type.dtype == DataType::int8 && !type.quantization.empty();
  const std::shared_ptr<std::byte> data = allocate(size);
  std::memset(data.get(), starts_at_zero_point ? type.quantization.zero_points[0] : 0, size);
  return {data, size};
}

}  // namespace pinnace::tflite
