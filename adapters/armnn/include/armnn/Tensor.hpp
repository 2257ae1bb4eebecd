#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "armnn/Exceptions.hpp"
#include "armnn/Optional.hpp"
#include "armnn/Types.hpp"

namespace armnn {

/// Its rank, or any dimension, may be unspecified. A scalar reads as [1].
class TensorShape {
 public:
  TensorShape() = default;
  explicit TensorShape(Dimensionality dimensionality);
  explicit TensorShape(unsigned int rank, bool specified = true);
  TensorShape(unsigned int rank, const unsigned int* sizes);
  TensorShape(unsigned int rank, const unsigned int* sizes, const bool* specified);
  TensorShape(std::initializer_list<unsigned int> sizes);
  TensorShape(std::initializer_list<unsigned int> sizes, std::initializer_list<bool> specified);

  unsigned int operator[](unsigned int axis) const;
  unsigned int& operator[](unsigned int axis);
  bool operator==(const TensorShape& other) const;
  bool operator!=(const TensorShape& other) const { return !(*this == other); }

  Dimensionality GetDimensionality() const { return dimensionality_; }
  unsigned int GetNumDimensions() const;
  /// The product of the specified dimensions, or 0 if there are none.
  unsigned int GetNumElements() const;
  bool GetDimensionSpecificity(unsigned int axis) const;
  bool AreAllDimensionsSpecified() const;
  bool IsAtLeastOneDimensionSpecified() const;

  void SetNumDimensions(unsigned int rank, bool specified = false);
  void SetDimensionSize(unsigned int axis, unsigned int size);

 private:
  void CheckAxis(unsigned int axis) const;

  Dimensionality dimensionality_ = Dimensionality::Specified;
  unsigned int rank_ = 0;
  std::array<unsigned int, MaxNumOfTensorDimensions> sizes_{};
  std::array<bool, MaxNumOfTensorDimensions> specified_{};
};

class TensorInfo {
 public:
  TensorInfo() = default;
  TensorInfo(const TensorShape& shape, DataType type, float scale = 1, std::int32_t offset = 0,
             bool constant = false)
      : shape_(shape), type_(type), scales_{scale}, offset_(offset), constant_(constant) {}
  TensorInfo(unsigned int rank, const unsigned int* sizes, DataType type, float scale = 1,
             std::int32_t offset = 0, bool constant = false)
      : TensorInfo(TensorShape(rank, sizes), type, scale, offset, constant) {}
  TensorInfo(const TensorShape& shape, DataType type, std::vector<float> scales, unsigned int axis,
             bool constant = false)
      : shape_(shape), type_(type), scales_(std::move(scales)), axis_(axis), constant_(constant) {}
  TensorInfo(unsigned int rank, const unsigned int* sizes, DataType type, std::vector<float> scales,
             unsigned int axis, bool constant = false)
      : TensorInfo(TensorShape(rank, sizes), type, std::move(scales), axis, constant) {}

  bool operator==(const TensorInfo& other) const;
  bool operator!=(const TensorInfo& other) const { return !(*this == other); }

  const TensorShape& GetShape() const { return shape_; }
  TensorShape& GetShape() { return shape_; }
  void SetShape(const TensorShape& shape) { shape_ = shape; }
  unsigned int GetNumDimensions() const { return shape_.GetNumDimensions(); }
  unsigned int GetNumElements() const { return shape_.GetNumElements(); }
  unsigned int GetNumBytes() const;

  DataType GetDataType() const { return type_; }
  void SetDataType(DataType type) { type_ = type; }
  bool IsConstant() const { return constant_; }
  void SetConstant(bool constant = true) { constant_ = constant; }

  bool IsQuantized() const;
  bool HasMultipleQuantizationScales() const { return scales_.size() > 1; }
  bool HasPerAxisQuantization() const { return scales_.size() > 1 || axis_.has_value(); }
  float GetQuantizationScale() const { return scales_.empty() ? 1 : scales_.front(); }
  void SetQuantizationScale(float scale) { scales_ = {scale}; }
  std::vector<float> GetQuantizationScales() const { return scales_; }
  void SetQuantizationScales(const std::vector<float>& scales) { scales_ = scales; }
  std::int32_t GetQuantizationOffset() const { return offset_; }
  void SetQuantizationOffset(std::int32_t offset) { offset_ = offset; }
  Optional<unsigned int> GetQuantizationDim() const { return axis_; }
  void SetQuantizationDim(const Optional<unsigned int>& axis) { axis_ = axis; }

  /// Whether a stored element means the same in both.
  bool IsTypeSpaceMatch(const TensorInfo& other) const;

 private:
  TensorShape shape_;
  DataType type_ = DataType::Float32;
  std::vector<float> scales_;
  std::int32_t offset_ = 0;
  Optional<unsigned int> axis_;
  bool constant_ = false;
};

/// Memory that the caller owns, and what it holds.
template <typename Memory>
class BaseTensor {
 public:
  BaseTensor() = default;
  BaseTensor(TensorInfo info, Memory memory) : info_(std::move(info)), memory_(memory) {}

  const TensorInfo& GetInfo() const { return info_; }
  TensorInfo& GetInfo() { return info_; }
  const TensorShape& GetShape() const { return info_.GetShape(); }
  TensorShape& GetShape() { return info_.GetShape(); }
  DataType GetDataType() const { return info_.GetDataType(); }
  unsigned int GetNumDimensions() const { return info_.GetNumDimensions(); }
  unsigned int GetNumElements() const { return info_.GetNumElements(); }
  unsigned int GetNumBytes() const { return info_.GetNumBytes(); }
  Memory GetMemoryArea() const { return memory_; }

 private:
  TensorInfo info_;
  Memory memory_ = nullptr;
};

class Tensor : public BaseTensor<void*> {
 public:
  using BaseTensor::BaseTensor;
};

class ConstTensor : public BaseTensor<const void*> {
 public:
  using BaseTensor::BaseTensor;
  ConstTensor() = default;
  ConstTensor(const Tensor& other) : BaseTensor(other.GetInfo(), other.GetMemoryArea()) {}

  template <typename Container, typename = decltype(std::declval<const Container&>().data())>
  ConstTensor(const TensorInfo& info, const Container& elements)
      : BaseTensor(info, elements.data()) {
    ConditionalThrowIfNotEqual<InvalidArgumentException, std::size_t>(
        "the bytes in the container are not those of the tensor",
        elements.size() * sizeof(*elements.data()), info.GetNumBytes());
  }
};

using BindingPointInfo = std::pair<LayerBindingId, TensorInfo>;
using InputTensors = std::vector<std::pair<LayerBindingId, ConstTensor>>;
using OutputTensors = std::vector<std::pair<LayerBindingId, Tensor>>;

}  // namespace armnn
