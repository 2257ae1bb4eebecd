#include <algorithm>
#include <optional>
#include <utility>

#include "graph/pattern.hpp"
#include "graph/type_check.hpp"
#include "ops/convolution.hpp"
#include "ops/pad.hpp"
#include "passes/passes.hpp"
#include "passes/real_zero.hpp"
#include "pinnace/error.hpp"

namespace pinnace::passes {
namespace {

using namespace pattern;

bool is_constant_pad(const Operator& op) {
  const auto* pad = op.as<ops::Pad>();
  return pad != nullptr && pad->mode == ops::Pad::Mode::constant;
}

/// Whether a Pad with these inputs adds only what a convolution's own padding would.
bool adds_spatial_zeros(Operands inputs) {
  const auto is_padded = [&](std::size_t axis) {
    return inputs[1].integer(2 * axis) != 0 || inputs[1].integer(2 * axis + 1) != 0;
  };
  if (is_padded(0) || is_padded(inputs[0].shape().rank() - 1)) return false;
  return !inputs[2] || is_real_zero(inputs[2], *inputs[0].type);
}

/// The window with its pads listed, or nothing if they depend on a size that is not known.
std::optional<ops::Window> with_given_pads(const ops::Convolution& convolution, TensorType x,
                                           const TensorType& weights) {
  ops::Window window = convolution.window;
  const std::size_t rank = x.shape.rank() - 2;
  window.pads_before.resize(rank);
  window.pads_after.resize(rank);
  if (window.padding == ops::Padding::given) return window;
  if (!weights.shape.is_known()) return std::nullopt;

  // At a stride of 1 the pads are the same for every size, so any size can stand in.
  for (std::size_t i = 0; i < rank; ++i) {
    if (x.shape[i + 1] != kUnknown) continue;
    if (!window.strides.empty() && window.strides[i] != 1) return std::nullopt;
    x.shape[i + 1] = 1;
  }
  const std::array inputs{Operand{&x}, Operand{&weights}};
  const ops::WindowAxes axes = convolution.axes({inputs});
  window.padding = ops::Padding::given;
  for (std::size_t i = 0; i < rank; ++i) {
    const ops::WindowAxis& axis = axes[axes.size() - rank + i];
    const std::int64_t reach =
        (axis.output - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
    window.pads_before[i] = axis.pad_before;
    window.pads_after[i] = std::max<std::int64_t>(reach - axis.pad_before - axis.input, 0);
  }
  return window;
}

/// Whether a spatial axis may turn out to have no elements. `same` padding takes that, and given
/// pads do not.
bool may_have_no_pixels(const Shape& padded, Operand pads) {
  for (std::size_t axis = 1; axis + 1 < padded.rank(); ++axis) {
    const bool is_padded = pads.integer(2 * axis) != 0 || pads.integer(2 * axis + 1) != 0;
    if (padded[axis] == kUnknown && !is_padded) return true;
  }
  return false;
}

/// The convolution that does the work of both nodes, if there is one.
std::optional<Operator> fused(const Graph& graph, const Node& pad, const Node& node) try {
  const std::vector<Operand> pad_inputs = graph.operands(pad);
  if (!adds_spatial_zeros({pad_inputs})) return std::nullopt;
  ops::Convolution convolution = *node.op.as<ops::Convolution>();
  if (convolution.window.padding != ops::Padding::given &&
      may_have_no_pixels(graph.type(node.inputs[0]).shape, pad_inputs[1])) {
    return std::nullopt;
  }
  std::optional<ops::Window> window =
      with_given_pads(convolution, graph.type(node.inputs[0]), graph.type(node.inputs[1]));
  if (!window) return std::nullopt;
  for (std::size_t i = 0; i < window->pads_before.size(); ++i) {
    window->pads_before[i] += pad_inputs[1].integer(2 * (i + 1));
    window->pads_after[i] += pad_inputs[1].integer(2 * (i + 1) + 1);
  }
  convolution.window = std::move(*window);

  Node trial{.op = std::move(convolution), .inputs = node.inputs, .outputs = node.outputs};
  trial.inputs[0] = pad.inputs[0];
  reinfer_outputs(graph, trial);
  return trial.op;
} catch (const Error&) {
  return std::nullopt;  // The sum of the pads is past what a convolution accepts.
}

}  // namespace

void fold_padding(Graph& graph) {
  const Pattern padded =
      result_of(is_constant_pad, {anything(), constant(), constant() | omitted()});

  GraphEditor editor(graph);
  for (Node& node : graph.nodes) {
    if (!is<ops::Convolution>(node.op) || !padded.matches(editor, node.inputs[0])) continue;
    Node& pad = *editor.producer(node.inputs[0]);
    std::optional<Operator> op = fused(graph, pad, node);
    if (!op) continue;
    node.op = std::move(*op);
    node.origins.insert(node.origins.begin(), pad.origins.begin(), pad.origins.end());
    editor.set_input(node, 0, pad.inputs[0]);
    if (editor.use_count(pad.outputs[0]) == 0) editor.erase(pad);
  }
  editor.finish();
}

}  // namespace pinnace::passes
