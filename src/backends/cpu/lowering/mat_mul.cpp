// MatMul as a pointwise convolution, in which each image may have weights of its own.

#include "ops/mat_mul.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "backends/cpu/lowering/block_product.hpp"
#include "backends/cpu/lowering/product.hpp"
#include "backends/cpu/lowering/product_node.hpp"
#include "backends/cpu/lowering/strided_copy.hpp"
#include "backends/cpu/lowering/temporaries.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// a with a row for each of the output's: a copy, if it is transposed or repeated.
ValueId rows_of_a(const Lowering& lowering, std::vector<Step>& steps) {
  const auto& product = *lowering.node().op.as<ops::MatMul>();
  TensorType type = lowering.input_type();
  const Shape stored = std::exchange(type.shape, lowering.output_type().shape);
  const std::size_t rank = type.shape.rank();
  type.shape[rank - 1] = product.depth_of(stored);
  if (!product.transpose_a && type.shape.element_count() == stored.element_count()) {
    return lowering.input();
  }

  const Shape from = dense_strides(stored);
  const Shape to = dense_strides(type.shape);
  const std::size_t added = rank - stored.rank();
  std::vector<StridedCopy::Axis> axes;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const bool is_repeated = axis < added || stored[axis - added] == 1;
    axes.push_back({type.shape[axis], is_repeated ? 0 : from[axis - added], to[axis]});
  }
  if (product.transpose_a) std::swap(axes[rank - 2].from, axes[rank - 1].from);

  const ValueId copy = add_temporary(lowering, type);
  const StridedCopy rearrangement(size_of(type.dtype), 0, 0, axes);
  steps.push_back(copy_step(lowering, {{lowering.input(), rearrangement}}, copy));
  steps.back().info.multiply_adds = 0;
  return copy;
}

std::vector<Step> lower_mat_mul(const Lowering& lowering) {
  check_product(lowering);
  if (auto steps = lower_block_product(lowering)) return std::move(*steps);
  std::vector<std::size_t> matrices;
  ops::for_each_product(lowering.input_type(0).shape, lowering.input_type(1).shape,
                        [&](std::int64_t /*output*/, const ops::Sources& sources) {
                          matrices.push_back(to_size(sources[1]));
                        });
  // With one matrix of weights, all rows are one image.
  if (std::ranges::max(matrices) == 0) matrices.clear();

  std::vector<Step> steps;
  const ValueId a = rows_of_a(lowering, steps);
  Product product = Product::pointwise(lowering.graph.type(a).shape,
                                       std::max<std::size_t>(matrices.size(), 1), 1);
  product.matrices = std::move(matrices);
  lower_products(lowering, a, {std::move(product)}, steps);
  return steps;
}

}  // namespace

extern const Rule kMatMulRule{object_to_product, Fusion::epilogue, lower_mat_mul};

}  // namespace pinnace::cpu
