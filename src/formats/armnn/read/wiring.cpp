#include "formats/armnn/read/wiring.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>

namespace pinnace::armnn_file {
namespace {

/// The place of each layer by its index.
using Places = std::map<std::uint32_t, std::size_t>;

/// Fills in all but the slots.
const schema::Head& read_head(File& file, const schema::Entry& entry, StoredLayer& layer) {
  layer.kind = entry.layer_type();
  layer.table = entry.layer();
  if (layer.kind > schema::Layer::MAX) refuse_enumerator(static_cast<int>(layer.kind), "layer");
  require(layer.kind != schema::Layer::NONE && layer.table != nullptr, "a layer is empty");

  const bool is_port = layer.kind == schema::Layer::Input || layer.kind == schema::Layer::Output;
  const schema::Head* head = nullptr;
  if (is_port) {
    const auto& binding =
        present(static_cast<const schema::Port*>(layer.table)->binding(), "a binding");
    layer.binding_id = binding.id();
    head = binding.head();
  } else {
    head = static_cast<const schema::Plain*>(layer.table)->head();  // Every other begins so.
  }
  layer.name = flatbuffers::GetString(present(head, "a layer's slots").name());
  file.charge(sizeof(StoredLayer) + layer.name.size());
  if (layer.name.empty()) {
    layer.name = fmt::format("{}_{}", schema::EnumNameLayer(layer.kind),
                             is_port ? std::int64_t{layer.binding_id} : head->index());
  }
  return *head;
}

template <class Slot>
std::vector<const Slot*> slots_in_order(File& file,
                                        const flatbuffers::Vector<flatbuffers::Offset<Slot>>* list,
                                        std::string_view side) {
  std::vector<const Slot*> slots(size_of_list(list));
  file.charge(slots.size() * sizeof(Wire));
  for (flatbuffers::uoffset_t i = 0; i < slots.size(); ++i) {
    const Slot* slot = list->Get(i);
    require(slot->index() < slots.size() && slots[slot->index()] == nullptr,
            "its {} {} slots are not numbered from 0", slots.size(), side);
    slots[slot->index()] = slot;
  }
  return slots;
}

Wire read_wire(const schema::InputSlot& slot, const Places& places,
               const std::vector<const schema::Head*>& heads) {
  const schema::Link* link = slot.source();
  require(link != nullptr, "input {} is not connected", slot.index());
  const auto found = places.find(link->layer());
  require(found != places.end(), "input {} comes from layer {}, which does not exist", slot.index(),
          link->layer());
  require(link->slot() < size_of_list(heads[found->second]->outputs()),
          "input {} comes from output {} of layer {}, which does not exist", slot.index(),
          link->slot(), link->layer());
  return {found->second, link->slot(),
          slot.overridden() ? &present(slot.seen_as(), "an overriding type") : nullptr};
}

}  // namespace

std::string StoredLayer::describe() const {
  return fmt::format("{} layer '{}'", schema::EnumNameLayer(kind), name);
}

std::vector<StoredLayer> read_layers(File& file) {
  std::vector<StoredLayer> layers;
  std::vector<const schema::Head*> heads;
  Places places;
  for (const schema::Entry* entry : present(file.network().layers(), "its layers")) {
    heads.push_back(&read_head(file, *entry, layers.emplace_back()));
    require(places.emplace(heads.back()->index(), layers.size() - 1).second,
            "two layers have the index {}", heads.back()->index());
  }
  for (std::size_t place = 0; place < layers.size(); ++place) {
    StoredLayer& layer = layers[place];
    const auto describe = [&] { return layer.describe(); };
    with_context(describe, [&] {
      for (const auto* slot : slots_in_order(file, heads[place]->inputs(), "input")) {
        layer.inputs.push_back(read_wire(*slot, places, heads));
      }
      for (const auto* slot : slots_in_order(file, heads[place]->outputs(), "output")) {
        layer.outputs.push_back(&present(slot->type(), "an output's type"));
      }
    });
  }
  return layers;
}

std::vector<std::size_t> running_order(const std::vector<StoredLayer>& layers) {
  std::vector<std::vector<std::size_t>> readers(layers.size());
  std::vector<std::size_t> awaited(layers.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t place = 0; place < layers.size(); ++place) {
    for (const Wire& wire : layers[place].inputs) readers[wire.layer].push_back(place);
    awaited[place] = layers[place].inputs.size();
    if (awaited[place] == 0) ready.push(place);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t reader : readers[order.back()]) {
      if (--awaited[reader] == 0) ready.push(reader);
    }
  }
  for (std::size_t place = 0; place < layers.size(); ++place) {
    if (awaited[place] == 0) continue;
    fail(ErrorCode::invalid_model, "{} depends on a cycle of layers", layers[place].describe());
  }
  return order;
}

}  // namespace pinnace::armnn_file
