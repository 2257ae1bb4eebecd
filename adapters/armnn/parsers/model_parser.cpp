#include "parsers/model_parser.hpp"

#include <algorithm>

#include "basics/conversions.hpp"
#include "basics/errors.hpp"
#include "pinnace/program.hpp"
#include "pinnace/runner.hpp"

namespace armnn::adapter {
namespace {

pinnace::Model with_fixed_inputs(const pinnace::Model& model, ModelParser::InputShapes given) {
  std::vector<pinnace::Shape> shapes;
  bool differs = false;
  for (const pinnace::TensorInfo& input : model.inputs()) {
    const auto entry = given.extract(input.name);
    shapes.push_back(entry ? to_pinnace(entry.mapped()) : input.default_shape);
    differs = differs || shapes.back() != input.type.shape;
  }
  if (!given.empty())
    fail<ParseException>("a shape is given for '", given.begin()->first, "', which is no input");
  return differs ? model.with_input_shapes(shapes) : model;
}

/// Only a plan works out the shapes that a model computes.
std::vector<pinnace::TensorType> output_types(const pinnace::Model& model) {
  std::vector<pinnace::TensorType> types;
  for (const pinnace::TensorInfo& output : model.outputs()) types.push_back(output.type);
  const auto is_known = [](const pinnace::TensorInfo& tensor) {
    return tensor.type.shape.is_known();
  };
  if (std::ranges::all_of(model.outputs(), is_known) ||
      !std::ranges::all_of(model.inputs(), is_known))
    return types;

  std::vector<pinnace::Shape> shapes;
  for (const pinnace::TensorInfo& input : model.inputs()) shapes.push_back(input.type.shape);
  shapes = pinnace::Runner(compile(model, {.backends = {"reference"}})).output_shapes(shapes);
  for (std::size_t i = 0; i < types.size(); ++i) types[i].shape = shapes[i];
  return types;
}

TensorInfo describe_port(const std::string& name, const pinnace::TensorType& type) try {
  return to_armnn(type);
} catch (const InvalidArgumentException& error) {
  fail<ParseException>("'", name, "' is ", to_string(type), ": ", error.what());
}

}  // namespace

INetworkPtr ModelParser::parse_file(const char* path, const InputShapes& shapes) {
  if (!path) fail("the model's path is null");
  return throwing<ParseException>([&] { return wrap(pinnace::Model::load(path), shapes); });
}

INetworkPtr ModelParser::parse_bytes(const std::vector<std::uint8_t>& bytes,
                                     const InputShapes& shapes) {
  return throwing<ParseException>(
      [&] { return wrap(pinnace::Model::from_bytes(std::as_bytes(std::span(bytes))), shapes); });
}

INetworkPtr ModelParser::wrap(const pinnace::Model& given, const InputShapes& shapes) {
  const pinnace::Model model = with_fixed_inputs(given, shapes);
  const std::vector<pinnace::TensorType> results = output_types(model);

  auto network = std::make_unique<Network>();
  network->shape_rules = {.infer = true, .allow_expanded = true};
  const auto counts =
      std::make_shared<PreCompiledDescriptor>(model.inputs().size(), results.size());
  Layer& whole = network->add(
      {.type = LayerType::PreCompiled, .descriptor = counts, .name = "model", .model = model});
  for (int id = 0; const pinnace::TensorInfo& input : model.inputs()) {
    IOutputSlot& port = network->AddInputLayer(id, input.name.c_str())->GetOutputSlot(0);
    port.SetTensorInfo(describe_port(input.name, input.type));
    port.Connect(whole.inputs[id++]);
  }
  for (int id = 0; id < std::ssize(results); ++id) {
    const std::string& name = model.outputs()[id].name;
    whole.outputs[id].SetTensorInfo(describe_port(name, results[id]));
    whole.outputs[id].Connect(network->AddOutputLayer(id, name.c_str())->GetInputSlot(0));
  }
  inputs.remember(*network);
  outputs.remember(*network);
  return Network::hand_over(std::move(network));
}

}  // namespace armnn::adapter
