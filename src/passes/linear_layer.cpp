#include "passes/linear_layer.hpp"

#include <cmath>
#include <cstdint>
#include <memory>

#include "base/sizes.hpp"
#include "ops/convolution.hpp"
#include "ops/fully_connected.hpp"
#include "ops/mat_mul.hpp"
#include "ops/transposed_convolution.hpp"

namespace pinnace::passes {

using namespace pattern;

namespace {

/// The axis of the weights that has an index for each channel of the output.
std::size_t weight_channel_axis(const Node& layer) {
  const auto* product = layer.op.as<ops::MatMul>();
  return product != nullptr && !product->transpose_b ? 1 : 0;
}

std::int64_t count_layer_channels(const Graph& graph, const Node& layer) {
  return graph.type(layer.inputs[kWeightsInput]).shape[weight_channel_axis(layer)];
}

}  // namespace

Pattern linear_layer() {
  const Pattern matrix([](const GraphEditor& editor, ValueId id) {
    return constant().matches(editor, id) && editor.graph().type(id).shape.rank() == 2;
  });
  const Pattern bias = constant() | omitted();
  return (result_of(is<ops::Convolution, ops::TransposedConvolution, ops::FullyConnected>,
                    {anything(), constant(), bias}) |
          result_of(is<ops::MatMul>, {anything(), matrix, bias}))
      .used_once();
}

std::optional<std::vector<double>> per_channel(const Graph& graph, const Node& layer,
                                               ValueId operand) {
  const TensorType& weights = graph.type(layer.inputs[kWeightsInput]);
  const Operand given = graph.values[operand].operand();
  if (weights.dtype != DataType::float32 || given.dtype() != DataType::float32) return std::nullopt;
  if (weights.shape.element_count() == 0) return std::nullopt;  // No limit bounds their channels.

  const std::int64_t channels = count_layer_channels(graph, layer);
  const std::int64_t count = given.shape().element_count();
  const bool is_per_channel = count == 1 || (count == channels && given.shape().back() == channels);
  const bool keeps_rank = given.shape().rank() <= graph.type(layer.outputs[0]).shape.rank();
  if (!is_per_channel || !keeps_rank) return std::nullopt;

  std::vector<double> elements(static_cast<std::size_t>(channels));
  for (std::size_t channel = 0; channel < elements.size(); ++channel) {
    elements[channel] = given.as<float>()[channel % count];
    if (!std::isfinite(elements[channel])) return std::nullopt;
  }
  return elements;
}

void update_parameter(GraphEditor& editor, Node& layer, std::size_t input,
                      FunctionRef<double(float, std::size_t)> update) {
  const Graph& graph = editor.graph();
  const std::int64_t channels = count_layer_channels(graph, layer);
  const Value old = layer.input(input) == kNoValue ? Value{"bias", {DataType::float32, {channels}}}
                                                   : graph.values[layer.inputs[input]];
  const auto* source = old.operand().as<float>();
  const std::size_t axis = input == kWeightsInput ? weight_channel_axis(layer) : 0;
  const std::int64_t run = extent(old.type.shape, axis + 1, old.type.shape.rank());
  const std::int64_t runs = extent(old.type.shape, 0, axis + 1);

  const std::shared_ptr<std::byte> memory = allocate(byte_size(old.type));
  auto* target = reinterpret_cast<float*>(memory.get());
  for (std::int64_t index = 0; index < runs; ++index) {
    const auto channel = static_cast<std::size_t>(index % channels);
    for (std::int64_t i = index * run; i < (index + 1) * run; ++i) {
      const float element = source != nullptr ? source[i] : 0;
      target[i] = static_cast<float>(update(element, channel));
    }
  }
  editor.set_input(layer, input,
                   editor.add_constant(old.name, old.type, {memory, byte_size(old.type)}));
}

}  // namespace pinnace::passes
