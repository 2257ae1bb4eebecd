#include <set>
#include <string>
#include <utility>
#include <vector>

#include "graph/editor.hpp"
#include "passes/fold_constants.hpp"
#include "passes/passes.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace::passes {
namespace {

using NodeSketch = std::pair<std::string_view, std::vector<std::string>>;

/// The operator and the layers of each node.
std::set<NodeSketch> sketch_nodes(const Graph& graph) {
  std::set<NodeSketch> sketches;
  for (const Node& node : graph.nodes) sketches.emplace(node.op.name(), node.origins);
  return sketches;
}

/// A trace names the layers whose nodes the pass has replaced or removed.
void trace_pass(const char* name, FunctionRef<void(Graph&)> pass, Graph& graph) {
  if (!tracing::is_on()) return pass(graph);
  std::set<NodeSketch> gone = sketch_nodes(graph);
  const tracing::Clock::time_point start = tracing::Clock::now();
  pass(graph);
  const tracing::Clock::time_point end = tracing::Clock::now();
  for (const NodeSketch& kept : sketch_nodes(graph)) gone.erase(kept);
  std::set<std::string> layers;
  for (const auto& [op, origins] : gone) layers.insert(origins.begin(), origins.end());
  tracing::Label label("pass", name);
  label.with("layers", std::vector(layers.begin(), layers.end()))
      .with("nodes_left", static_cast<double>(graph.nodes.size()));
  tracing::record(tracing::Batch::of(std::move(label), tracing::this_thread_track(), start, end));
}

void apply_pass(const char* name, void (*pass)(Graph&), Graph& graph) {
  trace_pass(name, [pass](Graph& part) { pass(part); }, graph);
}

void apply_folding(ConstantFolder& folder, ConstantFolder::Weights weights, Graph& graph) {
  trace_pass("fold_constants", [&](Graph& part) { folder.fold(part, weights); }, graph);
}

/// Constant lists make dimensions known, which folding then spreads.
void tidy_shapes(ConstantFolder& folder, Graph& graph) {
  apply_pass("merge_views", merge_views, graph);
  apply_folding(folder, ConstantFolder::Weights::dequantized, graph);
  apply_pass("drop_no_ops", drop_no_ops, graph);
  apply_pass("merge_equal_lists", merge_equal_lists, graph);
  apply_pass("merge_common_nodes", merge_common_nodes, graph);
}

void apply_passes(ConstantFolder& folder, Graph& graph) {
  apply_pass("remove_dead_nodes", remove_dead_nodes, graph);  // So that nothing is folded in vain.
  apply_folding(folder, ConstantFolder::Weights::kept, graph);
  apply_pass("fuse_dynamic_quantization", fuse_dynamic_quantization, graph);
  apply_pass("fuse_quantization", fuse_quantization, graph);
  apply_pass("remove_dead_nodes", remove_dead_nodes, graph);
  apply_folding(folder, ConstantFolder::Weights::dequantized, graph);
  apply_pass("merge_common_nodes", merge_common_nodes, graph);
  apply_pass("fold_space_to_batch", fold_space_to_batch, graph);
  // A folded shape query may have been a tensor's only reader.
  apply_pass("remove_dead_nodes", remove_dead_nodes, graph);

  apply_pass("drop_no_ops", drop_no_ops, graph);
  apply_pass("unflatten_batches", unflatten_batches, graph);
  tidy_shapes(folder, graph);

  // Formulas are matched as the model wrote them, before any Transpose moves into one.
  apply_pass("fuse_activations", fuse_activations, graph);
  apply_pass("fuse_normalizations", fuse_normalizations, graph);
  apply_pass("fuse_softmax", fuse_softmax, graph);
  apply_pass("fuse_attention", fuse_attention, graph);

  apply_pass("sink_transposes", sink_transposes, graph);
  apply_pass("absorb_transposes", absorb_transposes, graph);
  tidy_shapes(folder, graph);
  apply_pass("remove_dead_nodes", remove_dead_nodes, graph);
}

}  // namespace

void simplify(Graph& graph) {
  ConstantFolder folder(graph);  // One for all bodies, so that having many buys no more work.
  rewrite_with_bodies(graph, [&](Graph& part) { apply_passes(folder, part); });
}

}  // namespace pinnace::passes
