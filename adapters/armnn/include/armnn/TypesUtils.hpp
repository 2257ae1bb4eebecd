#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <ostream>
#include <type_traits>

#include "armnn/Tensor.hpp"
#include "armnn/Types.hpp"

namespace armnn {

// The names are in the order of the enumerators, from 0.
#define ARMNN_DEFINE_NAMES(Function, Enum, ...)                             \
  constexpr const char* Function(Enum value) {                              \
    const char* const names[] = {__VA_ARGS__};                              \
    const auto index = static_cast<std::size_t>(value);                     \
    return index < sizeof names / sizeof *names ? names[index] : "Unknown"; \
  }
// NOLINTBEGIN(readability-identifier-naming)
ARMNN_DEFINE_NAMES(GetActivationFunctionAsCString, ActivationFunction, "Sigmoid", "TanH", "Linear",
                   "ReLu", "BoundedReLu", "SoftReLu", "LeakyReLu", "Abs", "Sqrt", "Square", "Elu",
                   "HardSwish", "Gelu")
ARMNN_DEFINE_NAMES(GetArgMinMaxFunctionAsCString, ArgMinMaxFunction, "Min", "Max")
ARMNN_DEFINE_NAMES(GetBinaryOperationAsCString, BinaryOperation, "Add", "Div", "Maximum", "Minimum",
                   "Mul", "Sub", "SqDiff", "Power", "FloorDiv")
ARMNN_DEFINE_NAMES(GetComparisonOperationAsCString, ComparisonOperation, "Equal", "Greater",
                   "GreaterOrEqual", "Less", "LessOrEqual", "NotEqual")
ARMNN_DEFINE_NAMES(GetDataLayoutName, DataLayout, "Unknown", "NCHW", "NHWC", "NDHWC", "NCDHW")
ARMNN_DEFINE_NAMES(GetDataTypeName, DataType, "Float16", "Float32", "QAsymmU8", "Signed32",
                   "Boolean", "QSymm16", "QSymmS8", "QAsymmS8", "BFloat16", "Signed64")
ARMNN_DEFINE_NAMES(GetLogicalBinaryOperationAsCString, LogicalBinaryOperation, "LogicalAnd",
                   "LogicalOr")
ARMNN_DEFINE_NAMES(GetMemBlockStrategyTypeName, MemBlockStrategyType, "SingleAxisPacking",
                   "MultiAxisPacking")
ARMNN_DEFINE_NAMES(GetNormalizationAlgorithmChannelAsCString, NormalizationAlgorithmChannel,
                   "Across", "Within")
ARMNN_DEFINE_NAMES(GetNormalizationAlgorithmMethodAsCString, NormalizationAlgorithmMethod,
                   "LocalBrightness", "LocalContrast")
ARMNN_DEFINE_NAMES(GetOutputShapeRoundingAsCString, OutputShapeRounding, "Floor", "Ceiling")
ARMNN_DEFINE_NAMES(GetPaddingMethodAsCString, PaddingMethod, "IgnoreValue", "Exclude")
ARMNN_DEFINE_NAMES(GetPaddingModeAsCString, PaddingMode, "Constant", "Reflect", "Symmetric")
ARMNN_DEFINE_NAMES(GetPoolingAlgorithmAsCString, PoolingAlgorithm, "Max", "Average", "L2")
ARMNN_DEFINE_NAMES(GetReduceOperationAsCString, ReduceOperation, "Sum", "Max", "Mean", "Min",
                   "Prod")
ARMNN_DEFINE_NAMES(GetResizeMethodAsCString, ResizeMethod, "Bilinear", "NearestNeighbour")
ARMNN_DEFINE_NAMES(GetStatusAsCString, Status, "Status::Success", "Status::Failure")
ARMNN_DEFINE_NAMES(GetUnaryOperationAsCString, UnaryOperation, "Abs", "Exp", "Sqrt", "Rsqrt", "Neg",
                   "LogicalNot", "Log", "Sin", "Ceil")
#undef ARMNN_DEFINE_NAMES
// NOLINTEND(readability-identifier-naming)

constexpr unsigned int GetDataTypeSize(DataType type) {
  switch (type) {
    case DataType::Signed64: return 8;
    case DataType::Float32:
    case DataType::Signed32: return 4;
    case DataType::Float16:
    case DataType::BFloat16:
    case DataType::QSymmS16: return 2;
    default: return 1;
  }
}

constexpr bool IsQuantized8BitType(DataType type) {
  return type == DataType::QAsymmU8 || type == DataType::QAsymmS8 || type == DataType::QSymmS8;
}

constexpr bool IsQuantizedType(DataType type) {
  return IsQuantized8BitType(type) || type == DataType::QSymmS16;
}

template <typename T>
constexpr bool IsQuantizedType() {
  return std::is_integral<T>::value;
}

inline Compute ParseComputeDevice(const char* name) {
  for (const Compute device : {Compute::CpuRef, Compute::CpuAcc, Compute::GpuAcc}) {
    if (BackendId(name) == device) return device;
  }
  return Compute::Undefined;
}

/// Rounds halves away from zero, and saturates.
template <typename Stored>
Stored Quantize(float value, float scale, std::int32_t offset) {
  const double steps = static_cast<double>(std::round(value / scale)) + offset;
  if (std::isnan(steps)) throw InvalidArgumentException("NaN cannot be quantized");
  using Limits = std::numeric_limits<Stored>;
  return static_cast<Stored>(
      std::min<double>(std::max<double>(steps, Limits::min()), Limits::max()));
}

template <typename Stored>
float Dequantize(Stored value, float scale, std::int32_t offset) {
  return static_cast<float>(static_cast<double>(value) - offset) * scale;
}

void VerifyTensorInfoDataType(const TensorInfo& info, DataType type);

std::ostream& operator<<(std::ostream& stream, Status status);
/// Such as "[1,?,3]".
std::ostream& operator<<(std::ostream& stream, const TensorShape& shape);

}  // namespace armnn
