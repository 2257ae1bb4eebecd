#pragma once

#include <cstddef>

#include "armnn/Tensor.hpp"

namespace armnnUtils {

// Axis i goes to axes[i], and an axis of scales goes along.
armnn::TensorShape Permuted(const armnn::TensorShape& shape, const armnn::PermutationVector& axes);
armnn::TensorInfo Permuted(const armnn::TensorInfo& info, const armnn::PermutationVector& axes,
                           bool movesScales = true);
void Permute(const armnn::TensorShape& resultShape, const armnn::PermutationVector& axes,
             const void* from, void* to, std::size_t elementSize);

}  // namespace armnnUtils
