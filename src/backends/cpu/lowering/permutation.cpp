// Operators that reorder axes. They serve every data type.

#include <algorithm>
#include <utility>

#include "backends/cpu/lowering/strided_copy.hpp"
#include "base/sizes.hpp"
#include "ops/depth_space.hpp"
#include "ops/space_batch.hpp"
#include "ops/transpose.hpp"

namespace pinnace::cpu {
namespace {

/// Matrices to transpose, in tiles that fit the first cache.
class TiledTranspose {
 public:
  /// The first of `axes` is dense in the target, and the one at `across` in the source.
  TiledTranspose(Kernel<TransposeJob> kernel, std::vector<StridedCopy::Axis> axes,
                 std::size_t across)
      : kernel_(kernel), rows_(axes.front()), columns_(axes[across]), outer_(std::move(axes)) {
    outer_.erase(outer_.begin() + static_cast<std::ptrdiff_t>(across));
    outer_.erase(outer_.begin());
    row_tiles_ = count_tiles(rows_.count, columns_.count);
    column_tiles_ = count_tiles(columns_.count, rows_.count);
  }

  std::size_t tiles() const {
    std::size_t count = row_tiles_ * column_tiles_;
    for (const StridedCopy::Axis& axis : outer_) count *= to_size(axis.count);
    return count;
  }

  void run(const std::byte* source, std::byte* target, std::size_t first, std::size_t end) const {
    const std::int64_t element = rows_.to;
    const bool is_one_tile = row_tiles_ * column_tiles_ == 1 && !outer_.empty();
    while (first < end) {
      const std::byte* from = source;
      std::byte* to = target;
      std::size_t tile = first;
      const std::size_t rows = enter_tile(rows_, row_tiles_, tile, from, to);
      const std::size_t columns = enter_tile(columns_, column_tiles_, tile, from, to);
      for (const StridedCopy::Axis& axis : outer_) {
        enter_tile(axis, to_size(axis.count), tile, from, to);
      }
      // To find a small matrix takes longer than to transpose it, so its neighbours follow.
      const StridedCopy::Axis along = is_one_tile ? outer_.front() : StridedCopy::Axis{1, 0, 0};
      const std::size_t last = std::min(end, round_up(first + 1, to_size(along.count)));
      TransposeJob job{
          from, to, rows, columns, to_size(rows_.from / element), to_size(columns_.to / element)};
      for (std::size_t i = 0; first < last; ++first, ++i) {
        job.input = from + i * to_size(along.from);
        job.output = to + i * to_size(along.to);
        kernel_.run(job);
      }
    }
  }

 private:
  /// A tile is about square, or long where the other side of the matrix is short.
  static std::size_t count_tiles(std::int64_t side, std::int64_t other_side) {
    constexpr std::int64_t kSide = 64;
    return to_size(divide_up(side, kSide * kSide / std::min(other_side, kSide)));
  }

  /// Takes one digit from `tile`, moves to that one of the `parts` of `axis`, and gives its length.
  static std::size_t enter_tile(const StridedCopy::Axis& axis, std::size_t parts, std::size_t& tile,
                                const std::byte*& source, std::byte*& target) {
    const std::size_t part = std::exchange(tile, tile / parts) % parts;
    const std::size_t first = share_start(to_size(axis.count), part, parts);
    source += first * to_size(axis.from);
    target += first * to_size(axis.to);
    return share_start(to_size(axis.count), part + 1, parts) - first;
  }

  Kernel<TransposeJob> kernel_;
  StridedCopy::Axis rows_;
  StridedCopy::Axis columns_;
  std::vector<StridedCopy::Axis> outer_;
  std::size_t row_tiles_ = 1;
  std::size_t column_tiles_ = 1;
};

/// For a copy whose pieces are single elements, of 1, 2 or 4 bytes.
Step transpose_step(const Lowering& lowering, const StridedCopy& copy, std::size_t across) {
  const std::size_t bytes = copy.piece_bytes();
  const Kernel<TransposeJob> kernel = bytes == 1   ? lowering.kernels.transpose_8
                                      : bytes == 2 ? lowering.kernels.transpose_16
                                                   : lowering.kernels.transpose_32;
  const TiledTranspose tiled(kernel, copy.axes(), across);
  Step step = lowering.step(kernel.name, {lowering.input()});
  step.units = tiled.tiles();
  step.cycles = static_cast<double>(copy.pieces() * bytes) / 3;
  step.run = [tiled, x = lowering.input(), y = lowering.output()](
                 const Frame& frame, std::size_t first, std::size_t end) {
    tiled.run(frame.read(x), frame.write(y), first, end);
  };
  return step;
}

/// Takes the input as having `shape`, and writes its axes in `order`.
std::vector<Step> permute(const Lowering& lowering, const Shape& shape, const Shape& order) {
  Shape permuted;
  for (const std::int64_t axis : order) permuted.push_back(shape[to_size(axis)]);
  const Shape from = dense_strides(shape);
  const Shape to = dense_strides(permuted);
  std::vector<StridedCopy::Axis> axes(order.rank());
  for (std::size_t i = 0; i < order.rank(); ++i) {
    axes[i] = {permuted[i], from[to_size(order[i])], to[i]};
  }
  const std::size_t bytes = size_of(lowering.output_type().dtype);
  const StridedCopy copy(bytes, 0, 0, axes);
  if (copy.pieces() == 1 || copy.piece_bytes() != bytes || bytes > 4) {
    return only(copy_step(lowering, {{lowering.input(), copy}}, lowering.output()));
  }
  const auto across =
      std::ranges::find(copy.axes(), static_cast<std::int64_t>(bytes), &StridedCopy::Axis::from);
  return {transpose_step(lowering, copy, to_size(across - copy.axes().begin()))};
}

std::vector<Step> lower_transpose(const Lowering& lowering) {
  return permute(lowering, lowering.input_type().shape,
                 Shape(lowering.node().op.as<ops::Transpose>()->permutation));
}

std::vector<Step> lower_depth_to_space(const Lowering& lowering) {
  const std::int64_t block = lowering.node().op.as<ops::DepthToSpace>()->block;
  const Shape& shape = lowering.input_type().shape;
  return permute(lowering, {shape[0] * shape[1], shape[2], block, shape[3] / block}, {0, 2, 1, 3});
}

std::vector<Step> lower_space_to_depth(const Lowering& lowering) {
  const std::int64_t block = lowering.node().op.as<ops::SpaceToDepth>()->block;
  const Shape& shape = lowering.output_type().shape;
  return permute(lowering, {shape[0] * shape[1], block, shape[2], shape[3] / block}, {0, 2, 1, 3});
}

template <class Op>
std::vector<Step> lower_reordering(const Lowering& lowering) {
  const auto [shape, order] = lowering.node().op.as<Op>()->reordering(lowering.input_type().shape);
  return permute(lowering, shape, order);
}

}  // namespace

extern const Rule kTransposeRule{nullptr, Fusion::none, lower_transpose};
extern const Rule kDepthToSpaceRule{nullptr, Fusion::none, lower_depth_to_space};
extern const Rule kSpaceToDepthRule{nullptr, Fusion::none, lower_space_to_depth};
extern const Rule kBatchToSpaceRule{nullptr, Fusion::none, lower_reordering<ops::BatchToSpace>};
extern const Rule kSpaceToBatchRule{nullptr, Fusion::none, lower_reordering<ops::SpaceToBatch>};

}  // namespace pinnace::cpu
