#include "formats/tflite/blockwise.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/sizes.hpp"
#include "formats/tflite/tensors.hpp"
#include "graph/type_check.hpp"
#include "ops/block_weights.hpp"

namespace pinnace::tflite {
namespace {

/// The stored elements of a constant. Adding them to a graph checks their size and aligns them.
Value stored_constant(File& file, const schema::Tensor& tensor) {
  const TensorType type = stored_type(tensor);
  Graph holder;
  holder.add_constant(std::string(text(tensor.name())), type, constant_data(file, tensor, type));
  return std::move(holder.values.front());
}

Value list_by_block(const Subgraph& subgraph, TensorIndex index, std::int64_t blocks,
                    std::string_view what) {
  Value entries = stored_constant(subgraph.file(), subgraph.tensor(index));
  require(entries.type.shape.element_count() == blocks, "{} blocks cannot have the {} {}", blocks,
          what, entries.type);
  return entries;
}

}  // namespace

bool is_blockwise(const schema::Tensor& tensor) {
  return tensor.quantization() && tensor.quantization()->details_as_BlockwiseQuantization();
}

Bytes dequantize_blocks(const Subgraph& subgraph, const schema::Tensor& tensor) {
  const auto& details = *tensor.quantization()->details_as_BlockwiseQuantization();
  if (list(details.block_shape()).size() != 0) {
    fail(ErrorCode::unsupported, "blockwise quantization with a block_shape is not supported");
  }
  const TensorType type = stored_type(tensor);
  const std::int64_t size = details.block_size();
  const Shape& shape = type.shape;
  require(is_integer(type.dtype) && size > 0 && shape.rank() > 0 && shape.back() % size == 0,
          "{} cannot be quantized in blocks of {}", type, size);
  const std::size_t bytes = byte_size(DataType::float32, shape);
  const std::int64_t blocks = shape.element_count() / size;
  const auto list_at = [&](TensorIndex index, std::string_view what) {
    const Value entries = list_by_block(subgraph, index, blocks, what);
    return ops::BlockFormat::List{entries.type.dtype, entries.constant};
  };
  ops::BlockFormat format{.depth = static_cast<std::size_t>(shape.back()),
                          .block_size = static_cast<std::size_t>(size),
                          .is_signed = range_of(type.dtype).min < 0,
                          .scales = list_at(details.scales(), "scales")};
  if (details.zero_points() >= 0)
    format.zero_points = list_at(details.zero_points(), "zero points");
  if (size_of(type.dtype) != 1) {
    fail(ErrorCode::unsupported, "blockwise quantization of {} is not supported", type.dtype);
  }

  // Rows that end within a byte are first given a byte for each element.
  const std::size_t bits = packed_bits(tensor.type());
  const bool stays_packed = bits != 0 && format.depth * bits % 8 == 0;
  format.bits = stays_packed ? bits : 8;
  const Bytes codes = stays_packed ? packed_data(subgraph.file(), tensor, type)
                                   : stored_constant(subgraph.file(), tensor).constant;
  if (bytes == 0) return Bytes::copy_of({});
  subgraph.file().charge(bytes);
  format.rows = bytes / sizeof(float) / format.depth;
  return Bytes(std::make_shared<ops::BlockWeights>(codes, std::move(format)));
}

}  // namespace pinnace::tflite
