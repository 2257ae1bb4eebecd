#include "backends/support_query.hpp"

#include "armnn/BackendRegistry.hpp"
#include "armnn/backends/WorkloadFactory.hpp"
#include "basics/errors.hpp"
#include "network/lstm_tensors.hpp"

namespace armnn::adapter {
namespace {

bool has_weights_and_bias(LayerType type) {
  return takes_weights_as_inputs(type) || type == LayerType::TransposeConvolution2d;
}

bool is_recurrent(LayerType type) {
  using enum LayerType;
  return type == Lstm || type == QLstm || type == QuantizedLstm ||
         type == UnidirectionalSequenceLstm;
}

/// In the order that ILayerSupport::IsLayerSupported takes them.
std::vector<TensorInfo> tensors_to_ask_about(const Layer& layer) {
  const LayerType type = layer.GetType();
  std::vector<TensorInfo> inputs, outputs, held;
  for (const InputSlot& slot : layer.inputs) {
    const bool is_weight = takes_weights_as_inputs(type) && slot.GetSlotIndex() > 0;
    (is_weight ? held : inputs).push_back(slot.GetTensorInfo());
  }
  for (const OutputSlot& slot : layer.outputs) outputs.push_back(slot.GetTensorInfo());
  for (const auto& constant : layer.constant_handles()) {
    if (!constant || is_recurrent(type) || type == LayerType::Constant) continue;
    (type == LayerType::DetectionPostProcess ? inputs : held).push_back(constant->GetTensorInfo());
  }
  if (has_weights_and_bias(type) && held.size() == 1) held.emplace_back();
  if (type == LayerType::FullyConnected && layer.inputs.size() == 2) {
    held.back() = TensorInfo({1, 1, 1, 1}, GetBiasDataType(inputs[0].GetDataType()));
  }
  inputs.insert(inputs.end(), outputs.begin(), outputs.end());
  inputs.insert(inputs.end(), held.begin(), held.end());
  return inputs;
}

/// Indices, truth values and the results of conversions keep their types.
void replace_data_type(LayerType layer, std::vector<TensorInfo>& infos, DataType type) {
  const DataType original = infos.front().GetDataType();
  for (std::size_t i = 0; i < infos.size(); ++i) {
    if (infos[i] == TensorInfo()) continue;
    if (has_weights_and_bias(layer) && i == 3) {
      infos[i].SetDataType(GetBiasDataType(type));
    } else if (infos[i].GetDataType() == original) {
      infos[i].SetDataType(type);
    }
  }
}

void point_at_infos(const Layer& layer, const auto& members) {
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (const auto& constant = layer.constant_handles()[i])
      *members[i] = &constant->GetTensorInfo();
  }
}

bool has_computed_weights(const Layer& layer) {
  if (!takes_weights_as_inputs(layer.GetType())) return false;
  return !constant_on_slot(layer, 1) || (layer.inputs.size() > 2 && !constant_on_slot(layer, 2));
}

}  // namespace

const ConstTensorHandle* constant_on_slot(const Layer& layer, std::size_t slot) {
  if (slot >= layer.inputs.size()) return nullptr;
  const Layer& source = layer.inputs[slot].connected_source().layer();
  return source.GetType() == LayerType::Constant ? source.constant_handles()[0].get() : nullptr;
}

SupportQuery::SupportQuery(const IBackendInternal& backend, const ModelOptions& options)
    : support_(backend.GetLayerSupport(options)) {
  if (!support_) fail<NullPointerException>("its GetLayerSupport gives null");
  const BackendCapabilities capabilities = backend.GetCapabilities();
  ParseOptions({capabilities}, capabilities.GetBackendId(),
               [&](const std::string& name, const BackendOptions::Var& value) {
                 if (name == "NonConstWeights")
                   takes_computed_weights_ = ParseBooleanBackendOption(value, false);
               });
}

std::optional<std::string> SupportQuery::refusal(const Layer& layer,
                                                 const Optional<DataType>& type) const {
  std::vector<TensorInfo> infos = tensors_to_ask_about(layer);
  if (type && !infos.empty()) replace_data_type(layer.GetType(), infos, type.value());

  Optional<LstmInputParamsInfo> lstm;
  Optional<QuantizedLstmInputParamsInfo> quantized_lstm;
  if (layer.GetType() == LayerType::QuantizedLstm) {
    quantized_lstm = QuantizedLstmInputParamsInfo();
    point_at_infos(layer, gate_tensors(quantized_lstm.value()));
  } else if (is_recurrent(layer.GetType())) {
    lstm = LstmInputParamsInfo();
    point_at_infos(layer, lstm_tensors(lstm.value()));
  }

  std::string reason;
  if (!support_->IsLayerSupported(layer.GetType(), infos, layer.GetParameters(), lstm,
                                  quantized_lstm, reason)) {
    return reason.empty() ? "it gives no reason" : reason;
  }
  if (has_computed_weights(layer) && !takes_computed_weights_) {
    return "its weights are not constant, which needs the capability NonConstWeights";
  }
  return std::nullopt;
}

}  // namespace armnn::adapter

namespace armnn {

bool IWorkloadFactory::IsLayerSupported(const BackendId& backend, const IConnectableLayer& layer,
                                        const Optional<DataType>& type, std::string& reason,
                                        const ModelOptions& options) {
  if (!BackendRegistryInstance().IsBackendRegistered(backend)) {
    reason = adapter::text("the backend '", backend, "' is not registered");
    return false;
  }
  const auto made = BackendRegistryInstance().GetFactory(backend)();
  const auto refusal =
      adapter::SupportQuery(*made, options).refusal(adapter::Layer::of(layer), type);
  if (refusal) reason = *refusal;
  return !refusal;
}

bool IWorkloadFactory::IsLayerSupported(const IConnectableLayer& layer,
                                        const Optional<DataType>& type, std::string& reason,
                                        const ModelOptions& options) {
  const Optional<BackendId>& backend = adapter::Layer::of(layer).spec.backend;
  return IsLayerSupported(backend ? backend.value() : BackendId(), layer, type, reason, options);
}

}  // namespace armnn
