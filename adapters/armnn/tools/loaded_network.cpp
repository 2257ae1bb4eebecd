#include "loaded_network.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "armnn/Logging.hpp"
#include "armnnDeserializer/IDeserializer.hpp"
#include "basics/conversions.hpp"
#include "files.hpp"
#include "named_ports.hpp"
#include "parsers/model_parser.hpp"
#include "text.hpp"

namespace pinnace::armnn_tools {
namespace {

using Clock = std::chrono::steady_clock;

armnn::INetworkPtr parse_network(const ExecuteFlags& flags) {
  armnn::adapter::ModelParser::InputShapes shapes;
  if (!flags.input_shapes.empty()) {
    const Model model =
        with_shapes(Model::load(flags.model), flags.input_names, flags.input_shapes);
    for (const TensorInfo& input : model.inputs()) {
      shapes[input.name] = armnn::adapter::to_armnn(input.type.shape);
    }
  } else if (std::ifstream file(flags.model, std::ios::binary);
             file && flags.model.ends_with(".armnn")) {
    try {  // This keeps the file's layers and binding ids.
      return armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(file);
    } catch (const armnn::Exception& error) {
      cli::fail("{}: {}", flags.model, error.what());
    }
  }
  return armnn::adapter::ModelParser().parse_file(flags.model.c_str(), shapes);
}

struct PortFinder final : armnn::IStrategy {
  void ExecuteStrategy(const armnn::IConnectableLayer* layer,
                       const armnn::BaseDescriptor& /*descriptor*/,
                       const std::vector<armnn::ConstTensor>& /*constants*/, const char* name,
                       armnn::LayerBindingId id) override {
    if (layer->GetType() == armnn::LayerType::Input) inputs.push_back({name, id});
    if (layer->GetType() == armnn::LayerType::Output) outputs.push_back({name, id});
  }

  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

std::vector<Port> chosen(const std::vector<Port>& ports, const std::vector<std::string>& names,
                         std::string_view kind) {
  std::vector<TensorInfo> named(ports.size());
  for (std::size_t i = 0; i < ports.size(); ++i) named[i].name = ports[i].name;
  std::vector<Port> result;
  for (const std::size_t i : positions_of(named, names, kind)) result.push_back(ports[i]);
  return result;
}

void draw(const armnn::IOptimizedNetwork& network, const std::string& model) {
  std::ostringstream graph;
  network.SerializeToDot(graph);
  const std::string path = std::filesystem::path(model).replace_extension("dot");
  if (path == model) cli::fail("the drawing would replace the model, {}", model);
  cli::write_file(path, graph.view());
}

}  // namespace

TensorType Port::type() const {
  TensorType type{armnn::adapter::to_pinnace(info.GetDataType()),
                  armnn::adapter::to_pinnace(info.GetShape())};
  if (info.IsQuantized()) {
    std::vector<float> scales = info.GetQuantizationScales();
    if (scales.empty()) return type;
    type.quantization = {scales, std::vector(scales.size(), info.GetQuantizationOffset()),
                         scales.size() > 1 ? info.GetQuantizationDim().value() : 0};
  }
  return type;
}

LoadedNetwork::LoadedNetwork(armnn::IRuntime& runtime, const ExecuteFlags& flags)
    : runtime_(runtime), imports_(flags.imports) {
  const armnn::INetworkPtr network = parse_network(flags);
  const auto start = Clock::now();
  armnn::IOptimizedNetworkPtr optimized =
      armnn::Optimize(*network, flags.backends, runtime.GetDeviceSpec(), flags.optimizer);
  ARMNN_LOG(info) << fmt::format("Optimization time: {:.2f} ms\n",
                                 Milliseconds(Clock::now() - start).count());
  if (flags.draws) draw(*optimized, flags.model);
  PortFinder ports;
  optimized->ExecuteStrategy(ports);

  const armnn::INetworkProperties properties(
      flags.pool_threads != 0, armnn::MemorySource::Undefined, armnn::MemorySource::Undefined,
      flags.optimizer.m_ProfilingEnabled, flags.details);
  std::string error;
  if (runtime.LoadNetwork(id_, std::move(optimized), error, properties) != armnn::Status::Success) {
    cli::fail("{}", error);
  }

  for (Port& input : ports.inputs) input.info = runtime.GetInputTensorInfo(id_, input.id);
  inputs_ = chosen(ports.inputs, flags.input_names, "input");
  if (inputs_.size() != ports.inputs.size()) {
    cli::fail("--input-name names {} of the model's {}", inputs_.size(),
              cli::counted(ports.inputs.size(), "input"));
  }

  for (Port& output : ports.outputs) {
    output.info = runtime.GetOutputTensorInfo(id_, output.id);
    if (!output.type().shape.is_known()) {
      cli::fail("the shape of the output '{}' is known only after a run; 'pinnace run' allows that",
                output.name);
    }
  }
  // Arm NN keeps a parser's outputs in a map, and deals out the files in that order.
  if (!flags.acts_as_tflite) std::ranges::stable_sort(ports.outputs, {}, &Port::name);
  outputs_ = chosen(ports.outputs, flags.output_names, "output");
  if (flags.output_names.empty()) return;
  for (const Port& output : ports.outputs) {
    if (std::ranges::count(outputs_, output.id, &Port::id) == 0) hidden_outputs_.push_back(output);
  }
}

Inference LoadedNetwork::run(const std::vector<Tensor>& inputs,
                             armnn::IWorkingMemHandle* memory) const {
  armnn::InputTensors sources;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    armnn::TensorInfo info = inputs_[i].info;
    info.SetConstant();
    sources.emplace_back(inputs_[i].id, armnn::ConstTensor(info, inputs[i].bytes().data()));
  }
  Inference inference;
  armnn::OutputTensors results;
  for (const auto* ports : {&outputs_, &hidden_outputs_}) {
    for (const Port& port : *ports) {
      Tensor& output = inference.outputs.emplace_back(port.type().dtype, port.type().shape);
      results.emplace_back(port.id, armnn::Tensor(port.info, output.bytes().data()));
    }
  }
  std::vector<armnn::ImportedInputId> imported_sources;
  std::vector<armnn::ImportedOutputId> imported_results;
  if (imports_) {
    constexpr auto kHeap = armnn::MemorySource::Malloc;
    imported_sources = runtime_.ImportInputs(id_, std::exchange(sources, {}), kHeap);
    imported_results = runtime_.ImportOutputs(id_, std::exchange(results, {}), kHeap);
  }

  const auto start = Clock::now();
  const armnn::Status status =
      memory != nullptr
          ? runtime_.Execute(*memory, sources, results, imported_sources, imported_results)
          : runtime_.EnqueueWorkload(id_, sources, results, imported_sources, imported_results);
  inference.time = Clock::now() - start;

  runtime_.ClearImportedInputs(id_, imported_sources);
  runtime_.ClearImportedOutputs(id_, imported_results);
  if (status != armnn::Status::Success) cli::fail("the inference failed");
  inference.outputs.erase(inference.outputs.begin() + std::ssize(outputs_),
                          inference.outputs.end());
  return inference;
}

}  // namespace pinnace::armnn_tools
