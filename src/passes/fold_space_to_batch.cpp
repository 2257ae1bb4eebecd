#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "graph/editor.hpp"
#include "graph/type_check.hpp"
#include "ops/convolution.hpp"
#include "ops/space_batch.hpp"
#include "passes/passes.hpp"
#include "pinnace/error.hpp"

namespace pinnace::passes {
namespace {

/// The node that makes `id`, if just one thing reads that.
Node* sole_source(const GraphEditor& editor, ValueId id) {
  return id != kNoValue && editor.use_count(id) == 1 ? editor.producer(id) : nullptr;
}

/// The one input that is not constant, of a node that treats all pixels alike, or else kNoValue.
ValueId input_of_pixelwise(const Graph& graph, const Node& node) {
  if (node.op.role() != Role::elementwise || node.outputs.size() != 1) return kNoValue;
  const TensorType& output = graph.type(node.outputs[0]);
  if (output.quantization.is_per_axis()) return kNoValue;
  ValueId varying = kNoValue;
  for (const ValueId id : node.inputs) {
    if (id == kNoValue) continue;
    const Shape& shape = graph.type(id).shape;
    if (!graph.values[id].is_constant()) {
      if (varying != kNoValue || shape != output.shape) return kNoValue;
      varying = id;
    } else if (shape.rank() > 0 && shape.element_count() != shape.back()) {
      return kNoValue;
    }
  }
  return varying;
}

/// The dilated convolution that makes `expected` of what `split` reads, if there is one.
std::optional<Operator> dilated(const Graph& graph, const Node& split, const Node& node,
                                const Ints& blocks, const Shape& expected) try {
  ops::Convolution convolution = *node.op.as<ops::Convolution>();
  ops::Window& window = convolution.window;
  const auto are_all = [](const Ints& list, std::int64_t value) {
    return std::ranges::count(list, value) == std::ssize(list);
  };
  const bool is_plain = window.padding == ops::Padding::given && are_all(window.pads_before, 0) &&
                        are_all(window.pads_after, 0) && are_all(window.strides, 1) &&
                        are_all(window.dilations, 1);
  // A hybrid convolution quantizes each image apart, so the batches matter.
  const bool is_hybrid = convolution.input_quantization != ops::InputQuantization::none;
  if (!is_plain || is_hybrid || split.op.as<ops::SpaceToBatch>()->blocks != blocks) {
    return std::nullopt;
  }
  window.dilations = blocks;
  Node trial{.op = std::move(convolution), .inputs = node.inputs, .outputs = node.outputs};
  trial.inputs[0] = split.inputs[0];
  if (reinfer_outputs(graph, trial).front().shape != expected) return std::nullopt;
  return trial.op;
} catch (const Error&) {
  return std::nullopt;  // The blocks are not dilations that a convolution accepts.
}

void fold_into_dilation(Graph& graph, GraphEditor& editor, Node& join) {
  std::vector<Node*> chain{sole_source(editor, join.inputs[0])};
  while (chain.back() != nullptr && chain.back()->op.as<ops::Convolution>() == nullptr) {
    chain.push_back(sole_source(editor, input_of_pixelwise(graph, *chain.back())));
  }
  if (chain.back() == nullptr) return;
  Node& convolution = *chain.back();
  Node* split = editor.producer(convolution.inputs[0]);
  if (split == nullptr || split->op.as<ops::SpaceToBatch>() == nullptr) return;

  const Shape shape = graph.type(join.outputs[0]).shape;
  std::optional<Operator> op =
      dilated(graph, *split, convolution, join.op.as<ops::BatchToSpace>()->blocks, shape);
  if (!op) return;
  convolution.op = std::move(*op);
  convolution.origins.insert(convolution.origins.begin(), split->origins.begin(),
                             split->origins.end());
  editor.set_input(convolution, 0, split->inputs[0]);
  if (editor.use_count(split->outputs[0]) == 0) editor.erase(*split);
  for (const Node* link : chain) graph.values[link->outputs[0]].type.shape = shape;
  editor.absorb(*chain.front(), join);
}

}  // namespace

void fold_space_to_batch(Graph& graph) {
  GraphEditor editor(graph);
  for (Node& node : graph.nodes) {
    if (node.op.as<ops::BatchToSpace>() != nullptr) fold_into_dilation(graph, editor, node);
  }
  editor.finish();
}

}  // namespace pinnace::passes
