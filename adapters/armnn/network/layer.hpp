#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "armnn/IConnectableLayer.hpp"
#include "network/constant.hpp"
#include "pinnace/model.hpp"

namespace armnn::adapter {

class Layer;
class Network;
class OutputSlot;

class InputSlot final : public IInputSlot {
 public:
  InputSlot(Layer& owner, unsigned index) : owner_(owner), index_(index) {}
  InputSlot(const InputSlot&) = delete;

  Layer& layer() const { return owner_; }
  OutputSlot* source() const { return source_; }
  /// Throws if there is none.
  OutputSlot& connected_source() const;

  const IOutputSlot* GetConnection() const override;
  IOutputSlot* GetConnection() override;
  const IConnectableLayer& GetOwningIConnectableLayer() const override;
  IConnectableLayer& GetOwningIConnectableLayer() override;
  unsigned GetSlotIndex() const override { return index_; }
  void SetTensorInfo(TensorInfo info) override { seen_as_ = std::move(info); }
  const TensorInfo& GetTensorInfo() const override;
  bool IsTensorInfoSet() const override;
  bool IsTensorInfoOverridden() const override { return seen_as_.has_value(); }

 private:
  friend class OutputSlot;

  Layer& owner_;
  unsigned index_;
  OutputSlot* source_ = nullptr;
  std::optional<TensorInfo> seen_as_;
};

class OutputSlot final : public IOutputSlot {
 public:
  OutputSlot(Layer& owner, unsigned index) : owner_(owner), index_(index) {}
  OutputSlot(const OutputSlot&) = delete;

  Layer& layer() const { return owner_; }
  const std::vector<InputSlot*>& readers() const { return readers_; }
  /// Connects all that read this to `other` instead.
  void hand_readers_to(OutputSlot& other);

  unsigned GetNumConnections() const override { return static_cast<unsigned>(readers_.size()); }
  const IInputSlot* GetConnection(unsigned index) const override;
  IInputSlot* GetConnection(unsigned index) override;
  int Connect(IInputSlot& destination) override;
  void Disconnect(IInputSlot& destination) override;
  void SetTensorInfo(const TensorInfo& info) override;
  const TensorInfo& GetTensorInfo() const override { return info_; }
  bool IsTensorInfoSet() const override { return is_set_; }
  unsigned CalculateIndexOnOwner() const override { return index_; }
  LayerGuid GetOwningLayerGuid() const override;
  const IConnectableLayer& GetOwningIConnectableLayer() const override;
  IConnectableLayer& GetOwningIConnectableLayer() override;

 private:
  Layer& owner_;
  unsigned index_;
  std::vector<InputSlot*> readers_;
  TensorInfo info_;
  bool is_set_ = false;
};

/// All of a layer but its slots, which follow from this. Copies share what is large.
struct LayerSpec {
  LayerType type;
  std::shared_ptr<const BaseDescriptor> descriptor = std::make_shared<NullDescriptor>();
  std::string name;

  /// In the order of the Add...Layer call, or for a recurrent layer that of lstm_tensors.hpp. One
  /// that is omitted is null. The weights of Convolution2d, DepthwiseConvolution2d and
  /// FullyConnected are never here, but on input slots.
  std::vector<std::shared_ptr<const Constant>> constants;

  LayerBindingId binding = 0;  ///< Of an Input or an Output.
  Optional<BackendId> backend;

  // A PreCompiled layer has one of these.
  std::optional<pinnace::Model> model;  ///< From a parser.
  std::shared_ptr<void> blob;           ///< From a backend.

  LayerGuid guid = new_guid();

  static LayerGuid new_guid();
};

constexpr bool takes_weights_as_inputs(LayerType type) {
  using enum LayerType;
  return type == Convolution2d || type == Convolution3d || type == DepthwiseConvolution2d ||
         type == FullyConnected;
}

class Layer final : public IConnectableLayer {
 public:
  explicit Layer(LayerSpec given);
  Layer(const Layer&) = delete;
  ~Layer();

  Network* network = nullptr;  ///< Its owner.
  LayerSpec spec;
  std::deque<InputSlot> inputs;
  std::deque<OutputSlot> outputs;

  static Layer& of(IConnectableLayer& layer) { return static_cast<Layer&>(layer); }
  static const Layer& of(const IConnectableLayer& layer) {
    return static_cast<const Layer&>(layer);
  }

  template <class Descriptor>
  const Descriptor& descriptor() const {
    return dynamic_cast<const Descriptor&>(*spec.descriptor);
  }

  /// Such as "Softmax layer 'scores'".
  std::string describe() const;

  const char* GetName() const override { return spec.name.c_str(); }
  LayerType GetType() const override { return spec.type; }
  LayerGuid GetGuid() const override { return spec.guid; }
  const BaseDescriptor& GetParameters() const override { return *spec.descriptor; }
  unsigned GetNumInputSlots() const override { return static_cast<unsigned>(inputs.size()); }
  unsigned GetNumOutputSlots() const override { return static_cast<unsigned>(outputs.size()); }
  const IInputSlot& GetInputSlot(unsigned index) const override;
  IInputSlot& GetInputSlot(unsigned index) override;
  const IOutputSlot& GetOutputSlot(unsigned index) const override;
  IOutputSlot& GetOutputSlot(unsigned index) override;
  std::vector<TensorShape> InferOutputShapes(const std::vector<TensorShape>& shapes) const override;
  void ExecuteStrategy(IStrategy& strategy) const override;
  void Accept(ILayerVisitor& visitor) const override;
  void BackendSelectionHint(Optional<BackendId> backend) override {
    spec.backend = backend && !backend.value().IsUndefined() ? backend : EmptyOptional();
  }
  void SetBackendId(const BackendId& backend) override { BackendSelectionHint(backend); }
  ConstantTensors GetConstantTensorsByRef() override;
  ImmutableConstantTensors GetConstantTensorsByRef() const override;

  /// Of the constants of `spec`, in their order. They are made on first use.
  std::vector<std::shared_ptr<ConstTensorHandle>>& constant_handles() const;

 private:
  mutable std::vector<std::shared_ptr<ConstTensorHandle>> constant_handles_;
};

/// The tensor of an Input or an Output layer.
const TensorInfo& port_info(const Layer& port);

}  // namespace armnn::adapter
