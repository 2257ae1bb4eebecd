#include "files/storable.hpp"

#include <algorithm>

#include "basics/conversions.hpp"
#include "basics/errors.hpp"
#include "files/network_file.hpp"

namespace armnn::adapter {
namespace {

std::vector<Layer*> layers_where(Network& network, auto holds) {
  std::vector<Layer*> found;
  for (Layer& layer : network.layers()) {
    if (holds(layer)) found.push_back(&layer);
  }
  return found;
}

/// The model's layers were made for the types of its own inputs.
void check_fits(const InputSlot& slot, const TensorInfo& wanted) {
  const TensorInfo& given = slot.connected_source().GetTensorInfo();
  const bool fits =
      to_pinnace(given.GetDataType()) == to_pinnace(wanted.GetDataType()) &&
      (!is_specified(given.GetShape()) || given.GetNumElements() == wanted.GetNumElements());
  if (fits && !slot.IsTensorInfoOverridden()) return;
  fail<LayerValidationException>("input ", slot.GetSlotIndex(), " of ", slot.layer().describe(),
                                 " must be ", describe(wanted), " with no override, but is ",
                                 describe(slot.GetTensorInfo()));
}

void expand(Network& network, Layer& parsed) {
  const std::vector<Layer*> inner = network.append(*to_layers(*parsed.spec.model));
  // Inputs go first, since an output may be one of them.
  for (const LayerType type : {LayerType::Input, LayerType::Output}) {
    for (Layer* port : inner) {
      if (port->GetType() != type) continue;
      if (type == LayerType::Input) {
        const InputSlot& outer = parsed.inputs.at(port->spec.binding);
        check_fits(outer, port->outputs[0].GetTensorInfo());
        port->outputs[0].hand_readers_to(outer.connected_source());
      } else {
        parsed.outputs.at(port->spec.binding).hand_readers_to(port->inputs[0].connected_source());
      }
    }
  }
  for (Layer* layer : inner) {
    if (layer->GetType() == LayerType::Input || layer->GetType() == LayerType::Output)
      network.erase(*layer);
  }
  network.erase(parsed);
}

/// Makes it a Tile of a Reshape to the result's rank.
void respell_broadcast(Network& network, Layer& layer) {
  InputSlot& input = layer.inputs[0];
  TensorInfo padded = input.GetTensorInfo();
  const TensorShape from = padded.GetShape();
  TensorShape to = layer.descriptor<BroadcastToDescriptor>().m_BroadcastToShape;
  if (!has_rank(to)) to = layer.outputs[0].GetTensorInfo().GetShape();
  const auto refuse = [&] {
    fail<LayerValidationException>(layer.describe(), " cannot broadcast ", from, " to ", to);
  };
  if (!is_specified(from) || !is_specified(to) || from.GetNumDimensions() > to.GetNumDimensions())
    refuse();

  const unsigned rank = to.GetNumDimensions(), added = rank - from.GetNumDimensions();
  std::vector<unsigned> sizes(rank), counts(rank);
  for (unsigned axis = 0; axis < rank; ++axis) {
    sizes[axis] = axis < added ? 1 : from[axis - added];
    if (sizes[axis] != 1 && sizes[axis] != to[axis]) refuse();
    counts[axis] = sizes[axis] == 1 ? to[axis] : 1;
  }
  padded.SetShape({rank, sizes.data()});

  Layer& reshape =
      network.add({LayerType::Reshape, std::make_shared<ReshapeDescriptor>(padded.GetShape()),
                   layer.spec.name + ":ranked"});
  reshape.outputs[0].SetTensorInfo(padded);
  if (input.IsTensorInfoOverridden()) {
    reshape.inputs[0].SetTensorInfo(input.GetTensorInfo());
    input.SetTensorInfo(padded);
  }
  OutputSlot& source = input.connected_source();
  source.Disconnect(input);
  source.Connect(reshape.inputs[0]);
  reshape.outputs[0].Connect(input);
  layer.spec.type = LayerType::Tile;
  layer.spec.descriptor = std::make_shared<TileDescriptor>(counts);
}

/// In a file, only the output's type has that shape.
void declare_asked_shape(Layer& layer) {
  const auto& descriptor = layer.descriptor<TransposeConvolution2dDescriptor>();
  if (!descriptor.m_OutputShapeEnabled) return;
  const TensorShape asked(static_cast<unsigned>(descriptor.m_OutputShape.size()),
                          descriptor.m_OutputShape.data());
  TensorInfo info = layer.outputs[0].GetTensorInfo();
  if (is_specified(info.GetShape()) && info.GetShape() != asked) {
    fail<LayerValidationException>(layer.describe(), " asks for the shape ", asked,
                                   ", but its output is ", info.GetShape());
  }
  info.SetShape(asked);
  layer.outputs[0].SetTensorInfo(info);
}

}  // namespace

std::unique_ptr<Network> expanded_copy(const Network& network) {
  auto copy = std::make_unique<Network>();
  copy->append(network);
  copy->shape_rules = network.shape_rules;
  for (Layer* layer :
       layers_where(*copy, [](const Layer& it) { return it.spec.model.has_value(); })) {
    expand(*copy, *layer);
  }
  for (Layer& layer : copy->layers()) {
    if (layer.GetType() != LayerType::Constant || layer.outputs[0].IsTensorInfoSet()) continue;
    layer.outputs[0].SetTensorInfo(layer.spec.constants[0]->info);
  }
  return copy;
}

std::unique_ptr<Network> storable_copy(const Network& network) {
  std::unique_ptr<Network> copy = expanded_copy(network);
  for (Layer* layer : layers_where(*copy, [](const Layer&) { return true; })) {
    if (layer->GetType() == LayerType::BroadcastTo) respell_broadcast(*copy, *layer);
    if (layer->GetType() == LayerType::TransposeConvolution2d) declare_asked_shape(*layer);
  }
  return copy;
}

}  // namespace armnn::adapter
