#include "runtime/optimized_network.hpp"

#include <map>
#include <string>
#include <utility>

#include "runtime/registry.hpp"

namespace armnn {

void IOptimizedNetwork::Destroy(IOptimizedNetwork* network) { delete network; }

namespace adapter {
namespace {

std::string dot_label(const std::string& lines) {
  std::string label;
  for (const char c : lines) {
    if (c == '"' || c == '\\') label += '\\';
    label += c == '\n' ? "\\n" : c == '&' ? "&amp;" : std::string(1, c == '\0' ? ' ' : c);
  }
  return " [label=\"" + label + "\"];\n";
}

}  // namespace

OptimizedNetwork::OptimizedNetwork(const Network& source, Compiled result)
    : compiled(std::move(result)) {
  layers_.append(source);
  // Applications size their buffers by what a strategy finds, so inferred shapes must show.
  for (Layer& layer : layers_.layers()) {
    for (const Port& port : compiled.outputs) {
      if (layer.GetType() != LayerType::Output || layer.spec.binding != port.id ||
          layer.inputs[0].IsTensorInfoOverridden())
        continue;
      layer.inputs[0].connected_source().SetTensorInfo(port.info);
    }
  }
}

Status OptimizedNetwork::PrintGraph() {
  for (const pinnace::NodePlacement& node : compiled.program.placement()) {
    ARMNN_LOG(info) << node.name << ": " << node.op << " on " << backend_id(node.backend);
  }
  return Status::Success;
}

Status OptimizedNetwork::SerializeToDot(std::ostream& stream) const {
  std::map<std::pair<std::size_t, std::string>, std::size_t> makers;  // By graph and tensor.
  std::size_t boxes = 0;
  const auto add_box = [&](const std::string& label) {
    stream << "  " << std::to_string(++boxes) << dot_label(label);
  };
  const auto read = [&](std::size_t graph, const pinnace::GraphTensor& tensor) {
    const auto maker = makers.find({graph, tensor.name});
    if (maker == makers.end()) return;
    stream << "  " << std::to_string(maker->second) << " -> " << std::to_string(boxes)
           << dot_label(to_string(tensor.type));
  };

  stream << "digraph Optimized {\n  node [shape=box];\n";
  const pinnace::GraphInfo main = compiled.program.graphs().front();
  for (const pinnace::GraphTensor& input : main.inputs) {
    add_box("Input\n" + input.name);
    makers[{0, input.name}] = boxes;
  }
  for (const pinnace::NodePlacement& node : compiled.program.placement()) {
    add_box(text(node.op, '\n', node.name, '\n', backend_id(node.backend)));
    for (const auto& input : node.inputs) {
      if (input) read(node.graph, *input);
    }
    for (const pinnace::GraphTensor& output : node.outputs)
      makers[{node.graph, output.name}] = boxes;
  }
  for (std::size_t i = 0; i < main.outputs.size(); ++i) {
    add_box("Output\n" + compiled.program.model().outputs()[i].name);
    read(0, main.outputs[i]);
  }
  return stream << "}\n" ? Status::Success : Status::Failure;
}

}  // namespace adapter
}  // namespace armnn
