#pragma once

#include "armnn/Descriptors.hpp"
#include "armnn/LstmParams.hpp"

namespace armnn {

class IConnectableLayer;

// For each kind of layer, PLAIN(Type) or WITH(Type, what is given between the layer and its name).
// clang-format off
#define ARMNN_VISITED_LAYERS(PLAIN, WITH)                                                          \
  PLAIN(Abs) PLAIN(Addition) PLAIN(Dequantize) PLAIN(Division) PLAIN(Equal) PLAIN(Floor)           \
  PLAIN(Gather) PLAIN(Greater) PLAIN(Maximum) PLAIN(Merge) PLAIN(Minimum) PLAIN(Multiplication)    \
  PLAIN(Prelu) PLAIN(Quantize) PLAIN(Rank) PLAIN(Rsqrt) PLAIN(Subtraction) PLAIN(Switch)           \
  WITH(Activation, const ActivationDescriptor&)                                                    \
  WITH(ArgMinMax, const ArgMinMaxDescriptor&)                                                      \
  WITH(BatchNormalization, const BatchNormalizationDescriptor&, const ConstTensor&,                \
       const ConstTensor&, const ConstTensor&, const ConstTensor&)                                 \
  WITH(BatchToSpaceNd, const BatchToSpaceNdDescriptor&)                                            \
  WITH(Comparison, const ComparisonDescriptor&)                                                    \
  WITH(Constant, const ConstTensor&)                                                               \
  WITH(Convolution2d, const Convolution2dDescriptor&, const ConstTensor&,                          \
       const Optional<ConstTensor>&)                                                               \
  WITH(DepthToSpace, const DepthToSpaceDescriptor&)                                                \
  WITH(DepthwiseConvolution2d, const DepthwiseConvolution2dDescriptor&, const ConstTensor&,        \
       const Optional<ConstTensor>&)                                                               \
  WITH(DetectionPostProcess, const DetectionPostProcessDescriptor&, const ConstTensor&)            \
  WITH(ElementwiseUnary, const ElementwiseUnaryDescriptor&)                                        \
  WITH(Fill, const FillDescriptor&)                                                                \
  WITH(FullyConnected, const FullyConnectedDescriptor&, const ConstTensor&,                        \
       const Optional<ConstTensor>&)                                                               \
  WITH(Gather, const GatherDescriptor&)                                                            \
  WITH(Input, LayerBindingId)                                                                      \
  WITH(InstanceNormalization, const InstanceNormalizationDescriptor&)                              \
  WITH(L2Normalization, const L2NormalizationDescriptor&)                                          \
  WITH(LogSoftmax, const LogSoftmaxDescriptor&)                                                    \
  WITH(Lstm, const LstmDescriptor&, const LstmInputParams&)                                        \
  WITH(Mean, const MeanDescriptor&)                                                                \
  WITH(Merger, const MergerDescriptor&)                                                            \
  WITH(Normalization, const NormalizationDescriptor&)                                              \
  WITH(Output, LayerBindingId)                                                                     \
  WITH(Pad, const PadDescriptor&)                                                                  \
  WITH(Permute, const PermuteDescriptor&)                                                          \
  WITH(Pooling2d, const Pooling2dDescriptor&)                                                      \
  WITH(QLstm, const QLstmDescriptor&, const LstmInputParams&)                                      \
  WITH(QuantizedLstm, const QuantizedLstmInputParams&)                                             \
  WITH(Reshape, const ReshapeDescriptor&)                                                          \
  WITH(Resize, const ResizeDescriptor&)                                                            \
  WITH(ResizeBilinear, const ResizeBilinearDescriptor&)                                            \
  WITH(Slice, const SliceDescriptor&)                                                              \
  WITH(Softmax, const SoftmaxDescriptor&)                                                          \
  WITH(SpaceToBatchNd, const SpaceToBatchNdDescriptor&)                                            \
  WITH(SpaceToDepth, const SpaceToDepthDescriptor&)                                                \
  WITH(Splitter, const ViewsDescriptor&)                                                           \
  WITH(Stack, const StackDescriptor&)                                                              \
  WITH(StandIn, const StandInDescriptor&)                                                          \
  WITH(StridedSlice, const StridedSliceDescriptor&)                                                \
  WITH(Transpose, const TransposeDescriptor&)                                                      \
  WITH(TransposeConvolution2d, const TransposeConvolution2dDescriptor&, const ConstTensor&,        \
       const Optional<ConstTensor>&)
// clang-format on

/// What release 20.08 has in place of IStrategy.
class ILayerVisitor {
 public:
#define ARMNN_PLAIN(Type) \
  virtual void Visit##Type##Layer(const IConnectableLayer*, const char* = nullptr) = 0;
#define ARMNN_WITH(Type, ...) \
  virtual void Visit##Type##Layer(const IConnectableLayer*, __VA_ARGS__, const char* = nullptr) = 0;
  ARMNN_VISITED_LAYERS(ARMNN_PLAIN, ARMNN_WITH)
#undef ARMNN_PLAIN
#undef ARMNN_WITH

  virtual void VisitConcatLayer(const IConnectableLayer* layer, const OriginsDescriptor& descriptor,
                                const char* name = nullptr) {
    VisitMergerLayer(layer, descriptor, name);
  }

  /// For a layer that none of the others can show, such as a parser's.
  virtual void VisitOtherLayer(const IConnectableLayer*, const char* name) {
    throw UnimplementedException(std::string("ILayerVisitor cannot show layer '") + name + "'");
  }

  virtual void StartVisit() {}
  virtual void FinishVisit() {}

 protected:
  virtual ~ILayerVisitor() = default;
};

}  // namespace armnn
