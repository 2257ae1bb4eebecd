#include "mock/rebuild.hpp"

#include <string>
#include <vector>

#include "pinnace/backend.hpp"
#include "pinnace/builder.hpp"

namespace pinnace::testkit {
namespace {

TensorType type_in_view(const pn_value& value) {
  return {static_cast<DataType>(value.dtype - PN_FLOAT32),
          Shape(plugin::dimensions(value)),
          {{value.scales, value.scales + value.scale_count},
           {value.zero_points, value.zero_points + value.scale_count},
           value.quantization_axis}};
}

Attribute::Value setting_in_view(const pn_attribute& attribute) {
  switch (attribute.kind) {
    case PN_ATTRIBUTE_BOOL: return attribute.integer != 0;
    case PN_ATTRIBUTE_INTEGER: return attribute.integer;
    case PN_ATTRIBUTE_REAL: return attribute.real;
    case PN_ATTRIBUTE_TEXT: return attribute.text;
    default: return std::vector(attribute.integers, attribute.integers + attribute.integer_count);
  }
}

ModelBuilder::Value add_spoiler(ModelBuilder& builder, ModelBuilder::Value value) {
  const TensorType type = builder.type(value);
  return builder.add("Custom", {value}, {{"name", kSpoiler}, {"outputs", to_string(type)}},
                     type.quantization);
}

}  // namespace

Model rebuild(const pn_graph& graph, const std::set<std::string>& wrong_nodes) {
  ModelBuilder builder;
  std::vector<ModelBuilder::Value> built(graph.value_count);
  for (const pn_value* value : plugin::values(graph)) {
    if (value->data == nullptr) continue;
    const TensorType type = type_in_view(*value);
    built[value->index] =
        builder.constant({type.dtype, type.shape, value->data}, type.quantization);
  }
  for (const pn_value* input : plugin::inputs(graph)) {
    if (input->data != nullptr) continue;
    built[input->index] = builder.input(std::to_string(input->position), type_in_view(*input));
  }
  for (const pn_node* node : plugin::nodes(graph)) {
    ModelBuilder::Node copy{.op = node->op, .name = node->name};
    for (const pn_value* input : plugin::inputs(*node)) {
      copy.inputs.push_back(input == nullptr ? ModelBuilder::Value() : built[input->index]);
    }
    for (const pn_attribute* attribute : std::span(node->attributes, node->attribute_count)) {
      copy.attributes.emplace_back(attribute->name, setting_in_view(*attribute));
    }
    for (const pn_value* output : plugin::outputs(*node)) {
      copy.output_quantization.push_back(type_in_view(*output).quantization);
    }
    std::vector<ModelBuilder::Value> results = builder.add(copy);
    if (wrong_nodes.contains(node->name)) results[0] = add_spoiler(builder, results[0]);
    for (std::size_t i = 0; i < results.size(); ++i) built[node->outputs[i]->index] = results[i];
  }
  for (const pn_value* output : plugin::outputs(graph)) {
    builder.output(std::to_string(output->position), built[output->index]);
  }
  return builder.build();
}

}  // namespace pinnace::testkit
