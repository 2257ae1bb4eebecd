#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "armnn/Descriptors.hpp"
#include "armnn/LstmParams.hpp"
#include "armnn/Optional.hpp"
#include "armnn/Tensor.hpp"

namespace armnn {

// The layers that had a function each, such as IsAdditionSupported, before there was
// IsLayerSupported, as far as those take just the tensors, or those and the descriptor.
// clang-format off
#define ARMNN_ASKED_BY_2_TENSORS(X)                                                                \
  X(Cast) X(ConvertFp16ToFp32) X(ConvertFp32ToFp16) X(Debug) X(Dequantize) X(Floor) X(MemCopy)     \
  X(MemImport) X(Quantize) X(Rank) X(Shape)
#define ARMNN_ASKED_BY_3_TENSORS(X)                                                                \
  X(Addition) X(Division) X(Maximum) X(Merge) X(Minimum) X(Multiplication) X(Prelu) X(Subtraction)
#define ARMNN_ASKED_BY_2_TENSORS_AND_DESCRIPTOR(X)                                                 \
  X(Activation) X(ArgMinMax) X(BatchToSpaceNd) X(ChannelShuffle) X(DepthToSpace)                   \
  X(ElementwiseUnary) X(Fill) X(InstanceNormalization) X(L2Normalization) X(LogSoftmax) X(Mean)    \
  X(Normalization) X(Pad) X(Permute) X(Pooling2d) X(Pooling3d) X(Reduce) X(Reshape) X(Resize)      \
  X(Slice) X(Softmax) X(SpaceToBatchNd) X(SpaceToDepth) X(StridedSlice) X(Transpose)
#define ARMNN_ASKED_BY_3_TENSORS_AND_DESCRIPTOR(X) X(Comparison) X(Gather) X(LogicalBinary)
// clang-format on

class ILayerSupport {
 public:
  virtual ~ILayerSupport() = default;

  /// `infos` are the inputs and then the outputs, but weights and a bias come last, and a
  /// convolution's missing bias is a default TensorInfo. The default calls the layer's own
  /// function.
  virtual bool IsLayerSupported(
      const LayerType& type, const std::vector<TensorInfo>& infos, const BaseDescriptor& descriptor,
      const Optional<LstmInputParamsInfo>& lstmParams = EmptyOptional(),
      const Optional<QuantizedLstmInputParamsInfo>& quantizedLstmParams = EmptyOptional(),
      Optional<std::string&> reason = EmptyOptional()) const;

