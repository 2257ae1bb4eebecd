#include "runtime/placed_support.hpp"

#include <optional>
#include <span>
#include <utility>

#include "armnn/BackendHelper.hpp"
#include "basics/errors.hpp"
#include "files/lone_layer.hpp"
#include "files/network_file.hpp"
#include "network/lstm_tensors.hpp"
#include "runtime/fallback.hpp"

namespace armnn::adapter {
namespace {

/// A question gives no elements.
std::shared_ptr<const Constant> zeros_like(const TensorInfo& info) {
  return Constant::copy_of(ConstTensor(info, std::vector<std::byte>(info.GetNumBytes())));
}

/// The layer of a question, whose tensors are taken in turn.
class AskedLayer {
 public:
  AskedLayer(LayerType type, const BaseDescriptor& descriptor, std::span<const TensorInfo> infos)
      : spec_{storable(type), {std::shared_ptr<void>(), &descriptor}, "asked"}, infos_(infos) {
    if (spec_.type != type) spec_.descriptor = std::make_shared<NullDescriptor>();
  }

  void hold(const auto& members) {
    for (const auto* member : members)
      spec_.constants.push_back(*member ? zeros_like(**member) : nullptr);
  }

  std::unique_ptr<Network> network() && {
    const LayerType type = spec_.type;
    const Layer slots(spec_);
    const bool is_weighted = takes_weights_as_inputs(type);
    std::vector<Feed> inputs;
    while (inputs.size() < (is_weighted ? 1 : slots.inputs.size())) inputs.push_back({next()});
    if (type == LayerType::DetectionPostProcess) spec_.constants = {zeros_like(next())};
    std::vector<TensorInfo> outputs;
    while (outputs.size() < slots.outputs.size()) outputs.push_back(next());

    while (inputs.size() < slots.inputs.size()) inputs.push_back({{}, zeros_like(next())});
    if (type == LayerType::DepthwiseConvolution2d && has_old_layout(infos_[2], outputs[0]))
      inputs[1].value = with_outputs_last(*inputs[1].value);
    while (type == LayerType::BatchNormalization && spec_.constants.size() < 4)
      spec_.constants.push_back(zeros_like(next()));
    if (type == LayerType::TransposeConvolution2d) {
      const bool has_bias = slots.descriptor<TransposeConvolution2dDescriptor>().m_BiasEnabled;
      spec_.constants = {zeros_like(next()), has_bias ? zeros_like(next()) : nullptr};
    }
    return lone_layer(spec_, inputs, outputs);
  }

 private:
  static LayerType storable(LayerType type) {
    const bool converts =
        type == LayerType::ConvertFp16ToFp32 || type == LayerType::ConvertFp32ToFp16;
    return converts ? LayerType::Cast : type;
  }

  bool has_old_layout(const TensorInfo& weights, const TensorInfo& output) const {
    const auto& depthwise =
        dynamic_cast<const DepthwiseConvolution2dDescriptor&>(*spec_.descriptor);
    const unsigned channels = output.GetShape()[depthwise.m_DataLayout == DataLayout::NCHW ? 1 : 3];
    return !weights.IsConstant() && weights.GetShape()[0] * weights.GetShape()[1] == channels;
  }

  const TensorInfo& next() {
    if (taken_ == infos_.size()) fail("the layer has more than ", taken_, " tensors");
    return infos_[taken_++];
  }

  LayerSpec spec_;
  std::span<const TensorInfo> infos_;
  std::size_t taken_ = 0;
};

bool only_passes_on(LayerType type) {
  using enum LayerType;
  return type == Constant || type == Debug || type == Input || type == MemCopy ||
         type == MemImport || type == Output;
}

class PlacedSupport final : public ILayerSupport {
 public:
  explicit PlacedSupport(std::string backend) : backend_(std::move(backend)) {}

  bool IsLayerSupported(const LayerType& type, const std::vector<TensorInfo>& infos,
                        const BaseDescriptor& descriptor,
                        const Optional<LstmInputParamsInfo>& lstmParams,
                        const Optional<QuantizedLstmInputParamsInfo>& quantizedLstmParams,
                        Optional<std::string&> reason) const override try {
    if (only_passes_on(type)) {
      for (const TensorInfo& info : infos)
        check(
            *lone_layer({LayerType::Reshape, std::make_shared<ReshapeDescriptor>(info.GetShape())},
                        {{info}}, {info}));
      return true;
    }
    AskedLayer layer(type, descriptor, infos);
    if (type == LayerType::QuantizedLstm) layer.hold(gate_tensors(quantizedLstmParams.value()));
    if (type == LayerType::Lstm || type == LayerType::QLstm ||
        type == LayerType::UnidirectionalSequenceLstm)
      layer.hold(lstm_tensors(lstmParams.value()));
    check(*std::move(layer).network());
    return true;
  } catch (const std::exception& error) {
    if (reason) reason.value() = error.what();
    return false;
  }

 private:
  /// Asking node by node spares the backend from compiling.
  void check(const Network& network) const {
    const pinnace::CompileOptions options{.backends = {"reference"}, .threads = 1};
    for (const pinnace::NodePlacement& node : compile(to_model(network), options).placement()) {
      if (node.backend != "reference") continue;
      const std::optional<std::string> refusal = refusal_by(backend_, node, options);
      if (refusal && !may_fall_back(node, options)) fail(node.op, ": ", *refusal);
    }
  }

  std::string backend_;
};

}  // namespace

std::shared_ptr<ILayerSupport> placed_support(std::string backend) {
  return LayerSupportHandle(std::make_shared<PlacedSupport>(std::move(backend)));
}

}  // namespace armnn::adapter
