#include "piece.hpp"

#include <map>
#include <string>

#include "pinnace/builder.hpp"

namespace pinnace::cli::compare {
namespace {

TensorView constant_view(const GraphTensor& tensor) {
  return {tensor.type.dtype, tensor.type.shape, tensor.constant()};
}

/// Adds `node`. `input` gives the value for each position at which it has an input.
template <class Input>
std::vector<ModelBuilder::Value> add_copy(ModelBuilder& builder, const NodePlacement& node,
                                          const Input& input) {
  ModelBuilder::Node copy{.op = node.op, .attributes = node.attributes, .name = node.name};
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    copy.inputs.push_back(node.inputs[i] ? input(i) : ModelBuilder::Value());
  }
  for (const GraphTensor& output : node.outputs) {
    copy.output_quantization.push_back(output.type.quantization);
  }
  return builder.add(copy);
}

}  // namespace

Case cut_out(Piece piece, const Visit& visit) {
  ModelBuilder builder;
  std::map<std::string, ModelBuilder::Value> values;
  std::vector<Tensor> inputs;
  const auto value_of = [&](const GraphTensor& tensor) {
    if (values.contains(tensor.name)) return values[tensor.name];
    if (tensor.constant) {
      return values[tensor.name] =
                 builder.constant(constant_view(tensor), tensor.type.quantization);
    }
    inputs.push_back(visit.at(tensor.name));
    return values[tensor.name] = builder.input(tensor.name, tensor.type);
  };
  for (const NodePlacement* node : piece) {
    const std::vector<ModelBuilder::Value> results =
        add_copy(builder, *node, [&](std::size_t i) { return value_of(*node->inputs[i]); });
    for (std::size_t i = 0; i < results.size(); ++i) values[node->outputs[i].name] = results[i];
  }
  std::vector<Tensor> expected;
  for (const GraphTensor& output : piece.back()->outputs) {
    builder.output(output.name, values[output.name]);
    expected.push_back(visit.at(output.name));
  }
  return {builder.build(), inputs, expected};
}

Call::Call(const NodePlacement& placed, const Visit& visit) : node(placed) {
  for (const std::optional<GraphTensor>& input : node.inputs) {
    std::optional<Tensor>& elements = inputs.emplace_back();
    if (input) elements = input->constant ? Tensor(constant_view(*input)) : visit.at(input->name);
  }
  for (const GraphTensor& output : node.outputs) outputs.push_back(visit.at(output.name));
}

std::vector<Tensor> Call::evaluate() const {
  ModelBuilder builder;
  const std::vector<ModelBuilder::Value> results = add_copy(builder, node, [&](std::size_t i) {
    return builder.constant(*inputs[i], node.inputs[i]->type.quantization);
  });
  for (std::size_t i = 0; i < results.size(); ++i) builder.output(std::to_string(i), results[i]);
  const Workload alone{builder.build()};
  return alone.run(compile(alone.model, on_reference(/*optimize=*/false)));
}

}  // namespace pinnace::cli::compare
