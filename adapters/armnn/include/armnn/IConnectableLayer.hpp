#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "armnn/Descriptors.hpp"
#include "armnn/IStrategy.hpp"
#include "armnn/Optional.hpp"
#include "armnn/Tensor.hpp"

namespace armnn {

class ConstTensorHandle;
class ILayerVisitor;
class IOutputSlot;

/// It has one source.
class IInputSlot {
 public:
  virtual const IOutputSlot* GetConnection() const = 0;
  virtual IOutputSlot* GetConnection() = 0;
  virtual const IConnectableLayer& GetOwningIConnectableLayer() const = 0;
  virtual IConnectableLayer& GetOwningIConnectableLayer() = 0;
  virtual unsigned int GetSlotIndex() const = 0;

  /// Makes the layer see its source's bytes as this tensor.
  virtual void SetTensorInfo(TensorInfo info) = 0;
  virtual const TensorInfo& GetTensorInfo() const = 0;
  virtual bool IsTensorInfoSet() const = 0;
  virtual bool IsTensorInfoOverridden() const = 0;

 protected:
  ~IInputSlot() = default;
};

/// It feeds any number of input slots.
class IOutputSlot {
 public:
  virtual unsigned int GetNumConnections() const = 0;
  virtual const IInputSlot* GetConnection(unsigned int index) const = 0;
  virtual IInputSlot* GetConnection(unsigned int index) = 0;
  /// Returns the index of the connection.
  virtual int Connect(IInputSlot& destination) = 0;
  virtual void Disconnect(IInputSlot& destination) = 0;

  virtual void SetTensorInfo(const TensorInfo& info) = 0;
  virtual const TensorInfo& GetTensorInfo() const = 0;
  virtual bool IsTensorInfoSet() const = 0;

  virtual unsigned int CalculateIndexOnOwner() const = 0;
  virtual LayerGuid GetOwningLayerGuid() const = 0;
  virtual const IConnectableLayer& GetOwningIConnectableLayer() const = 0;
  virtual IConnectableLayer& GetOwningIConnectableLayer() = 0;

 protected:
  ~IOutputSlot() = default;
};

/// A layer, which its network owns.
class IConnectableLayer {
 public:
  virtual const char* GetName() const = 0;
  virtual LayerType GetType() const = 0;
  virtual LayerGuid GetGuid() const = 0;
  virtual const BaseDescriptor& GetParameters() const = 0;

  virtual unsigned int GetNumInputSlots() const = 0;
  virtual unsigned int GetNumOutputSlots() const = 0;
  virtual const IInputSlot& GetInputSlot(unsigned int index) const = 0;
  virtual IInputSlot& GetInputSlot(unsigned int index) = 0;
  virtual const IOutputSlot& GetOutputSlot(unsigned int index) const = 0;
  virtual IOutputSlot& GetOutputSlot(unsigned int index) = 0;

  virtual std::vector<TensorShape> InferOutputShapes(
      const std::vector<TensorShape>& inputShapes) const = 0;

  virtual void ExecuteStrategy(IStrategy& strategy) const = 0;
  virtual void Accept(ILayerVisitor& visitor) const = 0;

  /// Each names the backend to try first, if it is among those given to Optimize.
  virtual void BackendSelectionHint(Optional<BackendId> backend) = 0;
  virtual void SetBackendId(const BackendId& backend) = 0;

  /// The tensors that it holds, for a backend. One that it does without is null.
  using ConstantTensors = std::vector<std::reference_wrapper<std::shared_ptr<ConstTensorHandle>>>;
  using ImmutableConstantTensors =
      std::vector<std::reference_wrapper<const std::shared_ptr<ConstTensorHandle>>>;
  virtual ConstantTensors GetConstantTensorsByRef() = 0;
  virtual ImmutableConstantTensors GetConstantTensorsByRef() const = 0;

 protected:
  ~IConnectableLayer() = default;
};

}  // namespace armnn
