#pragma once

#include <utility>
#include <vector>

#include "armnn/TypesUtils.hpp"

namespace armnnUtils {

armnn::TensorShape GetTensorShape(unsigned int batches, unsigned int channels, unsigned int height,
                                  unsigned int width, armnn::DataLayout layout);
armnn::TensorInfo GetTensorInfo(unsigned int batches, unsigned int channels, unsigned int height,
                                unsigned int width, armnn::DataLayout layout, armnn::DataType type);
armnn::TensorInfo GetTensorInfo(unsigned int batches, unsigned int channels, unsigned int depth,
                                unsigned int height, unsigned int width, armnn::DataLayout layout,
                                armnn::DataType type);

/// Of a tensor of Float32.
std::pair<float, float> FindMinMax(armnn::ITensorHandle* tensor);

// These add or drop dimensions of 1.
armnn::TensorShape ExpandDims(const armnn::TensorShape& shape, int axis);
armnn::TensorShape ExpandDimsToRank(const armnn::TensorShape& shape, unsigned int rank);
armnn::TensorShape ReduceDims(const armnn::TensorShape& shape, unsigned int rank);
armnn::TensorInfo ReduceDims(const armnn::TensorInfo& info, unsigned int rank);
std::vector<unsigned int> SqueezeDims(const armnn::TensorShape& shape);

/// A negative axis counts from the end.
unsigned int GetUnsignedAxis(unsigned int rank, int axis);

/// The product of the dimensions from `first` up to `end`, which is left out.
unsigned int GetNumElementsBetween(const armnn::TensorShape& shape, unsigned int first,
                                   unsigned int end);
unsigned int GetNumElementsAfter(const armnn::TensorShape& shape, unsigned int axis);

/// How many elements in a row share a scale, and the scales.
std::pair<unsigned int, std::vector<float>> GetPerAxisParams(const armnn::TensorInfo& info);

}  // namespace armnnUtils
