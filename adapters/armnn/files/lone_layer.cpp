#include "files/lone_layer.hpp"

#include "basics/conversions.hpp"
#include "basics/errors.hpp"
#include "files/network_file.hpp"

namespace armnn::adapter {
namespace {

/// As far as the layer's connections say, or else floats.
Feed feed_of(const InputSlot& slot, const TensorShape& shape) {
  Feed feed{slot.IsTensorInfoSet() ? slot.GetTensorInfo() : TensorInfo()};
  feed.info.SetShape(shape);
  // Integers may be axes or sizes, on which a shape depends. Weights would only cost a copy.
  const bool may_set_shape =
      feed.info.GetDataType() == DataType::Signed32 && !slot.IsTensorInfoOverridden();
  if (may_set_shape && slot.source() && slot.source()->layer().GetType() == LayerType::Constant) {
    const auto& value = slot.source()->layer().spec.constants[0];
    if (value->info.GetShape() == shape) feed.value = value;
  }
  return feed;
}

/// For a slot that has no TensorInfo yet.
TensorInfo likely_output(LayerType type, const std::vector<Feed>& inputs) {
  const auto of = [](DataType element) { return TensorInfo(TensorShape(), element); };
  switch (type) {
    case LayerType::ArgMinMax:
    case LayerType::Rank:
    case LayerType::Shape: return of(DataType::Signed32);
    case LayerType::Comparison: return of(DataType::Boolean);
    case LayerType::Quantize: return of(DataType::QAsymmU8);
    case LayerType::Dequantize:
    case LayerType::DetectionPostProcess: return of(DataType::Float32);
    default: return inputs.empty() ? of(DataType::Float32) : inputs.front().info;
  }
}

}  // namespace

std::unique_ptr<Network> lone_layer(LayerSpec spec, const std::vector<Feed>& inputs,
                                    const std::vector<TensorInfo>& outputs) {
  auto network = std::make_unique<Network>();
  Layer& layer = network->add(std::move(spec));
  if (inputs.size() != layer.inputs.size() || outputs.size() != layer.outputs.size()) {
    fail(layer.describe(), " has ", layer.inputs.size(), " inputs and ", layer.outputs.size(),
         " outputs, not ", inputs.size(), " and ", outputs.size());
  }
  for (int id = 0; id < std::ssize(inputs); ++id) {
    if (inputs[id].value) {
      network->feed(layer.inputs[id], inputs[id].value, "");
      continue;
    }
    IOutputSlot& port = network->AddInputLayer(id)->GetOutputSlot(0);
    port.SetTensorInfo(inputs[id].info);
    port.Connect(layer.inputs[id]);
  }
  for (int id = 0; id < std::ssize(outputs); ++id) {
    layer.outputs[id].SetTensorInfo(outputs[id]);
    layer.outputs[id].Connect(network->AddOutputLayer(id)->GetInputSlot(0));
  }
  return network;
}

std::vector<TensorShape> Layer::InferOutputShapes(const std::vector<TensorShape>& shapes) const {
  if (spec.type == LayerType::Constant) return {spec.constants[0]->info.GetShape()};
  if (inputs.empty() || outputs.empty()) return shapes;

  std::vector<Feed> feeds;
  for (std::size_t i = 0; i < std::min(shapes.size(), inputs.size()); ++i)
    feeds.push_back(feed_of(inputs[i], shapes[i]));
  if (takes_weights_as_inputs(spec.type) && feeds.size() == 2 && inputs.size() == 3) {
    // Callers leave the bias out.
    TensorInfo bias = inputs[2].IsTensorInfoSet() ? inputs[2].GetTensorInfo() : feeds[0].info;
    if (bias.IsQuantized()) bias = {{}, DataType::Signed32, 0.0F};
    if (!inputs[2].IsTensorInfoSet()) bias.SetShape(TensorShape(1, false));
    feeds.push_back({bias});
  }
  std::vector<TensorInfo> results;
  for (const OutputSlot& slot : outputs) {
    results.push_back(slot.IsTensorInfoSet() ? slot.GetTensorInfo()
                                             : likely_output(spec.type, feeds));
    results.back().SetShape(TensorShape(Dimensionality::NotSpecified));
  }
  const pinnace::Model model = to_model(*lone_layer(spec, feeds, results));
  std::vector<TensorShape> inferred;
  for (const pinnace::TensorInfo& output : model.outputs())
    inferred.push_back(to_armnn(output.type.shape));
  return inferred;
}

}  // namespace armnn::adapter
