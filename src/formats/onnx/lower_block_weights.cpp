// ONNX Runtime's operators on weights of a few bits, with a scale for each block of them. A byte
// holds its first weight in its low bits.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "base/sizes.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/options.hpp"
#include "formats/onnx/products.hpp"
#include "formats/onnx/scaling.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "graph/type_check.hpp"
#include "ops/block_weights.hpp"
#include "ops/mat_mul.hpp"

namespace pinnace::onnx {
namespace {

std::int64_t read_bits(Layer& layer) {
  const std::int64_t bits = layer.integer("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) {
    fail(ErrorCode::unsupported, "bits = {} is not supported", bits);
  }
  return bits;
}

/// A constant of `count` elements.
ops::BlockFormat::List block_constant(Term term, std::int64_t count, std::string_view what) {
  if (!term.is_constant()) {
    fail(ErrorCode::unsupported, "{} that are not constant are not supported", what);
  }
  require(term.shape().element_count() == count, "{} must be {} elements, but have the shape {}",
          what, count, term.shape());
  return {term.dtype(), term.value().constant};
}

/// The weights of MatMulNBits, as float32 [N, K].
Term expand_blocks(Layer& layer) {
  const std::int64_t rows = layer.count("N");
  const std::int64_t depth = layer.count("K");
  const std::int64_t block_size = layer.count("block_size");
  const std::int64_t bits = read_bits(layer);
  require(block_size % 8 == 0, "block_size is {}, and not a multiple of 8", block_size);
  const std::int64_t blocks = divide_up(depth, block_size);
  const std::int64_t block_bytes = block_size * bits / 8;
  const Terms given{layer.input(1), layer.input(2), layer.optional_input(3)};
  require(given[0].dtype() == DataType::uint8, "the weights are {}, not uint8", given[0].dtype());
  const bool has_packed_zeros = given[2] && given[2].dtype() == DataType::uint8;
  const std::int64_t zeros_per_row =
      has_packed_zeros ? divide_up<std::int64_t>(blocks * bits, 8) : blocks;
  const Bytes codes =
      block_constant(given[0], checked_multiply(rows * blocks, block_bytes), "weights").entries;
  const auto size = [](std::int64_t count) { return static_cast<std::size_t>(count); };
  ops::BlockFormat format{size(rows), size(depth), size(block_size), size(bits)};
  format.scales = block_constant(given[1], rows * blocks, "scales");
  if (given[2]) format.zero_points = block_constant(given[2], rows * zeros_per_row, "zero points");
  format.zero_points.is_packed = has_packed_zeros;
  format.usual_zero_point = 1U << (bits - 1);

  const TensorType type{DataType::float32, {rows, depth}};
  layer.scope().import().budget.charge(byte_size(type));
  const Bytes weights(std::make_shared<ops::BlockWeights>(codes, std::move(format)));
  return layer.builder().constant({given[0].value().name, type, weights});
}

Term lower_mat_mul_n_bits(Layer& layer) {
  if (layer.optional_input(4)) fail(ErrorCode::unsupported, "g_idx is not supported");
  require_usual(layer, "weight_prepacked");
  layer.attribute("accuracy_level");  // The least precision that will do. We use float32.
  const Term x = layer.input(0);
  const Term bias = widened(layer.optional_input(5));
  const Term y = with_vectors_as_matrices(widened(x), expand_blocks(layer), [&](Term a, Term b) {
    return emit(ops::MatMul{.transpose_b = true}, {a, b, bias});
  });
  return cast(y, x.dtype());
}

/// The fields of uint8 as int32, along a last axis that is longer for it.
Term unpack_bit_fields(Term packed, std::int64_t bits) {
  const Term bytes = cast(packed, DataType::int32);
  if (bits == 8) return bytes;
  const Term places = packed.builder().list(bits == 4 ? Ints{1, 16} : Ints{1, 4, 16, 64});
  const Term fields =
      binary(ops::Binary::Kind::bitwise_and, unsqueeze(bytes, {-1}) / cast(places, DataType::int32),
             (1 << bits) - 1);
  return reshape(fields, list_of({dimensions(bytes, 0, -1), dimension(bytes, -1) * (8 / bits)}));
}

/// Only what is looked up becomes floats.
Term lower_gather_block_quantized(Layer& layer) {
  const auto [table, is_4_bit] = layer.named_input(0);
  require(static_cast<bool>(table), "input 0 is missing");
  require(is_4_bit || table.dtype() == DataType::uint8, "the table cannot be {}", table.dtype());
  const std::int64_t bits = read_bits(layer);
  const std::int64_t axis = axis_of(table, layer.integer("gather_axis", 0));
  const std::int64_t block_axis = axis_of(table, layer.integer("quantize_axis", 1));
  const bool is_packed = !is_4_bit && bits < 8;
  if (axis == block_axis || (is_packed && block_axis != table.rank() - 1)) {
    fail(ErrorCode::unsupported, "gather_axis = {} with quantize_axis = {} is not supported", axis,
         block_axis);
  }
  const Term indices = cast(layer.input(1), DataType::int64);
  const Term size = as_scalar(dimension(table, axis));
  const Term is_inside = at_most(-size, indices) & less(indices, size);
  const Term safe_indices = select(is_inside, indices, 0);
  const auto integers_of = [&](Term all) {
    const Term rows = gather(all, safe_indices, axis);
    return is_packed ? unpack_bit_fields(rows, bits) : cast(rows, DataType::int32);
  };

  const Term scales = gather(layer.input(2), safe_indices, axis);
  const Term given_zeros = layer.named_input(3).term;
  Term zeros = given_zeros ? integers_of(given_zeros) : Term{};
  if (zeros && is_packed) zeros = slice(zeros, -1, 0, dimension(scales, -1));
  Term stored = integers_of(table);
  if (!zeros && !is_4_bit) stored = stored - (1 << (bits - 1));
  const Term real =
      dequantize(stored, {scales, zeros, block_axis < axis ? block_axis : block_axis - table.rank(),
                          layer.count("block_size", 128)});
  const Term is_found = unsqueeze(is_inside, axis_range(axis + 1 - table.rank(), 0));
  return cast(select(is_found, real, 0), scales.dtype());
}

}  // namespace

std::span<const Row> block_weight_rows() {
  static constexpr Row kRows[] = {
      {"com.microsoft.GatherBlockQuantized", 1, lower_gather_block_quantized},
      {"com.microsoft.MatMulNBits", 1, lower_mat_mul_n_bits},
  };
  return kRows;
}

}  // namespace pinnace::onnx
