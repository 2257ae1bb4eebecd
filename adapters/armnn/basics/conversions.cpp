#include "basics/conversions.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

// Of the two that store int8, the first can hold any zero point.
constexpr std::pair<DataType, pinnace::DataType> kElementTypes[] = {
    {DataType::Float32, pinnace::DataType::float32},
    {DataType::Float16, pinnace::DataType::float16},
    {DataType::BFloat16, pinnace::DataType::bfloat16},
    {DataType::QAsymmU8, pinnace::DataType::uint8},
    {DataType::QAsymmS8, pinnace::DataType::int8},
    {DataType::QSymmS8, pinnace::DataType::int8},
    {DataType::QSymmS16, pinnace::DataType::int16},
    {DataType::Signed32, pinnace::DataType::int32},
    {DataType::Signed64, pinnace::DataType::int64},
    {DataType::Boolean, pinnace::DataType::boolean}};

DataType element_type(pinnace::DataType type) {
  for (const auto& [theirs, ours] : kElementTypes) {
    if (ours == type) return theirs;
  }
  fail("Arm NN's API has no type for ", to_string(type));
}

}  // namespace

bool has_rank(const TensorShape& shape) {
  return shape.GetDimensionality() != Dimensionality::NotSpecified && shape.GetNumDimensions() > 0;
}

bool is_specified(const TensorShape& shape) {
  return has_rank(shape) && shape.AreAllDimensionsSpecified();
}

std::string describe(const TensorInfo& info) {
  return text(GetDataTypeName(info.GetDataType()), info.GetShape());
}

pinnace::DataType to_pinnace(DataType type) {
  for (const auto& [theirs, ours] : kElementTypes) {
    if (theirs == type) return ours;
  }
  fail("there is no DataType ", static_cast<int>(type));
}

pinnace::Shape to_pinnace(const TensorShape& shape) {
  pinnace::Shape result;
  if (shape.GetDimensionality() == Dimensionality::Scalar) return result;
  for (unsigned axis = 0; axis < shape.GetNumDimensions(); ++axis) {
    result.push_back(shape.GetDimensionSpecificity(axis) ? shape[axis] : pinnace::kUnknown);
  }
  return result;
}

TensorShape to_armnn(const pinnace::Shape& shape) {
  if (shape.rank() == 0) return TensorShape(Dimensionality::Scalar);
  TensorShape result(static_cast<unsigned>(shape.rank()), false);
  for (unsigned axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > std::numeric_limits<unsigned>::max()) {
      fail("the shape ", to_string(shape), " is too large for Arm NN's API");
    }
    if (shape[axis] != pinnace::kUnknown)
      result.SetDimensionSize(axis, static_cast<unsigned>(shape[axis]));
  }
  return result;
}

TensorInfo to_armnn(const pinnace::TensorType& type) {
  TensorInfo info(to_armnn(type.shape), element_type(type.dtype));
  const auto& [scales, zero_points, axis] = type.quantization;
  if (scales.empty()) return info;
  if (std::ranges::min(zero_points) != std::ranges::max(zero_points)) {
    fail("Arm NN's API has no type for a tensor with several zero points");
  }
  info.SetQuantizationScales(scales);
  info.SetQuantizationOffset(zero_points.front());
  if (scales.size() > 1) info.SetQuantizationDim(static_cast<unsigned>(axis));
  return info;
}

}  // namespace armnn::adapter
