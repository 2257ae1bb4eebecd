// Passes the general question of ILayerSupport on to the function of the layer.
#include "armnn/backends/ILayerSupport.hpp"
#include "basics/errors.hpp"

namespace armnn {
namespace {

/// The arguments of IsLayerSupported, which a caller may have got wrong.
struct Question {
  LayerType type;
  const std::vector<TensorInfo>& infos;
  const BaseDescriptor& descriptor;

  const TensorInfo& operator[](std::size_t index) const {
    if (index < infos.size()) return infos[index];
    adapter::fail(GetLayerTypeAsCString(type), " has more than ", infos.size(), " tensors");
  }

  const TensorInfo& last() const { return (*this)[infos.size() - 1]; }

  std::vector<const TensorInfo*> range(std::size_t first, std::size_t end) const {
    std::vector<const TensorInfo*> part;
    while (first < end) part.push_back(&(*this)[first++]);
    return part;
  }

  std::vector<const TensorInfo*> all_but_last() const { return range(0, infos.size() - 1); }

  Optional<TensorInfo> bias() const {
    return (*this)[3] == TensorInfo() ? Optional<TensorInfo>() : Optional<TensorInfo>((*this)[3]);
  }

  template <class Descriptor>
  const Descriptor& as() const {
    if (const auto* own = dynamic_cast<const Descriptor*>(&descriptor)) return *own;
    adapter::fail("the descriptor is not that of ", GetLayerTypeAsCString(type));
  }
};

bool is_splitter_supported(const ILayerSupport& support, const Question& q,
                           Optional<std::string&> reason) {
  const TensorInfo& input = q[0];
  std::vector<TensorInfo> outputs(q.infos.begin() + 1, q.infos.end());
  return support.IsSplitterSupported(input, {outputs.begin(), outputs.end()},
                                     q.as<ViewsDescriptor>(), reason);
}

}  // namespace

bool ILayerSupport::Lacks(const char* layer, Optional<std::string&> reason) {
  if (reason) reason.value() = adapter::text("it does not implement ", layer);
  return false;
}

bool ILayerSupport::IsLayerSupported(
    const LayerType& type, const std::vector<TensorInfo>& infos, const BaseDescriptor& descriptor,
    const Optional<LstmInputParamsInfo>& lstmParams,
    const Optional<QuantizedLstmInputParamsInfo>& quantizedLstmParams,
    Optional<std::string&> reason) const {
  const Question q{type, infos, descriptor};
  // clang-format off
#define ASK(Type, ...) case LayerType::Type: return Is##Type##Supported(__VA_ARGS__, reason);
#define ASK_2(Type) ASK(Type, q[0], q[1])
#define ASK_3(Type) ASK(Type, q[0], q[1], q[2])
#define ASK_2_DESCRIBED(Type) ASK(Type, q[0], q[1], q.as<Type##Descriptor>())
#define ASK_3_DESCRIBED(Type) ASK(Type, q[0], q[1], q[2], q.as<Type##Descriptor>())
#define ASK_WEIGHTED(Type) ASK(Type, q[0], q[1], q.as<Type##Descriptor>(), q[2], q.bias())
  switch (type) {
    ARMNN_ASKED_BY_2_TENSORS(ASK_2)
    ARMNN_ASKED_BY_3_TENSORS(ASK_3)
    ARMNN_ASKED_BY_2_TENSORS_AND_DESCRIPTOR(ASK_2_DESCRIBED)
    ARMNN_ASKED_BY_3_TENSORS_AND_DESCRIPTOR(ASK_3_DESCRIBED)
    ASK_WEIGHTED(Convolution2d)
    ASK_WEIGHTED(Convolution3d)
    ASK_WEIGHTED(TransposeConvolution2d)
    ASK(BatchNormalization, q[0], q[1], q[2], q[3], q[4], q[5],
        q.as<BatchNormalizationDescriptor>())
    ASK(Concat, q.all_but_last(), q.last(), q.as<OriginsDescriptor>())
    ASK(Constant, q[0])
    ASK(DetectionPostProcess, q[0], q[1], q[2], q[3], q[4], q[5], q[6],
        q.as<DetectionPostProcessDescriptor>())
    ASK(FakeQuantization, q[0], q.as<FakeQuantizationDescriptor>())
    ASK(FullyConnected, q[0], q[1], q[2], q[3], q.as<FullyConnectedDescriptor>())
    ASK(Input, q[0])
    ASK(Lstm, q[0], q[1], q[2], q[3], q[4], q[5], q[6], q.as<LstmDescriptor>(), lstmParams.value())
    ASK(Output, q[0])
    ASK(PreCompiled, q[0], q.as<PreCompiledDescriptor>())
    ASK(QLstm, q[0], q[1], q[2], q[3], q[4], q[5], q.as<QLstmDescriptor>(), lstmParams.value())
    ASK(QuantizedLstm, q[0], q[1], q[2], q[3], q[4], quantizedLstmParams.value())
    ASK(Stack, q.all_but_last(), q.last(), q.as<StackDescriptor>())
    ASK(StandIn, q.range(0, q.as<StandInDescriptor>().m_NumInputs),
        q.range(q.as<StandInDescriptor>().m_NumInputs, infos.size()), q.as<StandInDescriptor>())
    ASK(Switch, q[0], q[1], q[2], q[3])
    ASK(UnidirectionalSequenceLstm, q[0], q[1], q[2], q[3], q[4], q[5], q.as<LstmDescriptor>(),
        lstmParams.value())
    case LayerType::DepthwiseConvolution2d:
      return IsDepthwiseConvolutionSupported(q[0], q[1], q.as<DepthwiseConvolution2dDescriptor>(),
                                             q[2], q.bias(), reason);
    case LayerType::Splitter: return is_splitter_supported(*this, q, reason);
    default: return Lacks(GetLayerTypeAsCString(type), reason);
  }
    // clang-format on
#undef ASK
#undef ASK_2
#undef ASK_3
#undef ASK_2_DESCRIBED
#undef ASK_3_DESCRIBED
#undef ASK_WEIGHTED
}

}  // namespace armnn
