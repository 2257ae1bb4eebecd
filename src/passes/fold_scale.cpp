#include <map>

#include "ops/block_weights.hpp"
#include "ops/mat_mul.hpp"
#include "passes/deferred_results.hpp"
#include "passes/formulas.hpp"
#include "passes/linear_layer.hpp"
#include "passes/passes.hpp"

namespace pinnace::passes {
namespace {

/// Beside a product with a larger matrix, a multiplication costs too little to pay for a copy of
/// it.
constexpr std::size_t kMaxScaledMatrixBytes = 1 << 20;

bool is_worth_scaling(const Graph& graph, const Node& layer) {
  const Bytes& weights = graph.values[layer.inputs[kWeightsInput]].constant;
  if (dynamic_cast<const ops::BlockWeights*>(weights.deferred()) != nullptr) return false;
  return !pattern::is<ops::MatMul>(layer.op) || weights.size() <= kMaxScaledMatrixBytes;
}

void scale_parameters(GraphEditor& editor, Node& layer, const std::vector<double>& factors) {
  const auto scale = [&](float element, std::size_t channel) { return element * factors[channel]; };
  const Value weights = editor.graph().values[layer.inputs[kWeightsInput]];
  const std::optional<Bytes> deferred = pattern::is<ops::MatMul>(layer.op)
                                            ? std::nullopt
                                            : deferred_scaling(weights.constant, factors);
  if (deferred) {
    editor.set_input(layer, kWeightsInput,
                     editor.add_constant(weights.name, weights.type, *deferred));
  } else {
    update_parameter(editor, layer, kWeightsInput, scale);
  }
  if (layer.input(kBiasInput) != kNoValue) update_parameter(editor, layer, kBiasInput, scale);
}

}  // namespace

void fold_scale(Graph& graph) {
  ValueId output = kNoValue;
  ValueId operand = kNoValue;
  const pattern::Pattern y = linear_layer().bind(output);
  const pattern::Pattern c = pattern::constant().bind(operand);
  const pattern::Pattern scaled = y * c;

  // A chain's factors are multiplied first, so that the weights are copied and rounded once.
  std::map<Node*, std::vector<double>> products;
  GraphEditor editor(graph);
  for (Node& node : graph.nodes) {
    if (node.outputs.empty() || !scaled.matches(editor, node.outputs[0])) continue;
    Node& layer = *editor.producer(output);
    const std::optional<std::vector<double>> factors = per_channel(graph, layer, operand);
    if (!factors || !is_worth_scaling(graph, layer)) continue;
    std::vector<double>& product = products[&layer];
    product.resize(factors->size(), 1);
    for (std::size_t i = 0; i < product.size(); ++i) product[i] *= (*factors)[i];
    editor.absorb(layer, node);
  }
  for (const auto& [layer, factors] : products) scale_parameters(editor, *layer, factors);
  editor.finish();
}

}  // namespace pinnace::passes
