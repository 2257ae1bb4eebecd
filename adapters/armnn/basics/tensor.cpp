#include "armnn/Tensor.hpp"

#include <algorithm>
#include <limits>

#include "armnn/TypesUtils.hpp"
#include "basics/errors.hpp"

namespace armnn {

using adapter::fail;

namespace {

/// The API counts in 32 bits, and a count that wrapped would size a buffer wrongly.
unsigned checked_count(unsigned a, unsigned b, const TensorShape& shape) {
  if (b != 0 && a > std::numeric_limits<unsigned>::max() / b) {
    fail("the size of a tensor of ", shape, " does not fit in 32 bits");
  }
  return a * b;
}

}  // namespace

TensorShape::TensorShape(Dimensionality dimensionality) : dimensionality_(dimensionality) {
  if (dimensionality == Dimensionality::Specified) fail("a specified shape needs its rank");
  if (dimensionality == Dimensionality::Scalar) {
    rank_ = sizes_[0] = 1;
    specified_[0] = true;
  }
}

TensorShape::TensorShape(unsigned rank, bool specified) : rank_(rank) {
  if (rank < 1 || rank > MaxNumOfTensorDimensions) {
    fail("a shape has from 1 to ", MaxNumOfTensorDimensions, " dimensions, not ", rank);
  }
  std::fill_n(specified_.begin(), rank, specified);
}

TensorShape::TensorShape(unsigned rank, const unsigned* sizes) : TensorShape(rank) {
  if (!sizes) fail("a shape's sizes are null");
  std::copy_n(sizes, rank, sizes_.begin());
}

TensorShape::TensorShape(unsigned rank, const unsigned* sizes, const bool* specified)
    : TensorShape(rank, false) {
  if (!sizes || !specified) fail("a shape's sizes or their flags are null");
  for (unsigned axis = 0; axis < rank; ++axis) {
    if (specified[axis]) SetDimensionSize(axis, sizes[axis]);
  }
}

TensorShape::TensorShape(std::initializer_list<unsigned> sizes)
    : TensorShape(static_cast<unsigned>(sizes.size()), sizes.begin()) {}

TensorShape::TensorShape(std::initializer_list<unsigned> sizes,
                         std::initializer_list<bool> specified) {
  if (sizes.size() != specified.size())
    fail("a shape has ", sizes.size(), " sizes but ", specified.size(), " flags");
  *this = TensorShape(static_cast<unsigned>(sizes.size()), sizes.begin(), specified.begin());
}

void TensorShape::CheckAxis(unsigned axis) const {
  if (axis >= GetNumDimensions()) fail("the shape ", *this, " has no dimension ", axis);
}

unsigned TensorShape::operator[](unsigned axis) const {
  if (!GetDimensionSpecificity(axis)) fail("dimension ", axis, " of ", *this, " is not specified");
  return sizes_[axis];
}

unsigned& TensorShape::operator[](unsigned axis) {
  if (!GetDimensionSpecificity(axis)) fail("dimension ", axis, " of ", *this, " is not specified");
  return sizes_[axis];
}

bool TensorShape::operator==(const TensorShape& other) const {
  return dimensionality_ == other.dimensionality_ && rank_ == other.rank_ &&
         sizes_ == other.sizes_ && specified_ == other.specified_;
}

unsigned TensorShape::GetNumDimensions() const {
  if (dimensionality_ == Dimensionality::NotSpecified) fail("the shape's rank is not specified");
  return rank_;
}

unsigned TensorShape::GetNumElements() const {
  unsigned count = IsAtLeastOneDimensionSpecified() ? 1 : 0;
  for (unsigned axis = 0; axis < rank_; ++axis) {
    if (specified_[axis]) count = checked_count(count, sizes_[axis], *this);
  }
  return count;
}

bool TensorShape::GetDimensionSpecificity(unsigned axis) const {
  CheckAxis(axis);
  return specified_[axis];
}

bool TensorShape::AreAllDimensionsSpecified() const {
  return std::ranges::count(specified_, true) == static_cast<int>(GetNumDimensions());
}

bool TensorShape::IsAtLeastOneDimensionSpecified() const {
  return GetNumDimensions() > 0 && std::ranges::count(specified_, true) > 0;
}

void TensorShape::SetNumDimensions(unsigned rank, bool specified) {
  if (dimensionality_ != Dimensionality::NotSpecified) fail("the shape ", *this, " has its rank");
  *this = TensorShape(rank, specified);
}

void TensorShape::SetDimensionSize(unsigned axis, unsigned size) {
  CheckAxis(axis);
  if (dimensionality_ == Dimensionality::Scalar) fail("a scalar has no dimension to set");
  sizes_[axis] = size;
  specified_[axis] = true;
}

bool TensorInfo::operator==(const TensorInfo& other) const {
  return shape_ == other.shape_ && type_ == other.type_ && scales_ == other.scales_ &&
         offset_ == other.offset_ && axis_ == other.axis_ && constant_ == other.constant_;
}

unsigned TensorInfo::GetNumBytes() const {
  return checked_count(GetNumElements(), GetDataTypeSize(type_), shape_);
}

bool TensorInfo::IsQuantized() const { return IsQuantizedType(type_); }

bool TensorInfo::IsTypeSpaceMatch(const TensorInfo& other) const {
  if (type_ != other.type_) return false;
  if (!IsQuantized()) return true;
  if (HasMultipleQuantizationScales()) return scales_ == other.scales_ && offset_ == other.offset_;
  return GetQuantizationScale() == other.GetQuantizationScale() && offset_ == other.offset_;
}

void VerifyTensorInfoDataType(const TensorInfo& info, DataType type) {
  if (info.GetDataType() == type) return;
  fail("a tensor of ", info.GetShape(), " is ", GetDataTypeName(info.GetDataType()), ", not ",
       GetDataTypeName(type));
}

std::ostream& operator<<(std::ostream& stream, const TensorShape& shape) {
  if (shape.GetDimensionality() == Dimensionality::NotSpecified) return stream << "[...]";
  stream << '[';
  for (unsigned axis = 0; axis < shape.GetNumDimensions(); ++axis) {
    stream << (axis > 0 ? "," : "")
           << (shape.GetDimensionSpecificity(axis) ? std::to_string(shape[axis]) : "?");
  }
  return stream << ']';
}

}  // namespace armnn
