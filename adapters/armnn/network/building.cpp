// The members of INetwork.
#include <algorithm>

#include "armnn/INetwork.hpp"
#include "basics/conversions.hpp"
#include "basics/errors.hpp"
#include "network/lstm_tensors.hpp"
#include "network/network.hpp"

namespace armnn {
namespace {

using adapter::Constant;
using adapter::Layer;
using adapter::Network;
using Constants = std::vector<std::shared_ptr<const Constant>>;

template <class Descriptor>
Layer* add_layer(INetwork& network, LayerType type, const Descriptor& descriptor, const char* name,
                 Constants constants = {}) {
  return &Network::of(network).add(
      {type, std::make_shared<Descriptor>(descriptor), name ? name : "", std::move(constants)});
}

Layer* add_port(INetwork& network, LayerType type, LayerBindingId id, const char* name) {
  for (const Layer& other : Network::of(network).layers()) {
    if (other.GetType() == type && other.spec.binding == id)
      adapter::fail(other.describe(), " already has the binding id ", id);
  }
  Layer* port = add_layer(network, type, NullDescriptor(), name);
  port->spec.binding = id;
  return port;
}

/// A bias that the descriptor does not enable is ignored, as in Arm NN.
std::shared_ptr<const Constant> enabled_bias(const auto& descriptor,
                                             const Optional<ConstTensor>& bias) {
  if (!descriptor.m_BiasEnabled) return nullptr;
  if (!bias) adapter::fail("the descriptor enables a bias, but none is given");
  return Constant::copy_of(bias.value());
}

Layer* add_weighted(INetwork& network, LayerType type, const auto& descriptor,
                    std::shared_ptr<const Constant> weights,
                    const Optional<ConstTensor>& given_bias, const char* name) {
  const auto bias = enabled_bias(descriptor, given_bias);
  Layer* layer = add_layer(network, type, descriptor, name);
  Network::of(network).feed(layer->inputs[1], std::move(weights), layer->spec.name + ":weights");
  if (bias) Network::of(network).feed(layer->inputs[2], bias, layer->spec.name + ":bias");
  return layer;
}

Constants copies_of(const auto& members) {
  Constants copies;
  for (const auto* member : members)
    copies.push_back(*member ? Constant::copy_of(**member) : nullptr);
  return copies;
}

/// Tensors of a feature that the descriptor does not enable are ignored, as in Arm NN.
Constants lstm_constants(const auto& descriptor, LstmInputParams p) {
  if (descriptor.m_CifgEnabled) {
    p.m_InputToInputWeights = p.m_RecurrentToInputWeights = p.m_InputGateBias = nullptr;
    p.m_CellToInputWeights = p.m_InputLayerNormWeights = nullptr;
  }
  if (!descriptor.m_PeepholeEnabled)
    p.m_CellToInputWeights = p.m_CellToForgetWeights = p.m_CellToOutputWeights = nullptr;
  if (!descriptor.m_ProjectionEnabled) p.m_ProjectionWeights = p.m_ProjectionBias = nullptr;
  if (!descriptor.m_LayerNormEnabled) {
    p.m_InputLayerNormWeights = p.m_ForgetLayerNormWeights = nullptr;
    p.m_CellLayerNormWeights = p.m_OutputLayerNormWeights = nullptr;
  }
  return copies_of(adapter::lstm_tensors(p));
}

}  // namespace

INetwork* INetwork::CreateRaw(const NetworkOptions& options) {
  auto network = std::make_unique<Network>();
  for (const BackendOptions& group : options) {
    for (std::size_t i = 0; i < group.GetOptionCount(); ++i) {
      const BackendOptions::BackendOption& option = group.GetOption(i);
      if (!network->shape_rules.set(group.GetBackendId(), option)) {
        adapter::fail("a network has no option '", option.GetName(), "' of '", group.GetBackendId(),
                      "'; it has 'InferAndValidate' of 'ShapeInferenceMethod', and "
                      "'AllowExpandedDims' of 'AllowExpandedDims'");
      }
    }
  }
  return network.release();
}

INetworkPtr INetwork::Create(const NetworkOptions& options) {
  return {CreateRaw(options), &Destroy};
}

void INetwork::Destroy(INetwork* network) { delete static_cast<Network*>(network); }

Status INetwork::PrintGraph() {
  for (const Layer* layer : Network::of(*this).sorted()) {
    ScopedRecord line(LogSeverity::Info);
    line << layer->describe();
    for (const auto& output : layer->outputs)
      line << ' ' << adapter::describe(output.GetTensorInfo());
  }
  return Status::Success;
}

void INetwork::ExecuteStrategy(IStrategy& strategy) const {
  for (const Layer* layer : Network::of(*this).sorted()) layer->ExecuteStrategy(strategy);
  strategy.FinishStrategy();
}

void INetwork::Accept(ILayerVisitor& visitor) const {
  visitor.StartVisit();
  for (const Layer* layer : Network::of(*this).sorted()) layer->Accept(visitor);
  visitor.FinishVisit();
}

IConnectableLayer* INetwork::Add(LayerType type, std::shared_ptr<const BaseDescriptor> descriptor,
                                 const char* name) {
  return &Network::of(*this).add({type, std::move(descriptor), name ? name : ""});
}

IConnectableLayer* INetwork::AddInputLayer(LayerBindingId id, const char* name) {
  return add_port(*this, LayerType::Input, id, name);
}

IConnectableLayer* INetwork::AddOutputLayer(LayerBindingId id, const char* name) {
  return add_port(*this, LayerType::Output, id, name);
}

IConnectableLayer* INetwork::AddConstantLayer(const ConstTensor& value, const char* name) {
  return add_layer(*this, LayerType::Constant, NullDescriptor(), name, {Constant::copy_of(value)});
}

IConnectableLayer* INetwork::AddBatchNormalizationLayer(
    const BatchNormalizationDescriptor& descriptor, const ConstTensor& mean,
    const ConstTensor& variance, const ConstTensor& beta, const ConstTensor& gamma,
    const char* name) {
  return add_layer(*this, LayerType::BatchNormalization, descriptor, name,
                   {Constant::copy_of(mean), Constant::copy_of(variance), Constant::copy_of(beta),
                    Constant::copy_of(gamma)});
}

IConnectableLayer* INetwork::AddDetectionPostProcessLayer(
    const DetectionPostProcessDescriptor& descriptor, const ConstTensor& anchors,
    const char* name) {
  return add_layer(*this, LayerType::DetectionPostProcess, descriptor, name,
                   {Constant::copy_of(anchors)});
}

IConnectableLayer* INetwork::AddTransposeConvolution2dLayer(
    const TransposeConvolution2dDescriptor& descriptor, const ConstTensor& weights,
    const Optional<ConstTensor>& bias, const char* name) {
  return add_layer(*this, LayerType::TransposeConvolution2d, descriptor, name,
                   {Constant::copy_of(weights), enabled_bias(descriptor, bias)});
}

IConnectableLayer* INetwork::AddLstmLayer(const LstmDescriptor& descriptor,
                                          const LstmInputParams& params, const char* name) {
  return add_layer(*this, LayerType::Lstm, descriptor, name, lstm_constants(descriptor, params));
}

IConnectableLayer* INetwork::AddUnidirectionalSequenceLstmLayer(const LstmDescriptor& descriptor,
                                                                const LstmInputParams& params,
                                                                const char* name) {
  return add_layer(*this, LayerType::UnidirectionalSequenceLstm, descriptor, name,
                   lstm_constants(descriptor, params));
}

IConnectableLayer* INetwork::AddQLstmLayer(const QLstmDescriptor& descriptor,
                                           const LstmInputParams& params, const char* name) {
  return add_layer(*this, LayerType::QLstm, descriptor, name, lstm_constants(descriptor, params));
}

IConnectableLayer* INetwork::AddQuantizedLstmLayer(const QuantizedLstmInputParams& params,
                                                   const char* name) {
  return add_layer(*this, LayerType::QuantizedLstm, NullDescriptor(), name,
                   copies_of(adapter::gate_tensors(params)));
}

IConnectableLayer* INetwork::AddPrecompiledLayer(const PreCompiledDescriptor& descriptor,
                                                 CompiledBlobPtr blob,
                                                 const Optional<BackendId>& backend,
                                                 const char* name) {
  Layer* layer = add_layer(*this, LayerType::PreCompiled, descriptor, name);
  layer->spec.blob = std::move(blob);
  layer->spec.backend = backend;
  return layer;
}

IConnectableLayer* INetwork::AddConvolution2dLayer(const Convolution2dDescriptor& descriptor,
                                                   const ConstTensor& weights,
                                                   const Optional<ConstTensor>& bias,
                                                   const char* name) {
  return add_weighted(*this, LayerType::Convolution2d, descriptor, Constant::copy_of(weights), bias,
                      name);
}

IConnectableLayer* INetwork::AddDepthwiseConvolution2dLayer(
    const DepthwiseConvolution2dDescriptor& descriptor, const ConstTensor& weights,
    const Optional<ConstTensor>& bias, const char* name) {
  // Shapes cannot tell the layouts apart: [1, 3, 3, 3] fits both. But Arm NN changed the layout in
  // the release that let a tensor be marked constant.
  auto copy = Constant::copy_of(weights);
  if (!weights.GetInfo().IsConstant()) copy = with_outputs_last(*copy);
  return add_weighted(*this, LayerType::DepthwiseConvolution2d, descriptor, copy, bias, name);
}

IConnectableLayer* INetwork::AddFullyConnectedLayer(const FullyConnectedDescriptor& descriptor,
                                                    const ConstTensor& weights,
                                                    const Optional<ConstTensor>& bias,
                                                    const char* name) {
  return add_weighted(*this, LayerType::FullyConnected, descriptor, Constant::copy_of(weights),
                      bias, name);
}

IConnectableLayer* INetwork::AddAbsLayer(const char* name) {
  return AddElementwiseUnaryLayer(UnaryOperation::Abs, name);
}

IConnectableLayer* INetwork::AddRsqrtLayer(const char* name) {
  return AddElementwiseUnaryLayer(UnaryOperation::Rsqrt, name);
}

IConnectableLayer* INetwork::AddEqualLayer(const char* name) {
  return AddComparisonLayer(ComparisonOperation::Equal, name);
}

IConnectableLayer* INetwork::AddGreaterLayer(const char* name) {
  return AddComparisonLayer(ComparisonOperation::Greater, name);
}

IConnectableLayer* INetwork::AddGatherLayer(const char* name) {
  return AddGatherLayer(GatherDescriptor(), name);
}

IConnectableLayer* INetwork::AddMergerLayer(const MergerDescriptor& descriptor, const char* name) {
  return AddConcatLayer(descriptor, name);
}

IConnectableLayer* INetwork::AddResizeBilinearLayer(const ResizeBilinearDescriptor& descriptor,
                                                    const char* name) {
  ResizeDescriptor resize;
  resize.m_Method = ResizeMethod::Bilinear;
  resize.m_TargetWidth = descriptor.m_TargetWidth;
  resize.m_TargetHeight = descriptor.m_TargetHeight;
  resize.m_DataLayout = descriptor.m_DataLayout;
  resize.m_AlignCorners = descriptor.m_AlignCorners;
  resize.m_HalfPixelCenters = descriptor.m_HalfPixelCenters;
  return AddResizeLayer(resize, name);
}

}  // namespace armnn
