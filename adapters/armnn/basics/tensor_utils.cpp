#include <algorithm>
#include <span>

#include "armnn/backends/ITensorHandle.hpp"
#include "armnnUtils/TensorUtils.hpp"
#include "basics/errors.hpp"

namespace armnnUtils {
namespace {

using armnn::DataLayout;
using armnn::TensorInfo;
using armnn::TensorShape;
using armnn::adapter::fail;

std::vector<unsigned> sizes_of(const TensorShape& shape) {
  std::vector<unsigned> sizes(shape.GetNumDimensions());
  for (unsigned axis = 0; axis < sizes.size(); ++axis) sizes[axis] = shape[axis];
  return sizes;
}

TensorShape shape_of(const std::vector<unsigned>& sizes) {
  return {static_cast<unsigned>(sizes.size()), sizes.data()};
}

}  // namespace

TensorShape GetTensorShape(unsigned batches, unsigned channels, unsigned height, unsigned width,
                           DataLayout layout) {
  if (layout == DataLayout::NCHW) return {batches, channels, height, width};
  if (layout == DataLayout::NHWC) return {batches, height, width, channels};
  fail("the layout ", GetDataLayoutName(layout), " does not have 4 dimensions");
}

TensorInfo GetTensorInfo(unsigned batches, unsigned channels, unsigned height, unsigned width,
                         DataLayout layout, armnn::DataType type) {
  return {GetTensorShape(batches, channels, height, width, layout), type};
}

TensorInfo GetTensorInfo(unsigned batches, unsigned channels, unsigned depth, unsigned height,
                         unsigned width, DataLayout layout, armnn::DataType type) {
  if (layout == DataLayout::NCDHW) return {{batches, channels, depth, height, width}, type};
  if (layout == DataLayout::NDHWC) return {{batches, depth, height, width, channels}, type};
  fail("the layout ", GetDataLayoutName(layout), " does not have 5 dimensions");
}

std::pair<float, float> FindMinMax(armnn::ITensorHandle* tensor) {
  if (!tensor || tensor->GetShape().GetNumElements() == 0) fail("the tensor is null or empty");
  const auto [least, most] = std::ranges::minmax(
      std::span(static_cast<const float*>(tensor->Map()), tensor->GetShape().GetNumElements()));
  tensor->Unmap();
  return {least, most};
}

TensorShape ExpandDims(const TensorShape& shape, int axis) {
  std::vector<unsigned> sizes = sizes_of(shape);
  sizes.insert(sizes.begin() + GetUnsignedAxis(shape.GetNumDimensions() + 1, axis), 1);
  return shape_of(sizes);
}

TensorShape ExpandDimsToRank(const TensorShape& shape, unsigned rank) {
  return shape.GetNumDimensions() >= rank ? shape : ExpandDimsToRank(ExpandDims(shape, 0), rank);
}

TensorShape ReduceDims(const TensorShape& shape, unsigned rank) {
  std::vector<unsigned> sizes = sizes_of(shape);
  while (sizes.size() > rank && sizes.front() == 1) sizes.erase(sizes.begin());
  return shape_of(sizes);
}

TensorInfo ReduceDims(const TensorInfo& info, unsigned rank) {
  TensorInfo result = info;
  result.SetShape(ReduceDims(info.GetShape(), rank));
  return result;
}

std::vector<unsigned> SqueezeDims(const TensorShape& shape) {
  std::vector<unsigned> sizes = sizes_of(shape);
  std::erase(sizes, 1);
  return sizes;
}

unsigned GetUnsignedAxis(unsigned rank, int axis) {
  const unsigned result = (axis < 0 ? rank : 0) + static_cast<unsigned>(axis);
  if (result >= rank) fail("there is no axis ", axis, " among ", rank);
  return result;
}

unsigned GetNumElementsBetween(const TensorShape& shape, unsigned first, unsigned end) {
  unsigned count = 1;
  for (unsigned axis = first; axis < end; ++axis) count *= shape[axis];
  return count;
}

unsigned GetNumElementsAfter(const TensorShape& shape, unsigned axis) {
  return GetNumElementsBetween(shape, axis + 1, shape.GetNumDimensions());
}

std::pair<unsigned, std::vector<float>> GetPerAxisParams(const TensorInfo& info) {
  if (!info.GetQuantizationDim()) fail("a tensor of ", info.GetShape(), " has no axis of scales");
  return {GetNumElementsAfter(info.GetShape(), info.GetQuantizationDim().value()),
          info.GetQuantizationScales()};
}

}  // namespace armnnUtils
