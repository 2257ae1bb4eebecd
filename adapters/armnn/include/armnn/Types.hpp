#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>

#include "armnn/BackendId.hpp"
#include "armnn/Deprecated.hpp"
#include "armnn/Exceptions.hpp"

namespace arm {
namespace pipe {

class ProfilingGuid {
 public:
  ProfilingGuid(std::uint64_t guid = 0) : guid_(guid) {}
  operator std::uint64_t() const { return guid_; }

 private:
  std::uint64_t guid_;
};

}  // namespace pipe
}  // namespace arm

template <>
struct std::hash<arm::pipe::ProfilingGuid> : std::hash<std::uint64_t> {};

using LayerGuid = arm::pipe::ProfilingGuid;

namespace armnn {

namespace profiling {
using arm::pipe::ProfilingGuid;
}
using ::LayerGuid;

constexpr unsigned int MaxNumOfTensorDimensions = 5;
constexpr unsigned int LOWEST_CAPTURE_PERIOD = 10000;

using LayerBindingId = int;
using NetworkId = int;
using ImportedInputId = unsigned int;
using ImportedOutputId = unsigned int;

enum class Status { Success, Failure };

enum class DataType {
  Float16,
  Float32,
  QAsymmU8,
  Signed32,
  Boolean,
  QSymmS16,
  QSymmS8,
  QAsymmS8,
  BFloat16,
  Signed64,
  QuantisedAsymm8 = QAsymmU8,
  QuantisedSymm16 = QSymmS16,
  QuantizedSymm8PerAxis = QSymmS8,
};

enum class ActivationFunction {
  Sigmoid,
  TanH,    ///< a * tanh(b * x)
  Linear,  ///< a * x + b
  ReLu,
  BoundedReLu,  ///< Clamps to [b, a].
  SoftReLu,
  LeakyReLu,  ///< The slope is a.
  Abs,
  Sqrt,
  Square,
  Elu,  ///< Alpha is a.
  HardSwish,
  Gelu,
};

enum class ArgMinMaxFunction { Min, Max };
enum class BinaryOperation { Add, Div, Maximum, Minimum, Mul, Sub, SqDiff, Power, FloorDiv };
enum class ComparisonOperation { Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual };
enum class DataLayout { NCHW = 1, NHWC, NDHWC, NCDHW };
enum class Dimensionality { NotSpecified, Specified, Scalar };
enum class FusedKernelType { AddMulAdd };
enum class LogicalBinaryOperation { LogicalAnd, LogicalOr };
enum class MemBlockStrategyType { SingleAxisPacking, MultiAxisPacking };
enum class NormalizationAlgorithmChannel { Across, Within };
enum class NormalizationAlgorithmMethod { LocalBrightness, LocalContrast };
enum class OutputShapeRounding { Floor, Ceiling };
enum class PaddingMethod { IgnoreValue, Exclude };
enum class PaddingMode { Constant, Reflect, Symmetric };
enum class PoolingAlgorithm { Max, Average, L2 };
enum class ProfilingDetailsMethod { Undefined, DetailsWithEvents, DetailsOnly };
enum class ReduceOperation { Sum, Max, Mean, Min, Prod };
enum class ResizeMethod { Bilinear, NearestNeighbor };
enum class ScatterNdFunction { Update, Add, Sub, Max, Min, Mul };
enum class ShapeInferenceMethod { ValidateOnly, InferAndValidate };
enum class UnaryOperation { Abs, Exp, Sqrt, Rsqrt, Neg, LogicalNot, Log, Sin, Ceil };

enum class MemorySource : std::uint32_t {
  Undefined = 0,
  Malloc = 1,
  DmaBuf = 2,
  DmaBufProtected = 4,
  Gralloc = 8,
};

// clang-format off
#define LIST_OF_LAYER_TYPE                                                                        \
  X(Activation) X(Addition) X(ArgMinMax) X(BatchNormalization) X(BatchToSpaceNd) X(Comparison)    \
  X(Concat) X(Constant) X(ConvertFp16ToFp32) X(ConvertFp32ToFp16) X(Convolution2d) X(Debug)       \
  X(DepthToSpace) X(DepthwiseConvolution2d) X(Dequantize) X(DetectionPostProcess) X(Division)     \
  X(ElementwiseUnary) X(FakeQuantization) X(Fill) X(Floor) X(FullyConnected) X(Gather) X(Input)   \
  X(InstanceNormalization) X(L2Normalization) X(LogicalBinary) X(LogSoftmax) X(Lstm) X(QLstm)     \
  X(Map) X(Maximum) X(Mean) X(MemCopy) X(MemImport) X(Merge) X(Minimum) X(Multiplication)         \
  X(Normalization) X(Output) X(Pad) X(Permute) X(Pooling2d) X(PreCompiled) X(Prelu) X(Quantize)   \
  X(QuantizedLstm) X(Reshape) X(Rank) X(Resize) X(Reduce) X(Slice) X(Softmax) X(SpaceToBatchNd)   \
  X(SpaceToDepth) X(Splitter) X(Stack) X(StandIn) X(StridedSlice) X(Subtraction) X(Switch)        \
  X(Transpose) X(TransposeConvolution2d) X(Unmap) X(Cast) X(Shape) X(UnidirectionalSequenceLstm)  \
  X(ChannelShuffle) X(Convolution3d) X(Pooling3d) X(GatherNd) X(BatchMatMul) X(ElementwiseBinary) \
  X(ReverseV2) X(Tile) X(Fused) X(BroadcastTo) X(ScatterNd)

enum class LayerType {
#define X(name) name,
  LIST_OF_LAYER_TYPE  // NOLINT(readability-identifier-naming)
#undef X
  FirstLayer = Activation,
  LastLayer = ScatterNd,
};
// clang-format on

const char* GetLayerTypeAsCString(LayerType type);

/// Each of the numbers below its size, once.
class PermutationVector {
 public:
  using ValueType = unsigned int;
  using SizeType = unsigned int;
  using ArrayType = std::array<ValueType, MaxNumOfTensorDimensions>;
  using ConstIterator = ArrayType::const_iterator;

  PermutationVector(const ValueType* axes, SizeType size);
  PermutationVector(std::initializer_list<ValueType> axes)
      : PermutationVector(axes.begin(), static_cast<SizeType>(axes.size())) {}

  ValueType operator[](SizeType index) const;
  SizeType GetSize() const { return size_; }
  ConstIterator begin() const { return axes_.begin(); }
  ConstIterator end() const { return axes_.begin() + size_; }

  bool IsEqual(const PermutationVector& other) const { return *this == other; }
  bool IsInverse(const PermutationVector& other) const;
  bool operator==(const PermutationVector& other) const {
    return size_ == other.size_ && axes_ == other.axes_;
  }

 private:
  ArrayType axes_{};
  SizeType size_;
};

class IBackend {
 public:
  virtual const BackendId& GetId() const = 0;

 protected:
  virtual ~IBackend() = default;
};
using IBackendSharedPtr = std::shared_ptr<IBackend>;
using IBackendUniquePtr = std::unique_ptr<IBackend, void (*)(IBackend*)>;

/// It comes from IRuntime::GetDeviceSpec.
class IDeviceSpec {
 public:
  virtual const BackendIdSet& GetSupportedBackends() const = 0;

 protected:
  virtual ~IDeviceSpec() = default;
};

class ITensorHandle;

/// Is shown a tensor, with the layer and the output slot that made it.
using DebugCallbackFunction = std::function<void(LayerGuid, unsigned int, ITensorHandle*)>;

}  // namespace armnn
