#include "network/network.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "basics/errors.hpp"

namespace armnn::adapter {

bool ShapeRules::set(const BackendId& group, const BackendOptions::BackendOption& option) {
  const bool is_infer = group == "ShapeInferenceMethod" && option.GetName() == "InferAndValidate";
  const bool is_expand = group == "AllowExpandedDims" && option.GetName() == "AllowExpandedDims";
  if (is_infer) infer = option.GetValue().AsBool();
  if (is_expand) allow_expanded = option.GetValue().AsBool();
  return is_infer || is_expand;
}

void Network::feed(InputSlot& reader, std::shared_ptr<const Constant> value, std::string name) {
  Layer& layer =
      add({.type = LayerType::Constant, .name = std::move(name), .constants = {std::move(value)}});
  layer.outputs[0].SetTensorInfo(layer.spec.constants[0]->info);
  layer.outputs[0].Connect(reader);
}

std::vector<Layer*> Network::append(const Network& other) {
  std::vector<Layer*> copies;
  std::unordered_map<const Layer*, Layer*> copy_of;
  for (const Layer& layer : other.layers_) copy_of[&layer] = copies.emplace_back(&add(layer.spec));

  for (const Layer& layer : other.layers_) {
    Layer& copy = *copy_of[&layer];
    for (const OutputSlot& output : layer.outputs) {
      if (output.IsTensorInfoSet())
        copy.outputs[output.CalculateIndexOnOwner()].SetTensorInfo(output.GetTensorInfo());
    }
    for (const InputSlot& input : layer.inputs) {
      InputSlot& reader = copy.inputs[input.GetSlotIndex()];
      if (input.IsTensorInfoOverridden()) reader.SetTensorInfo(input.GetTensorInfo());
      if (!input.source()) continue;
      const auto source = copy_of.find(&input.source()->layer());
      if (source == copy_of.end())
        fail<GraphValidationException>(layer.describe(), " reads a layer of another network");
      source->second->outputs[input.source()->CalculateIndexOnOwner()].Connect(reader);
    }
  }
  return copies;
}

void Network::adopt(Layer& layer) {
  std::list<Layer>& others = std::exchange(layer.network, this)->layers_;
  const auto address = [](const Layer& each) { return &each; };
  layers_.splice(layers_.end(), others, std::ranges::find(others, &layer, address));
}

void Network::erase(const Layer& layer) {
  layers_.remove_if([&](const Layer& other) { return &other == &layer; });
}

std::vector<const Layer*> Network::sorted() const {
  std::vector<const Layer*> order;
  std::unordered_map<const Layer*, std::ptrdiff_t> awaited;
  for (const Layer& layer : layers_) {
    awaited[&layer] = std::ranges::count_if(layer.inputs, &InputSlot::source);
    if (awaited[&layer] == 0) order.push_back(&layer);
  }
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const OutputSlot& output : order[done]->outputs) {
      for (const InputSlot* reader : output.readers()) {
        if (--awaited[&reader->layer()] == 0) order.push_back(&reader->layer());
      }
    }
  }
  for (const Layer& layer : layers_) {
    if (awaited[&layer] > 0)
      fail<GraphValidationException>(layer.describe(),
                                     " depends on a cycle, or on another network");
  }
  // Ports keep the order in which they were added, by which applications pair them with buffers.
  std::erase_if(order, [](const Layer* layer) { return layer->GetType() == LayerType::Output; });
  std::ranges::stable_partition(
      order, [](const Layer* layer) { return layer->GetType() == LayerType::Input; });
  for (const Layer& layer : layers_) {
    if (layer.GetType() == LayerType::Output) order.push_back(&layer);
  }
  return order;
}

std::vector<const Layer*> Network::ports(LayerType type) const {
  std::vector<const Layer*> found;
  for (const Layer& layer : layers_) {
    if (layer.GetType() == type) found.push_back(&layer);
  }
  const auto binding = [](const Layer* layer) { return layer->spec.binding; };
  std::ranges::sort(found, {}, binding);
  if (const auto twin = std::ranges::adjacent_find(found, {}, binding); twin != found.end()) {
    fail("two ", GetLayerTypeAsCString(type), " layers have the binding id ", binding(*twin));
  }
  return found;
}

}  // namespace armnn::adapter
