#pragma once

#include <string>
#include <utility>
#include <vector>

#include "armnn/Descriptors.hpp"
#include "armnn/LstmParams.hpp"
#include "armnn/backends/TensorHandle.hpp"
#include "armnn/backends/WorkloadInfo.hpp"

namespace armnn {

DataType GetBiasDataType(DataType inputType);

/// What a workload is made from. The tensors that it points to outlast the workload.
struct QueueDescriptor {
  virtual ~QueueDescriptor() = default;

  /// Throws unless `info` describes each tensor. The layer's own rules have been checked already.
  void Validate(const WorkloadInfo& info) const;
  void ValidateInputsOutputs(const std::string& name, unsigned int inputCount,
                             unsigned int outputCount) const;

  template <typename T>
  const T* GetAdditionalInformation() const {
    return static_cast<const T*>(m_AdditionalInfoObject);
  }

  std::vector<ITensorHandle*> m_Inputs;
  std::vector<ITensorHandle*> m_Outputs;
  void* m_AdditionalInfoObject = nullptr;
  bool m_AllowExpandedDims = false;
};

template <typename Parameters>
struct QueueDescriptorWithParameters : QueueDescriptor {
  Parameters m_Parameters;
};

// The layers whose queue descriptors have nothing more than one of those two.
// clang-format off
#define ARMNN_LAYERS_WITHOUT_PARAMETERS(X)                                                         \
  X(Addition) X(Cast) X(ConvertFp16ToFp32) X(ConvertFp32ToFp16) X(Dequantize) X(Division) X(Floor) \
  X(GatherNd) X(Map) X(Maximum) X(MemCopy) X(MemImport) X(Merge) X(Minimum) X(Multiplication)      \
  X(Prelu) X(Quantize) X(Rank) X(ReverseV2) X(Shape) X(Subtraction) X(Switch) X(Unmap)
#define ARMNN_LAYERS_WITH_PARAMETERS(X)                                                            \
  X(Activation) X(ArgMinMax) X(BatchMatMul) X(BatchToSpaceNd) X(BroadcastTo) X(ChannelShuffle)     \
  X(Comparison) X(Convolution3d) X(DepthToSpace) X(ElementwiseBinary) X(ElementwiseUnary) X(Fill)  \
  X(Gather) X(InstanceNormalization) X(L2Normalization) X(LogicalBinary) X(LogSoftmax) X(Mean)     \
  X(Normalization) X(Pad) X(Permute) X(Pooling2d) X(Pooling3d) X(Reduce) X(Reshape) X(Resize)      \
  X(ScatterNd) X(Slice) X(Softmax) X(SpaceToBatchNd) X(SpaceToDepth) X(Stack) X(StridedSlice)      \
  X(Tile) X(Transpose) X(Fused)

#define ARMNN_PLAIN(Type) struct Type##QueueDescriptor : QueueDescriptor {};
#define ARMNN_DESCRIBED(Type) \
  struct Type##QueueDescriptor : QueueDescriptorWithParameters<Type##Descriptor> {};
ARMNN_LAYERS_WITHOUT_PARAMETERS(ARMNN_PLAIN)
ARMNN_LAYERS_WITH_PARAMETERS(ARMNN_DESCRIBED)

// Older backends name these, though no layer has them now.
ARMNN_PLAIN(Abs) ARMNN_PLAIN(ConvertBf16ToFp32) ARMNN_PLAIN(ConvertFp32ToBf16) ARMNN_PLAIN(Equal)
ARMNN_PLAIN(Greater) ARMNN_PLAIN(MemSync) ARMNN_PLAIN(Rsqrt) ARMNN_DESCRIBED(ResizeBilinear)
#undef ARMNN_PLAIN
#undef ARMNN_DESCRIBED

using InputQueueDescriptor = MemCopyQueueDescriptor;
// clang-format on
using OutputQueueDescriptor = MemCopyQueueDescriptor;

/// Each is null unless the layer has it as a constant. But for TransposeConvolution2d, they are
/// inputs 1 and 2 as well.
template <typename Parameters>
struct QueueDescriptorWithWeights : QueueDescriptorWithParameters<Parameters> {
  const ConstTensorHandle* m_Weight = nullptr;
  const ConstTensorHandle* m_Bias = nullptr;
};
struct Convolution2dQueueDescriptor : QueueDescriptorWithWeights<Convolution2dDescriptor> {};
struct DepthwiseConvolution2dQueueDescriptor
    : QueueDescriptorWithWeights<DepthwiseConvolution2dDescriptor> {};
struct FullyConnectedQueueDescriptor : QueueDescriptorWithWeights<FullyConnectedDescriptor> {};
struct TransposeConvolution2dQueueDescriptor
    : QueueDescriptorWithWeights<TransposeConvolution2dDescriptor> {};

template <typename Parameters>
struct QueueDescriptorWithViews : QueueDescriptorWithParameters<Parameters> {
  struct ViewOrigin {
    ViewOrigin() = default;
    ViewOrigin(std::vector<unsigned int> origin) : m_Origin(std::move(origin)) {}

    std::vector<unsigned int> m_Origin;
  };

  std::vector<ViewOrigin> m_ViewOrigins;
};
struct ConcatQueueDescriptor : QueueDescriptorWithViews<OriginsDescriptor> {};
struct SplitterQueueDescriptor : QueueDescriptorWithViews<ViewsDescriptor> {};
using MergerQueueDescriptor = ConcatQueueDescriptor;

struct LstmQueueDescriptor : QueueDescriptorWithParameters<LstmDescriptor>,
                             LstmTensors<ConstTensorHandle> {};
struct QLstmQueueDescriptor : QueueDescriptorWithParameters<QLstmDescriptor>,
                              LstmTensors<ConstTensorHandle> {};
struct UnidirectionalSequenceLstmQueueDescriptor : QueueDescriptorWithParameters<LstmDescriptor>,
                                                   LstmTensors<ConstTensorHandle> {};
struct QuantizedLstmQueueDescriptor : QueueDescriptor, LstmGateTensors<ConstTensorHandle> {};

struct BatchNormalizationQueueDescriptor
    : QueueDescriptorWithParameters<BatchNormalizationDescriptor> {
  const ConstTensorHandle* m_Mean = nullptr;
  const ConstTensorHandle* m_Variance = nullptr;
  const ConstTensorHandle* m_Beta = nullptr;
  const ConstTensorHandle* m_Gamma = nullptr;
};

struct ConstantQueueDescriptor : QueueDescriptor {
  const ConstTensorHandle* m_LayerOutput = nullptr;
};

struct DebugQueueDescriptor : QueueDescriptor {
  LayerGuid m_Guid;
  std::string m_LayerName;
  unsigned int m_SlotIndex = 0;
  bool m_LayerOutputToFile = false;
};

struct DetectionPostProcessQueueDescriptor
    : QueueDescriptorWithParameters<DetectionPostProcessDescriptor> {
  const ConstTensorHandle* m_Anchors = nullptr;
};

struct FakeQuantizationQueueDescriptor : QueueDescriptorWithParameters<FakeQuantizationDescriptor> {
  const ConstTensorHandle* m_Min = nullptr;
  const ConstTensorHandle* m_Max = nullptr;
};

struct PreCompiledQueueDescriptor : QueueDescriptorWithParameters<PreCompiledDescriptor> {
  void* m_PreCompiledObject = nullptr;  ///< As given to INetwork::AddPrecompiledLayer.
};

}  // namespace armnn
