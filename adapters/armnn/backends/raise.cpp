#include "backends/raise.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "basics/errors.hpp"
#include "files/network_file.hpp"
#include "pinnace/backend.hpp"
#include "pinnace/builder.hpp"

namespace armnn::adapter {
namespace {

namespace plugin = pinnace::plugin;

pinnace::TensorType type_of(const pn_value& value) {
  return {static_cast<pinnace::DataType>(value.dtype - PN_FLOAT32),
          pinnace::Shape(plugin::dimensions(value)),
          {{value.scales, value.scales + value.scale_count},
           {value.zero_points, value.zero_points + value.scale_count},
           value.quantization_axis}};
}

pinnace::Attribute::Value setting_of(const pn_attribute& attribute) {
  switch (attribute.kind) {
    case PN_ATTRIBUTE_BOOL: return attribute.integer != 0;
    case PN_ATTRIBUTE_INTEGER: return attribute.integer;
    case PN_ATTRIBUTE_REAL: return attribute.real;
    case PN_ATTRIBUTE_TEXT: return attribute.text;
    default: return std::vector(attribute.integers, attribute.integers + attribute.integer_count);
  }
}

/// For these the writer gives the nearest layers, which will do for a file. But a backend would be
/// blamed for their results, and cannot tell them apart to refuse them.
const char* lack_of_layers(const pn_node& node) {
  const auto has = [&](const char* name, std::initializer_list<std::string_view> choices) {
    const pn_attribute* attribute = pn_attribute_of(&node, name);
    return attribute && std::ranges::count(choices, attribute->text) != 0;
  };
  const std::string_view op = node.op;
  if (has("input_quantization", {"symmetric", "asymmetric", "whole_tensor"})) {
    return "Arm NN has no layer that quantizes as it multiplies";
  }
  if (op == "Unary" && node.inputs[0]->dtype == PN_INT16 && has("rounding", {"fixed_point"}) &&
      has("kind", {"exp", "log", "rsqrt", "gelu", "gelu_tanh"})) {
    return "Arm NN has no layer that follows TFLite's table for int16";
  }
  if ((op == "GatherNd" || op == "ScatterNd") && node.inputs[1]->role != PN_ROLE_CONSTANT &&
      plugin::attribute(node, "from_end").integer != 0) {
    return "Arm NN's layer takes no index that counts from the end";
  }
  return nullptr;
}

/// The layers that the core's writer has for a node.
std::unique_ptr<Network> layers_of(const pn_node& node) try {
  pinnace::ModelBuilder builder;
  pinnace::ModelBuilder::Node copy{.op = node.op, .name = node.name};
  std::map<const pn_value*, pinnace::ModelBuilder::Value> built{{nullptr, {}}};
  std::vector<LayerBindingId> operand_of_input;
  for (const pn_value* value : plugin::inputs(node)) {
    if (!built.contains(value)) {
      const pinnace::TensorType type = type_of(*value);
      if (value->role == PN_ROLE_CONSTANT) {
        built[value] = builder.constant({type.dtype, type.shape, value->data}, type.quantization);
      } else {
        built[value] = builder.input(text("input ", copy.inputs.size()), type);
        operand_of_input.push_back(static_cast<LayerBindingId>(copy.inputs.size()));
      }
    }
    copy.inputs.push_back(built[value]);
  }
  for (const pn_attribute* attribute : std::span(node.attributes, node.attribute_count)) {
    copy.attributes.emplace_back(attribute->name, setting_of(*attribute));
  }
  for (const pn_value* value : plugin::outputs(node))
    copy.output_quantization.push_back(type_of(*value).quantization);
  for (int position = 0; const auto& result : builder.add(copy))
    builder.output(text("output ", position++), result);

  auto network = read_network(builder.build().to_bytes(pinnace::FileFormat::armnn_newest));
  for (Layer& layer : network->layers()) {
    if (layer.GetType() == LayerType::Input)
      layer.spec.binding = operand_of_input[layer.spec.binding];
  }
  return network;
} catch (const pinnace::Error& error) {
  if (error.code() != pinnace::ErrorCode::unsupported) throw;
  throw plugin::Failure(PN_UNSUPPORTED, text("Arm NN's layers are limited, and ", error.what()));
}

/// Backends know a scalar as [1]. A file has it at a port, and reshapes it.
void drop_scalars(Network& network) {
  for (Layer& layer : network.layers()) {
    for (OutputSlot& slot : layer.outputs) {
      TensorInfo info = slot.GetTensorInfo();
      if (info.GetShape().GetDimensionality() == Dimensionality::Scalar) info.SetShape({1});
      slot.SetTensorInfo(info);
    }
  }
  network.layers().remove_if([](Layer& layer) {
    const bool is_idle = layer.GetType() == LayerType::Reshape &&
                         layer.inputs[0].GetTensorInfo() == layer.outputs[0].GetTensorInfo();
    if (is_idle) layer.outputs[0].hand_readers_to(*layer.inputs[0].source());
    return is_idle;
  });
}

/// The layer that backends had for the same before release 23.05.
std::optional<LayerType> older_type(const Layer& layer) {
  if (layer.GetType() != LayerType::ElementwiseBinary) return std::nullopt;
  switch (layer.descriptor<ElementwiseBinaryDescriptor>().m_Operation) {
    case BinaryOperation::Add: return LayerType::Addition;
    case BinaryOperation::Div: return LayerType::Division;
    case BinaryOperation::Maximum: return LayerType::Maximum;
    case BinaryOperation::Minimum: return LayerType::Minimum;
    case BinaryOperation::Mul: return LayerType::Multiplication;
    case BinaryOperation::Sub: return LayerType::Subtraction;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> Raiser::offer(Layer& layer) const {
  const std::optional<std::string> refusal = support_.refusal(layer);
  if (!refusal) {
    layer.spec.backend = id_;
    return std::nullopt;
  }
  std::string reason = text(GetLayerTypeAsCString(layer.GetType()), ": ", *refusal);
  const std::optional<LayerType> older = older_type(layer);
  if (!older) return reason;
  layer.spec.type = *older;
  layer.spec.descriptor = std::make_shared<NullDescriptor>();
  const std::optional<std::string> again = offer(layer);
  return again ? std::optional(text(reason, "; ", *again)) : std::nullopt;
}

std::unique_ptr<Network> Raiser::raise(const pn_node& node) const {
  if (const char* lack = lack_of_layers(node)) throw plugin::Failure(PN_UNSUPPORTED, lack);
  auto network = layers_of(node);
  drop_scalars(*network);
  bool has_work = false;
  std::string reason = "it comes to no layer";
  for (Layer& layer : network->layers()) {
    const LayerType type = layer.GetType();
    if (type == LayerType::Input || type == LayerType::Output) continue;
    const std::optional<std::string> refusal = offer(layer);
    if (type == LayerType::Constant) continue;
    if (refusal && type != LayerType::Reshape) throw plugin::Failure(PN_UNSUPPORTED, *refusal);
    reason = refusal.value_or(reason);
    has_work = has_work || !refusal;
  }
  if (!has_work) throw plugin::Failure(PN_UNSUPPORTED, reason);
  return network;
}

}  // namespace armnn::adapter
