#pragma once

#include <memory>
#include <string>

#include "armnn/INetwork.hpp"
#include "armnn/backends/Workload.hpp"

namespace armnn {

// The layers that had a function each, such as CreateAddition, before there was CreateWorkload.
// clang-format off
#define ARMNN_LAYERS_WITH_OWN_MAKERS(X)                                                            \
  X(Activation) X(Addition) X(ArgMinMax) X(BatchNormalization) X(BatchToSpaceNd) X(Cast)           \
  X(ChannelShuffle) X(Comparison) X(Concat) X(Constant) X(ConvertFp16ToFp32) X(ConvertFp32ToFp16)  \
  X(Convolution2d) X(Convolution3d) X(Debug) X(DepthToSpace) X(DepthwiseConvolution2d)             \
  X(Dequantize) X(DetectionPostProcess) X(Division) X(ElementwiseUnary) X(FakeQuantization)        \
  X(Fill) X(Floor) X(FullyConnected) X(Gather) X(Input) X(InstanceNormalization)                   \
  X(L2Normalization) X(LogicalBinary) X(LogSoftmax) X(Lstm) X(Maximum) X(Mean) X(MemCopy)          \
  X(MemImport) X(Merge) X(Minimum) X(Multiplication) X(Normalization) X(Output) X(Pad) X(Permute)  \
  X(Pooling2d) X(Pooling3d) X(PreCompiled) X(Prelu) X(QLstm) X(Quantize) X(QuantizedLstm) X(Rank)  \
  X(Reduce) X(Reshape) X(Resize) X(Shape) X(Slice) X(Softmax) X(SpaceToBatchNd) X(SpaceToDepth)    \
  X(Splitter) X(Stack) X(StridedSlice) X(Subtraction) X(Switch) X(Transpose)                       \
  X(TransposeConvolution2d) X(UnidirectionalSequenceLstm)
// clang-format on

class IWorkloadFactory {
 public:
  virtual ~IWorkloadFactory() = default;

  virtual const BackendId& GetBackendId() const = 0;

  /// `descriptor` is the one that is named for `type`. The result is null if the backend has no
  /// such workload. The default calls the layer's own function.
  virtual std::unique_ptr<IWorkload> CreateWorkload(LayerType type,
                                                    const QueueDescriptor& descriptor,
                                                    const WorkloadInfo& info) const;
  virtual void AfterWorkloadsCreated() {}

  /// These make the tensors of a backend that prefers no ITensorHandleFactory.
  virtual std::unique_ptr<ITensorHandle> CreateTensorHandle(const TensorInfo& info,
                                                            bool managed = true) const = 0;
  virtual std::unique_ptr<ITensorHandle> CreateTensorHandle(const TensorInfo& info,
                                                            DataLayout layout,
                                                            bool managed = true) const = 0;
  virtual bool SupportsSubTensors() const = 0;
  virtual std::unique_ptr<ITensorHandle> CreateSubTensorHandle(
      ITensorHandle& parent, const TensorShape& shape, const unsigned int* origin) const = 0;

  /// Asks a registered backend, or the one that the layer names, about a connected layer. With a
  /// `type`, that replaces the type of the layer's data, and a bias gets the type to go with it.
  static bool IsLayerSupported(const BackendId& backend, const IConnectableLayer& layer,
                               const Optional<DataType>& type, std::string& reason,
                               const ModelOptions& options = {});
  static bool IsLayerSupported(const IConnectableLayer& layer, const Optional<DataType>& type,
                               std::string& reason, const ModelOptions& options = {});

#define ARMNN_MAKER(Type)                                                       \
  virtual std::unique_ptr<IWorkload> Create##Type(const Type##QueueDescriptor&, \
                                                  const WorkloadInfo&) const {  \
    return nullptr;                                                             \
  }
  ARMNN_LAYERS_WITH_OWN_MAKERS(ARMNN_MAKER)

  // Older backends override these, though no layer calls for them now.
  ARMNN_MAKER(Abs)
  ARMNN_MAKER(ConvertBf16ToFp32)
  ARMNN_MAKER(ConvertFp32ToBf16)
  ARMNN_MAKER(Equal)
  ARMNN_MAKER(Greater)
  ARMNN_MAKER(Merger)
  ARMNN_MAKER(ResizeBilinear)
  ARMNN_MAKER(Rsqrt)
#undef ARMNN_MAKER
};

}  // namespace armnn
