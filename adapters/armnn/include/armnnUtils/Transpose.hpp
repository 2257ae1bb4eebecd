#pragma once

#include <cstddef>

#include "armnn/Tensor.hpp"

namespace armnnUtils {

// Axis i comes from axes[i].
armnn::TensorShape TransposeTensorShape(const armnn::TensorShape& shape,
                                        const armnn::PermutationVector& axes);
armnn::TensorInfo TransposeTensorShape(const armnn::TensorInfo& info,
                                       const armnn::PermutationVector& axes);
/// Unlike Permute, it takes the shape of the source.
void Transpose(const armnn::TensorShape& sourceShape, const armnn::PermutationVector& axes,
               const void* from, void* to, std::size_t elementSize);

}  // namespace armnnUtils
