#include "formats/onnx/constants.hpp"

#include <algorithm>
#include <cstring>

#include "base/deferred_bytes.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "formats/onnx/data_types.hpp"
#include "graph/type_check.hpp"
#include "ops/elements.hpp"
#include "ops/rules.hpp"

namespace pinnace::onnx {
namespace {

Shape constant_shape(const Ints& dims) {
  for (const std::int64_t size : dims) require(size >= 0, "it has the dimension {}", size);
  return Shape(dims);
}

/// Each type has one field for elements that are not raw. Another's bits would mean something else.
void require_element_field(const TensorProto& tensor, DataType dtype) {
  const auto require_field = [&](std::uint32_t number, std::string_view name) {
    require((tensor.element_fields & ~(1U << number)) == 0, "the elements of {} must be in {}",
            dtype, name);
  };
  switch (dtype) {
    case DataType::float32:
    case DataType::complex64: return require_field(4, "float_data");
    case DataType::int64: return require_field(7, "int64_data");
    case DataType::float64: return require_field(10, "double_data");
    case DataType::uint32:
    case DataType::uint64: return require_field(11, "uint64_data");
    default: return require_field(5, "int32_data");
  }
}

}  // namespace

const Value& Constants::of(const TensorProto& tensor) {
  if (const auto found = decoded_.find(&tensor); found != decoded_.end()) return found->second;
  return decoded_[&tensor] =
             with_context([&] { return fmt::format("tensor '{}'", tensor.name); },
                          [&] {
                            if (tensor.sparse_indices.empty()) return decode(tensor);
                            return make_dense(decode(tensor), decode(tensor.sparse_indices.front()),
                                              tensor.dense_dims);
                          });
}

Value Constants::decode(const TensorProto& tensor) {
  const auto [dtype, is_4_bit] = element_type(tensor.data_type);
  const TensorType type{dtype, constant_shape(tensor.dims)};
  const std::size_t size = is_4_bit ? divide_up<std::size_t>(byte_size(type), 2) : byte_size(type);
  Bytes bytes = stored_bytes(tensor, size, dtype);
  require(bytes.size() == size, "{} takes {} bytes, but there are {}", type, size, bytes.size());
  if (is_4_bit) bytes = widen_nibbles(bytes, type);
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % size_of(dtype) != 0) {
    budget_.charge(size);
    bytes = aligned_to(size_of(dtype), std::move(bytes));
  }
  return {std::string(tensor.name), type, std::move(bytes)};
}

Bytes Constants::stored_bytes(const TensorProto& tensor, std::size_t size, DataType dtype) {
  if (tensor.is_external && size > 0) return external_.read(tensor, size);
  if (tensor.raw && !tensor.raw->empty()) return file_.share(std::as_bytes(std::span(*tensor.raw)));
  if (size > 0) require_element_field(tensor, dtype);
  if (tensor.varints.empty()) return Bytes::copy_of(std::as_bytes(std::span(tensor.fixed)));
  // The low bytes of each number are the element, be it an integer or the bits of a narrow float.
  const std::size_t element_size = size_of(dtype);
  const std::size_t total = tensor.varints.size() * element_size;
  const std::shared_ptr<std::byte> memory = zeros(total);
  for (std::size_t i = 0; i < tensor.varints.size(); ++i) {
    const std::int64_t number = tensor.varints[i];
    const std::int64_t bits = dtype == DataType::boolean && number != 0 ? 1 : number;
    std::memcpy(memory.get() + i * element_size, &bits, element_size);
  }
  return {memory, total};
}

Bytes Constants::widen_nibbles(const Bytes& packed, const TensorType& type) {
  const std::size_t count = byte_size(type);
  const std::shared_ptr<std::byte> memory = zeros(count);
  const int sign = type.dtype == DataType::int8 ? 8 : 0;
  for (std::size_t i = 0; i < count; ++i) {
    const int nibble = std::to_integer<int>(packed.data()[i / 2] >> (i % 2 * 4)) & 15;
    memory.get()[i] = static_cast<std::byte>((nibble ^ sign) - sign);
  }
  return {memory, count};
}

Value Constants::make_dense(const Value& values, const Value& indices, const Ints& dims) {
  const TensorType type{values.type.dtype, constant_shape(dims)};
  ops::require_rank(values.operand(), 1, "the values");
  const std::int64_t count = values.type.shape[0];
  const bool is_flat = indices.type.shape.rank() == 1;
  const Shape index_shape = is_flat ? Shape{count} : Shape{count, std::ssize(dims)};
  // The standard has int64, and ONNX Runtime writes the narrowest type that holds them.
  require(is_integer(indices.type.dtype) && indices.type.shape == index_shape,
          "the indices must be integers of the shape {}, not {}", index_shape, indices.type);
  const Shape sizes = is_flat ? Shape{type.shape.element_count()} : type.shape;
  const std::shared_ptr<std::byte> memory = zeros(byte_size(type));
  const std::size_t size = size_of(type.dtype);
  std::int64_t next = 0;
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    std::size_t position = 0;
    for (const std::int64_t length : sizes) {
      const std::int64_t index = ops::read_integer(indices.operand(), next++);
      require(index >= 0 && index < length, "the sparse index {} is outside {}", index, type.shape);
      position = position * static_cast<std::size_t>(length) + static_cast<std::size_t>(index);
    }
    std::memcpy(memory.get() + position * size, values.constant.data() + i * size, size);
  }
  return {values.name, type, {memory, byte_size(type)}};
}

std::shared_ptr<std::byte> Constants::zeros(std::size_t size) {
  budget_.charge(size);
  std::shared_ptr<std::byte> memory = allocate(size);
  std::fill_n(memory.get(), size, std::byte{0});
  return memory;
}

}  // namespace pinnace::onnx