  // Each of these refuses by default.
  // clang-format off
#define ARMNN_ASK(Name, ...)                                                                       \
  virtual bool Is##Name##Supported(__VA_ARGS__,                                                    \
                                   Optional<std::string&> reason = EmptyOptional()) const {        \
    return Lacks(#Name, reason);                                                                   \
  }
#define ARMNN_IN const TensorInfo&
#define ARMNN_IN2 ARMNN_IN, ARMNN_IN
#define ARMNN_IN3 ARMNN_IN2, ARMNN_IN
#define ARMNN_LIST std::vector<const TensorInfo*>
#define ARMNN_ASK_2(Name) ARMNN_ASK(Name, ARMNN_IN2)
#define ARMNN_ASK_3(Name) ARMNN_ASK(Name, ARMNN_IN3)
#define ARMNN_ASK_2_DESCRIBED(Name) ARMNN_ASK(Name, ARMNN_IN2, const Name##Descriptor&)
#define ARMNN_ASK_3_DESCRIBED(Name) ARMNN_ASK(Name, ARMNN_IN3, const Name##Descriptor&)
#define ARMNN_ASK_WEIGHTED(Name, Type) \
  ARMNN_ASK(Name, ARMNN_IN2, const Type##Descriptor&, ARMNN_IN, const Optional<TensorInfo>&)

  ARMNN_ASKED_BY_2_TENSORS(ARMNN_ASK_2)
  ARMNN_ASKED_BY_3_TENSORS(ARMNN_ASK_3)
  ARMNN_ASKED_BY_2_TENSORS_AND_DESCRIPTOR(ARMNN_ASK_2_DESCRIBED)
  ARMNN_ASKED_BY_3_TENSORS_AND_DESCRIPTOR(ARMNN_ASK_3_DESCRIBED)
  ARMNN_ASK_WEIGHTED(Convolution2d, Convolution2d)
  ARMNN_ASK_WEIGHTED(Convolution3d, Convolution3d)
  ARMNN_ASK_WEIGHTED(DepthwiseConvolution, DepthwiseConvolution2d)
  ARMNN_ASK_WEIGHTED(TransposeConvolution2d, TransposeConvolution2d)
  ARMNN_ASK(BatchNormalization, ARMNN_IN3, ARMNN_IN3, const BatchNormalizationDescriptor&)
  ARMNN_ASK(Concat, ARMNN_LIST, ARMNN_IN, const OriginsDescriptor&)  // NOLINT(performance-*)
  ARMNN_ASK(Constant, ARMNN_IN)
  ARMNN_ASK(DetectionPostProcess, ARMNN_IN3, ARMNN_IN2, ARMNN_IN2,
            const DetectionPostProcessDescriptor&)
  ARMNN_ASK(FakeQuantization, ARMNN_IN, const FakeQuantizationDescriptor&)
  ARMNN_ASK(FullyConnected, ARMNN_IN2, ARMNN_IN2, const FullyConnectedDescriptor&)
  ARMNN_ASK(Input, ARMNN_IN)
  ARMNN_ASK(Lstm, ARMNN_IN3, ARMNN_IN2, ARMNN_IN2, const LstmDescriptor&,
            const LstmInputParamsInfo&)
  ARMNN_ASK(Output, ARMNN_IN)
  ARMNN_ASK(PreCompiled, ARMNN_IN, const PreCompiledDescriptor&)
  ARMNN_ASK(QLstm, ARMNN_IN3, ARMNN_IN3, const QLstmDescriptor&, const LstmInputParamsInfo&)
  ARMNN_ASK(QuantizedLstm, ARMNN_IN3, ARMNN_IN2, const QuantizedLstmInputParamsInfo&)
  ARMNN_ASK(Splitter, ARMNN_IN, const std::vector<std::reference_wrapper<TensorInfo>>&,
            const ViewsDescriptor&)
  ARMNN_ASK(Stack, const ARMNN_LIST&, ARMNN_IN, const StackDescriptor&)
  ARMNN_ASK(StandIn, const ARMNN_LIST&, const ARMNN_LIST&, const StandInDescriptor&)
  ARMNN_ASK(Switch, ARMNN_IN2, ARMNN_IN2)
  ARMNN_ASK(UnidirectionalSequenceLstm, ARMNN_IN3, ARMNN_IN3, const LstmDescriptor&,
            const LstmInputParamsInfo&)

  // Older backends override these, though no layer calls for them now.
  ARMNN_ASK_2(Abs) ARMNN_ASK_2(ConvertBf16ToFp32) ARMNN_ASK_2(ConvertFp32ToBf16) ARMNN_ASK_3(Equal)
  ARMNN_ASK_3(Gather) ARMNN_ASK_3(Greater) ARMNN_ASK_2(ResizeBilinear) ARMNN_ASK_2(Rsqrt)
  ARMNN_ASK_WEIGHTED(DilatedDepthwiseConvolution, DepthwiseConvolution2d)
  ARMNN_ASK(Merger, ARMNN_LIST, ARMNN_IN, const OriginsDescriptor&)  // NOLINT(performance-*)
  ARMNN_ASK(Splitter, ARMNN_IN, const ViewsDescriptor&)
  // clang-format on

#undef ARMNN_ASK
#undef ARMNN_IN
#undef ARMNN_IN2
#undef ARMNN_IN3
#undef ARMNN_LIST
#undef ARMNN_ASK_2
#undef ARMNN_ASK_3
#undef ARMNN_ASK_2_DESCRIBED
#undef ARMNN_ASK_3_DESCRIBED
#undef ARMNN_ASK_WEIGHTED

         private : static bool Lacks(const char* layer, Optional<std::string&> reason);
};

using ILayerSupportSharedPtr = std::shared_ptr<ILayerSupport>;

}  // namespace armnn
