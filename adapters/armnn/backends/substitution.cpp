#include "backends/substitution.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "armnn/backends/OptimizationViews.hpp"
#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

bool have_like_slots(const SubgraphView& a, const SubgraphView& b) {
  return a.GetNumInputSlots() == b.GetNumInputSlots() &&
         a.GetNumOutputSlots() == b.GetNumOutputSlots();
}

void take_source(InputSlot& from, InputSlot& to) {
  if (&from == &to) return;
  if (from.IsTensorInfoOverridden()) to.SetTensorInfo(from.GetTensorInfo());
  if (!from.source()) return;
  if (to.source()) to.source()->Disconnect(to);
  from.source()->Connect(to);
}

void take_readers(OutputSlot& from, OutputSlot& to) {
  if (&from == &to) return;
  if (from.IsTensorInfoSet()) to.SetTensorInfo(from.GetTensorInfo());
  from.hand_readers_to(to);
}

}  // namespace

SubgraphView view_of(const std::vector<Layer*>& layers) {
  const std::unordered_set<const Layer*> inside(layers.begin(), layers.end());
  const auto is_outside = [&](const auto* slot) { return !inside.contains(&slot->layer()); };
  SubgraphView::IInputSlots inputs;
  SubgraphView::IOutputSlots outputs;
  for (Layer* layer : layers) {
    for (InputSlot& slot : layer->inputs) {
      if (is_outside(&slot.connected_source())) inputs.push_back(&slot);
    }
    for (OutputSlot& slot : layer->outputs) {
      if (std::ranges::any_of(slot.readers(), is_outside)) outputs.push_back(&slot);
    }
  }
  return {{layers.begin(), layers.end()}, std::move(inputs), std::move(outputs)};
}

void substitute(Network& network, const SubgraphView& pattern, const SubgraphView& substitute) {
  if (!have_like_slots(pattern, substitute))
    fail("a substitute needs as many slots as what it replaces");
  for (const IConnectableLayer* layer : pattern) {
    if (Layer::of(*layer).network != &network)
      fail(Layer::of(*layer).describe(), " is of another graph");
  }
  for (IConnectableLayer* layer : substitute) network.adopt(Layer::of(*layer));
  for (unsigned i = 0; i < pattern.GetNumInputSlots(); ++i) {
    take_source(static_cast<InputSlot&>(*pattern.GetIInputSlots()[i]),
                static_cast<InputSlot&>(*substitute.GetIInputSlots()[i]));
  }
  for (unsigned i = 0; i < pattern.GetNumOutputSlots(); ++i) {
    take_readers(static_cast<OutputSlot&>(*pattern.GetIOutputSlots()[i]),
                 static_cast<OutputSlot&>(*substitute.GetIOutputSlots()[i]));
  }
  const std::unordered_set<const IConnectableLayer*> kept(substitute.begin(), substitute.end());
  for (const IConnectableLayer* layer : pattern) {
    if (!kept.contains(layer)) network.erase(Layer::of(*layer));
  }
}

}  // namespace armnn::adapter

bool armnn::OptimizationViews::Validate(const SubgraphView& original) const {
  std::map<const IConnectableLayer*, int> balance;
  const auto count = [&](const SubgraphView& view, int change) {
    for (const IConnectableLayer* layer : view) balance[layer] += change;
  };
  count(original, -1);
  for (const Subgraphs* list : {&failed_, &untouched_, &deleted_}) {
    for (const SubgraphView& view : *list) count(view, 1);
  }
  for (const auto& [pattern, substitute] : substitutions_) {
    if (!adapter::have_like_slots(pattern, substitute)) return false;
    count(pattern, 1);
  }
  return std::ranges::all_of(balance, [](const auto& entry) { return entry.second == 0; });
}
