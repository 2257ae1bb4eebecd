#pragma once

#include <list>
#include <memory>
#include <vector>

#include "armnn/IConnectableLayer.hpp"

namespace armnn {

/// Some layers, each after those that it reads, and the slots by which they meet other layers.
class SubgraphView final {
 public:
  using SubgraphViewPtr = std::shared_ptr<SubgraphView>;
  using IInputSlots = std::vector<IInputSlot*>;
  using IOutputSlots = std::vector<IOutputSlot*>;
  using IConnectableLayers = std::list<IConnectableLayer*>;
  using IConnectableLayerIterator = IConnectableLayers::iterator;
  using ConstIConnectableIterator = IConnectableLayers::const_iterator;

  /// Throws if anything is null or listed twice, or a slot is not of one of the layers.
  SubgraphView(IConnectableLayers&& layers, IInputSlots&& inputs, IOutputSlots&& outputs);
  /// One layer, with all its slots.
  SubgraphView(IConnectableLayer* layer);

  const IConnectableLayers& GetIConnectableLayers() const { return layers_; }
  const IInputSlots& GetIInputSlots() const { return inputs_; }
  const IOutputSlots& GetIOutputSlots() const { return outputs_; }
  unsigned int GetNumInputSlots() const { return static_cast<unsigned int>(inputs_.size()); }
  unsigned int GetNumOutputSlots() const { return static_cast<unsigned int>(outputs_.size()); }
  const IInputSlot* GetIInputSlot(unsigned int index) const { return inputs_.at(index); }
  IInputSlot* GetIInputSlot(unsigned int index) { return inputs_.at(index); }
  const IOutputSlot* GetIOutputSlot(unsigned int index) const { return outputs_.at(index); }
  IOutputSlot* GetIOutputSlot(unsigned int index) { return outputs_.at(index); }

  IConnectableLayerIterator begin() { return layers_.begin(); }
  IConnectableLayerIterator end() { return layers_.end(); }
  ConstIConnectableIterator begin() const { return layers_.begin(); }
  ConstIConnectableIterator end() const { return layers_.end(); }
  ConstIConnectableIterator cbegin() const { return begin(); }
  ConstIConnectableIterator cend() const { return end(); }
  IConnectableLayerIterator beginIConnectable() { return begin(); }
  IConnectableLayerIterator endIConnectable() { return end(); }
  ConstIConnectableIterator beginIConnectable() const { return begin(); }
  ConstIConnectableIterator endIConnectable() const { return end(); }
  ConstIConnectableIterator cbeginIConnectable() const { return begin(); }
  ConstIConnectableIterator cendIConnectable() const { return end(); }

  /// `visit` may substitute the layer that it is shown.
  template <typename Visit>
  void ForEachIConnectableLayer(Visit visit) const {
    for (IConnectableLayer* layer : IConnectableLayers(layers_)) visit(layer);
  }

  void Clear();

  /// A view of copies of the layers, which it and its own copies own. Its slots are not connected.
  SubgraphView GetWorkingCopy() const;

  // The rest throw unless this is a working copy.

  /// Connects the slots of `substitute` as those of `pattern` were, and takes over its layers.
  void SubstituteSubgraph(SubgraphView& pattern, const SubgraphView& substitute);
  void SubstituteSubgraph(SubgraphView& pattern, IConnectableLayer* substitute) {
    SubstituteSubgraph(pattern, SubgraphView(substitute));
  }

  const IInputSlots& GetOriginalInputSlots() const;
  const IOutputSlots& GetOriginalOutputSlots() const;

 private:
  struct WorkingCopy;
  WorkingCopy& AsWorkingCopy() const;

  IConnectableLayers layers_;
  IInputSlots inputs_;
  IOutputSlots outputs_;
  std::shared_ptr<WorkingCopy> copy_;
};

}  // namespace armnn
