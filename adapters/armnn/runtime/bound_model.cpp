#include "runtime/bound_model.hpp"

#include <algorithm>
#include <optional>

#include "basics/conversions.hpp"
#include "basics/errors.hpp"
#include "files/network_file.hpp"
#include "files/storable.hpp"
#include "runtime/shape_checks.hpp"

namespace armnn::adapter {
namespace {

/// Whether the layer is all that lies between the network's ports, each of which it has once.
bool is_as_parsed(const Network& network, const Layer& layer) {
  if (!layer.spec.model ||
      network.layers().size() != 1 + layer.inputs.size() + layer.outputs.size())
    return false;
  const auto is_from_port = [&](const InputSlot& slot) {
    const OutputSlot& source = slot.connected_source();
    TensorInfo info = source.GetTensorInfo();
    info.SetConstant(false);
    return source.layer().GetType() == LayerType::Input && source.readers().size() == 1 &&
           !slot.IsTensorInfoOverridden() &&
           info == to_armnn(layer.spec.model->inputs()[slot.GetSlotIndex()].type);
  };
  const auto is_to_port = [](const OutputSlot& slot) {
    return slot.readers().size() == 1 &&
           slot.readers()[0]->layer().GetType() == LayerType::Output &&
           !slot.readers()[0]->IsTensorInfoOverridden();
  };
  return std::ranges::all_of(layer.inputs, is_from_port) &&
         std::ranges::all_of(layer.outputs, is_to_port);
}

Port port_of(const Layer& port) { return {port.spec.binding, port_info(port)}; }

BoundModel bind_parsed(const Layer& layer) {
  BoundModel bound{.model = *layer.spec.model, .parsed = &layer};
  for (const InputSlot& slot : layer.inputs) {
    const Layer& port = slot.source()->layer();
    bound.inputs.push_back(port_of(port));
    bound.origins.insert({port.spec.name, {port.GetGuid(), port.spec.name, 0}});
  }
  for (const OutputSlot& slot : layer.outputs)
    bound.outputs.push_back(port_of(slot.readers()[0]->layer()));
  return bound;
}

/// As the core's reader has it.
std::string tensor_name(const std::string& layer, unsigned slot) {
  return slot == 0 ? layer : text(layer, ':', slot);
}

/// Hints and tensors go by name in the core, so layers that share one, or have none, get a number.
std::map<std::string, TensorOrigin> name_uniquely(Network& network) {
  std::map<std::string, TensorOrigin> origins;
  for (std::size_t place = 0; Layer & layer : network.layers()) {
    const auto name_of = [&](const OutputSlot& slot) {
      return tensor_name(layer.spec.name, slot.CalculateIndexOnOwner());
    };
    const auto is_taken = [&](const OutputSlot& slot) { return origins.contains(name_of(slot)); };
    const std::string given = layer.spec.name;
    if (given.empty()) layer.spec.name = text(GetLayerTypeAsCString(layer.GetType()), '_', place);
    while (std::ranges::any_of(layer.outputs, is_taken)) layer.spec.name += text('_', place);
    for (const OutputSlot& slot : layer.outputs)
      origins.insert({name_of(slot), {layer.GetGuid(), given, slot.CalculateIndexOnOwner()}});
    ++place;
  }
  return origins;
}

bool lowers_to_nodes(const Layer& layer) {
  return !layer.inputs.empty() && !layer.outputs.empty() && layer.GetType() != LayerType::Rank;
}

}  // namespace

BoundModel bind_model(const Network& network, const ShapeRules& rules) {
  for (const Layer& layer : network.layers()) {
    if (is_as_parsed(network, layer)) return bind_parsed(layer);
  }
  const std::unique_ptr<Network> copy = expanded_copy(network);
  const std::map<std::string, TensorOrigin> origins = name_uniquely(*copy);
  check_shapes_are_given(*copy, rules);
  BoundModel bound{.model = to_model(*copy), .origins = origins};
  if (!rules.allow_expanded) check_shapes_are_exact(*copy);

  for (const Layer* port : copy->ports(LayerType::Input)) bound.inputs.push_back(port_of(*port));
  for (const Layer* port : copy->ports(LayerType::Output)) {
    TensorInfo& info = bound.outputs.emplace_back(port_of(*port)).info;
    if (!is_specified(info.GetShape()))
      info.SetShape(to_armnn(bound.model.outputs()[bound.outputs.size() - 1].type.shape));
  }
  for (const Layer& layer : copy->layers()) {
    if (layer.spec.backend && lowers_to_nodes(layer))
      bound.hints[layer.spec.name] = layer.spec.backend.value();
  }
  return bound;
}

}  // namespace armnn::adapter
