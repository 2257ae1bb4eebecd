// Layers whose results do not come from their inputs' elements.

#include <algorithm>
#include <vector>

#include "formats/armnn/read/lowerings.hpp"
#include "ops/custom.hpp"
#include "ops/repeat.hpp"
#include "ops/shape_of.hpp"

namespace pinnace::armnn_file {
namespace {

void lower_constant(Layer& layer) {
  layer.output_stored(layer.tensor(layer.table<schema::Constant>().value(), "its value"));
}

/// Arm NN fills the declared shape, and never reads the input.
void lower_fill(Layer& layer) {
  const Declared declared = layer.declared_output();
  ValueId shape = layer.input(0);
  if (declared.has_known_shape()) {
    shape = layer.integers({declared.type.shape.begin(), declared.type.shape.end()});
  }
  const ValueId value = layer.scalar(layer.options<schema::Fill>().value(), declared.type);
  layer.output(layer.add(ops::BroadcastTo{}, {value, shape}));
}

void lower_rank(Layer& layer) {
  const std::size_t rank = layer.shape(layer.input(0)).rank();
  layer.output(layer.scalar(static_cast<double>(rank), {DataType::int32}));
}

void lower_shape(Layer& layer) {
  layer.output(layer.add(ops::ShapeOf{DataType::int32}, {layer.input(0)}));
}

/// It becomes the custom operator that has the layer's name.
void lower_stand_in(Layer& layer) {
  std::vector<ValueId> inputs(layer.input_count());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = layer.input(i);
  std::vector<TensorType> types;
  std::vector<Quantization> scales;
  for (std::size_t i = 0; i < layer.stored().outputs.size(); ++i) {
    layer.file().charge(sizeof(Value));
    const Declared declared = layer.declared_output(i);
    require(declared.has_rank, "the file does not give the rank of output {}", i);
    types.push_back(declared.type);
    scales.push_back(declared.type.quantization);
  }
  const ops::Custom op{.name = layer.stored().name, .outputs = join(types)};
  for (const ValueId y : layer.add_node(op, inputs, scales)) layer.output_as_inferred(y);
}

}  // namespace

Lowerings source_lowerings() {
  using enum schema::Layer;
  return {
      {Constant, lower_constant}, {Fill, lower_fill},        {Rank, lower_rank},
      {Shape, lower_shape},       {StandIn, lower_stand_in},
  };
}

}  // namespace pinnace::armnn_file
