#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "armnn/backends/SubgraphView.hpp"
#include "backends/substitution.hpp"
#include "basics/errors.hpp"

namespace armnn {
namespace {

using adapter::Layer;

void check_distinct(const auto& items, const char* what) {
  const std::unordered_set<const void*> distinct(items.begin(), items.end());
  if (distinct.contains(nullptr) || distinct.size() != items.size()) {
    adapter::fail("one of a subgraph's ", what, " is null, or is listed twice");
  }
}

void check_owned(const auto& slots, const SubgraphView::IConnectableLayers& layers) {
  check_distinct(slots, "slots");
  for (auto* slot : slots) {
    const IConnectableLayer& owner = slot->GetOwningIConnectableLayer();
    if (std::ranges::find(layers, &owner) != layers.end()) continue;
    adapter::fail("a subgraph has a slot of ", Layer::of(owner).describe(), ", but not the layer");
  }
}

/// Layers that are in order stay so.
void put_sources_first(SubgraphView::IConnectableLayers& layers) {
  std::unordered_set<const IConnectableLayer*> waiting(layers.begin(), layers.end());
  const auto is_ready = [&](const IConnectableLayer* layer) {
    return std::ranges::none_of(Layer::of(*layer).inputs, [&](const adapter::InputSlot& slot) {
      return slot.source() && waiting.contains(&slot.source()->layer());
    });
  };
  SubgraphView::IConnectableLayers sorted;
  while (!layers.empty()) {
    const auto next = std::ranges::find_if(layers, is_ready);
    if (next == layers.end()) adapter::fail<GraphValidationException>("a subgraph has a cycle");
    waiting.erase(*next);
    sorted.splice(sorted.end(), layers, next);
  }
  layers = std::move(sorted);
}

void replace_slots(auto& slots, const auto& old_slots, const auto& new_slots) {
  for (auto*& slot : slots) {
    const auto found = std::ranges::find(old_slots, slot);
    if (found != old_slots.end()) slot = new_slots[found - old_slots.begin()];
  }
}

}  // namespace

struct SubgraphView::WorkingCopy {
  adapter::Network network;
  IInputSlots original_inputs;
  IOutputSlots original_outputs;
};

SubgraphView::SubgraphView(IConnectableLayers&& layers, IInputSlots&& inputs,
                           IOutputSlots&& outputs)
    : layers_(std::move(layers)), inputs_(std::move(inputs)), outputs_(std::move(outputs)) {
  check_distinct(layers_, "layers");
  check_owned(inputs_, layers_);
  check_owned(outputs_, layers_);
  put_sources_first(layers_);
}

SubgraphView::SubgraphView(IConnectableLayer* layer) : layers_{layer} {
  check_distinct(layers_, "layers");
  for (IInputSlot& slot : Layer::of(*layer).inputs) inputs_.push_back(&slot);
  for (IOutputSlot& slot : Layer::of(*layer).outputs) outputs_.push_back(&slot);
}

void SubgraphView::Clear() {
  layers_.clear();
  inputs_.clear();
  outputs_.clear();
}

SubgraphView SubgraphView::GetWorkingCopy() const {
  SubgraphView view({}, {}, {});
  view.copy_ = std::make_shared<WorkingCopy>();
  view.copy_->original_inputs = inputs_;
  view.copy_->original_outputs = outputs_;

  std::unordered_map<const IConnectableLayer*, Layer*> copy_of;
  for (const IConnectableLayer* each : layers_) {
    const Layer& layer = Layer::of(*each);
    Layer& copy = view.copy_->network.add(layer.spec);
    view.layers_.push_back(copy_of[each] = &copy);
    copy.constant_handles() = layer.constant_handles();
    for (const adapter::OutputSlot& slot : layer.outputs) {
      if (slot.IsTensorInfoSet())
        copy.outputs[slot.CalculateIndexOnOwner()].SetTensorInfo(slot.GetTensorInfo());
    }
    for (const adapter::InputSlot& slot : layer.inputs) {
      IInputSlot& reader = copy.inputs[slot.GetSlotIndex()];
      const bool is_inner = slot.source() && copy_of.contains(&slot.source()->layer());
      if (is_inner)
        copy_of[&slot.source()->layer()]->outputs[slot.source()->CalculateIndexOnOwner()].Connect(
            reader);
      if (slot.IsTensorInfoOverridden() || (!is_inner && slot.IsTensorInfoSet()))
        reader.SetTensorInfo(slot.GetTensorInfo());
    }
  }
  for (const IInputSlot* slot : inputs_) {
    view.inputs_.push_back(
        &copy_of[&slot->GetOwningIConnectableLayer()]->inputs[slot->GetSlotIndex()]);
  }
  for (const IOutputSlot* slot : outputs_) {
    view.outputs_.push_back(
        &copy_of[&slot->GetOwningIConnectableLayer()]->outputs[slot->CalculateIndexOnOwner()]);
  }
  return view;
}

void SubgraphView::SubstituteSubgraph(SubgraphView& pattern, const SubgraphView& substitute) {
  const SubgraphView replaced = pattern;  // `pattern` may be this view.
  adapter::substitute(AsWorkingCopy().network, replaced, substitute);
  if (&pattern != this) pattern.Clear();
  replace_slots(inputs_, replaced.inputs_, substitute.inputs_);
  replace_slots(outputs_, replaced.outputs_, substitute.outputs_);
  layers_.clear();
  for (Layer& layer : copy_->network.layers()) layers_.push_back(&layer);
  put_sources_first(layers_);
}

const SubgraphView::IInputSlots& SubgraphView::GetOriginalInputSlots() const {
  return AsWorkingCopy().original_inputs;
}

const SubgraphView::IOutputSlots& SubgraphView::GetOriginalOutputSlots() const {
  return AsWorkingCopy().original_outputs;
}

SubgraphView::WorkingCopy& SubgraphView::AsWorkingCopy() const {
  if (!copy_) adapter::fail<NullPointerException>("the subgraph is not a working copy");
  return *copy_;
}

}  // namespace armnn
