#include "backends/make_workload.hpp"

#include "backends/support_query.hpp"
#include "network/lstm_tensors.hpp"

namespace armnn::adapter {
namespace {

void point_at_handles(const Layer& layer, const auto& members) {
  for (std::size_t i = 0; i < members.size(); ++i) *members[i] = layer.constant_handles()[i].get();
}

const ConstTensorHandle* weights_or_bias(const Layer& layer, std::size_t which) {
  if (takes_weights_as_inputs(layer.GetType())) return constant_on_slot(layer, which + 1);
  return layer.constant_handles()[which].get();
}

/// Sets the members that a kind of queue descriptor has beside its tensors and its parameters.
template <class Queued>
void add_particulars(Queued& q, const Layer& layer) {
  if constexpr (requires { q.m_Weight; }) {
    q.m_Weight = weights_or_bias(layer, 0);
    q.m_Bias = weights_or_bias(layer, 1);
  } else if constexpr (requires { q.m_ViewOrigins; }) {
    for (unsigned view = 0; view < q.m_Parameters.GetNumViews(); ++view) {
      const unsigned* origin = q.m_Parameters.GetViewOrigin(view);
      q.m_ViewOrigins.emplace_back(std::vector(origin, origin + q.m_Parameters.GetNumDimensions()));
    }
  } else if constexpr (requires { q.m_ProjectionWeights; }) {
    point_at_handles(layer, lstm_tensors(q));
  } else if constexpr (requires { q.m_CellBias; }) {
    point_at_handles(layer, gate_tensors(q));
  } else if constexpr (requires { q.m_Variance; }) {
    point_at_handles(layer, std::array{&q.m_Mean, &q.m_Variance, &q.m_Beta, &q.m_Gamma});
  } else if constexpr (requires { q.m_Anchors; }) {
    q.m_Anchors = layer.constant_handles()[0].get();
  } else if constexpr (requires { q.m_PreCompiledObject; }) {
    q.m_PreCompiledObject = layer.spec.blob.get();
  }
}

template <class Queued>
std::unique_ptr<QueueDescriptor> queue_descriptor_as(const Layer& layer) {
  auto* queued = new Queued;
  std::unique_ptr<QueueDescriptor> owner(queued);
  if constexpr (requires { queued->m_Parameters; }) {
    queued->m_Parameters = layer.descriptor<decltype(queued->m_Parameters)>();
  }
  add_particulars(*queued, layer);
  return owner;
}

/// Null for a layer that never has a workload.
std::unique_ptr<QueueDescriptor> queue_descriptor_of(const Layer& layer) {
  // clang-format off
#define QUEUE(Type) case LayerType::Type: return queue_descriptor_as<Type##QueueDescriptor>(layer);
  switch (layer.GetType()) {
    ARMNN_LAYERS_WITHOUT_PARAMETERS(QUEUE)
    ARMNN_LAYERS_WITH_PARAMETERS(QUEUE)
    QUEUE(BatchNormalization) QUEUE(Concat) QUEUE(Convolution2d) QUEUE(DepthwiseConvolution2d)
    QUEUE(DetectionPostProcess) QUEUE(FullyConnected) QUEUE(Lstm) QUEUE(PreCompiled) QUEUE(QLstm)
    QUEUE(QuantizedLstm) QUEUE(Splitter) QUEUE(TransposeConvolution2d)
    QUEUE(UnidirectionalSequenceLstm)
    default: return nullptr;
  }
#undef QUEUE
  // clang-format on
}

}  // namespace

std::unique_ptr<IWorkload> make_workload(const IWorkloadFactory& factory, const Layer& layer,
                                         const QueueDescriptor& tensors) {
  const std::unique_ptr<QueueDescriptor> queued = queue_descriptor_of(layer);
  if (!queued) return nullptr;
  queued->m_Inputs = tensors.m_Inputs;
  queued->m_Outputs = tensors.m_Outputs;

  WorkloadInfo info{.m_Name = layer.spec.name};
  for (const InputSlot& slot : layer.inputs)
    info.m_InputTensorInfos.push_back(slot.GetTensorInfo());
  for (const OutputSlot& slot : layer.outputs)
    info.m_OutputTensorInfos.push_back(slot.GetTensorInfo());
  if (takes_weights_as_inputs(layer.GetType())) {
    info.m_WeightsTensorInfo = info.m_InputTensorInfos[1];
    if (layer.inputs.size() > 2) info.m_BiasTensorInfo = info.m_InputTensorInfos[2];
  }
  return factory.CreateWorkload(layer.GetType(), *queued, info);
}

}  // namespace armnn::adapter
