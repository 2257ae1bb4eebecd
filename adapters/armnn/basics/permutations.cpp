#include <array>
#include <cstring>

#include "armnnUtils/Permute.hpp"
#include "armnnUtils/TensorUtils.hpp"
#include "armnnUtils/Transpose.hpp"
#include "basics/errors.hpp"

namespace armnnUtils {
namespace {

using armnn::PermutationVector;
using armnn::TensorInfo;
using armnn::TensorShape;

PermutationVector inverse_of(const PermutationVector& axes) {
  PermutationVector::ArrayType inverse{};
  for (unsigned axis = 0; axis < axes.GetSize(); ++axis) inverse[axes[axis]] = axis;
  return {inverse.data(), axes.GetSize()};
}

}  // namespace

TensorShape Permuted(const TensorShape& shape, const PermutationVector& axes) {
  if (axes.GetSize() != shape.GetNumDimensions())
    armnn::adapter::fail("a permutation of ", axes.GetSize(), " axes does not fit ", shape);
  TensorShape result(axes.GetSize());
  for (unsigned axis = 0; axis < axes.GetSize(); ++axis) result[axes[axis]] = shape[axis];
  return result;
}

TensorInfo Permuted(const TensorInfo& info, const PermutationVector& axes, bool movesScales) {
  TensorInfo result = info;
  result.SetShape(Permuted(info.GetShape(), axes));
  if (movesScales && info.GetQuantizationDim())
    result.SetQuantizationDim(axes[info.GetQuantizationDim().value()]);
  return result;
}

void Permute(const TensorShape& resultShape, const PermutationVector& axes, const void* from,
             void* to, std::size_t elementSize) {
  Transpose(TransposeTensorShape(resultShape, axes), inverse_of(axes), from, to, elementSize);
}

TensorShape TransposeTensorShape(const TensorShape& shape, const PermutationVector& axes) {
  return Permuted(shape, inverse_of(axes));
}

TensorInfo TransposeTensorShape(const TensorInfo& info, const PermutationVector& axes) {
  return Permuted(info, inverse_of(axes));
}

void Transpose(const TensorShape& sourceShape, const PermutationVector& axes, const void* from,
               void* to, std::size_t elementSize) {
  if (!from || !to) armnn::adapter::fail("a tensor to permute has no memory");
  const TensorShape shape = TransposeTensorShape(sourceShape, axes);
  const std::size_t rank = axes.GetSize(), count = shape.GetNumElements();
  std::array<std::size_t, armnn::MaxNumOfTensorDimensions> size_list{}, stride_list{};
  std::size_t *sizes = size_list.data(), *strides = stride_list.data();
  for (unsigned axis = 0; axis < rank; ++axis) {
    sizes[axis] = shape[axis];
    strides[axis] = GetNumElementsAfter(sourceShape, axes[axis]) * elementSize;
  }
  for (std::size_t index = 0; index < count; ++index) {
    std::size_t offset = 0;
    for (std::size_t axis = rank, rest = index; axis-- > 0; rest /= sizes[axis])
      offset += rest % sizes[axis] * strides[axis];
    std::memcpy(static_cast<char*>(to) + index * elementSize,
                static_cast<const char*>(from) + offset, elementSize);
  }
}

}  // namespace armnnUtils
