// A sparse tensor is a tree with one level for each axis, and one more for each axis that is cut
// into blocks. At a dense level every node has all its children. At a compressed level, node p has
// the children indices[segments[p]] up to indices[segments[p + 1]]. The leaves are the elements.

#include "formats/tflite/sparse.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/sizes.hpp"

namespace pinnace::tflite {
namespace {

using Indices = std::vector<std::int32_t>;

struct Level {
  std::int64_t size = 0;
  std::int64_t stride = 0;  ///< In elements of the dense tensor.
  Indices segments;         ///< Empty at a dense level.
  Indices indices;
};

template <class Table>
Indices copy_values(File& file, const void* table) {
  const auto& values = list(static_cast<const Table*>(table)->values());
  file.charge(sizeof(std::int32_t) * values.size());
  return {values.begin(), values.end()};
}

Indices read_indices(File& file, schema::SparseIndexVector type, const void* table) {
  require(table, "a compressed dimension lacks its segments or indices");
  switch (type) {
    using enum schema::SparseIndexVector;
    case Int32Vector: return copy_values<schema::Int32Vector>(file, table);
    case Uint16Vector: return copy_values<schema::Uint16Vector>(file, table);
    case Uint8Vector: return copy_values<schema::Uint8Vector>(file, table);
    default:
      fail(ErrorCode::invalid_model, "sparse indices have the unknown type {}",
           static_cast<int>(type));
  }
}

/// The size and stride of each level, from the root down.
std::vector<Level> lay_out_levels(const schema::SparsityParameters& sparsity, const Shape& shape) {
  const auto& order = list(sparsity.traversal_order());
  const auto& blocked_axes = list(sparsity.block_map());
  const auto& metadata = list(sparsity.dim_metadata());
  const std::size_t count = shape.rank() + blocked_axes.size();
  require(blocked_axes.size() <= shape.rank() && order.size() == count && metadata.size() == count,
          "the sparse layout does not have one level for each axis and block of {}", shape);
  Indices dimensions(count);
  std::iota(dimensions.begin(), dimensions.end(), 0);
  require(std::is_permutation(dimensions.begin(), dimensions.end(), order.begin()),
          "the sparse traversal order is not a permutation");

  const Shape strides = dense_strides(shape);
  std::vector<Level> by_dimension(count);
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    by_dimension[axis] = {shape[axis], strides[axis]};
  }
  for (flatbuffers::uoffset_t level = order.size(); level-- > 0;) {
    const auto block = static_cast<std::int32_t>(order[level] - shape.rank());
    if (block < 0) continue;
    const std::int32_t axis = blocked_axes[block];
    require(0 <= axis && std::cmp_less(axis, shape.rank()), "there is no axis {} to cut in blocks",
            axis);
    Level& outer = by_dimension[axis];
    const std::int64_t size = metadata[level]->dense_size();
    require(size > 0 && outer.size % size == 0, "blocks of {} do not divide axis {} of {}", size,
            axis, shape);
    by_dimension[order[level]] = {size, outer.stride};
    outer = {outer.size / size, outer.stride * size};
  }

  std::vector<Level> levels;
  for (const std::int32_t dimension : order) levels.push_back(by_dimension[dimension]);
  return levels;
}

/// Reads and checks a level that lies below `parents` nodes, and returns how many it has itself.
std::int64_t read_level(File& file, const schema::DimensionMetadata& metadata, std::int64_t parents,
                        Level& level) {
  if (metadata.format() == schema::DimensionType::DENSE) {
    require(metadata.dense_size() == level.size, "a dense dimension has the size {}, not {}",
            metadata.dense_size(), level.size);
    return checked_multiply(parents, level.size);
  }
  require(metadata.format() == schema::DimensionType::SPARSE_CSR,
          "a sparse dimension has the unknown format {}", static_cast<int>(metadata.format()));
  level.segments = read_indices(file, metadata.array_segments_type(), metadata.array_segments());
  level.indices = read_indices(file, metadata.array_indices_type(), metadata.array_indices());
  require(std::ssize(level.segments) - 1 == parents && level.segments.front() == 0 &&
              std::ranges::is_sorted(level.segments) &&
              level.segments.back() == std::ssize(level.indices),
          "the sparse segments do not divide {} indices into {} runs", level.indices.size(),
          parents);
  for (const std::int32_t index : level.indices) {
    require(0 <= index && index < level.size, "the sparse index {} is outside a dimension of {}",
            index, level.size);
  }
  return std::ssize(level.indices);
}

struct Scatter {
  const std::byte* stored;
  std::byte* dense;
  std::size_t element_size;

  /// Copies the leaves under `node`, whose first element is at `offset` in the dense tensor.
  void operator()(std::span<const Level> levels, std::int64_t node, std::int64_t offset) const {
    if (levels.empty()) {
      std::copy_n(stored + node * element_size, element_size, dense + offset * element_size);
      return;
    }
    const Level& level = levels.front();
    const bool is_dense = level.segments.empty();
    const std::int64_t first = is_dense ? node * level.size : level.segments[node];
    const std::int64_t last = is_dense ? first + level.size : level.segments[node + 1];
    for (std::int64_t child = first; child < last; ++child) {
      const std::int64_t index = is_dense ? child - first : level.indices[child];
      (*this)(levels.subspan(1), child, offset + index * level.stride);
    }
  }
};

}  // namespace

Bytes expand_sparse(File& file, const schema::SparsityParameters& sparsity, const TensorType& type,
                    std::span<const std::byte> stored) {
  const std::size_t size = byte_size(type);
  require(size != 0, "the sparse tensor {} has no elements", type);
  file.charge(size + stored.size());

  std::vector<Level> levels = lay_out_levels(sparsity, type.shape);
  std::int64_t nodes = 1;
  for (flatbuffers::uoffset_t level = 0; level < levels.size(); ++level) {
    nodes = read_level(file, *sparsity.dim_metadata()->Get(level), nodes, levels[level]);
  }
  const std::size_t element_size = size_of(type.dtype);
  require(stored.size() % element_size == 0 && std::cmp_equal(stored.size() / element_size, nodes),
          "the sparse layout has {} elements of {}, but there are {} bytes", nodes, type.dtype,
          stored.size());

  std::shared_ptr<std::byte> dense = allocate(size);
  std::fill_n(dense.get(), size, std::byte{0});
  Scatter{stored.data(), dense.get(), element_size}(levels, 0, 0);
  return {std::move(dense), size};
}

}  // namespace pinnace::tflite
