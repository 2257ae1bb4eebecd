#include <set>
#include <string>
#include <utility>
#include <vector>

#include "graph/editor.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/dynamic_quantize.hpp"
#include "ops/quantize.hpp"
#include "ops/reduce.hpp"
#include "ops/reshape.hpp"
#include "ops/shape_of.hpp"
#include "ops/softmax.hpp"
#include "ops/space_batch.hpp"
#include "ops/transpose.hpp"
#include "ops/unary.hpp"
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

/// Applies the passes to one graph, but for those that would find nothing to do in it.
class Simplifier {
 public:
  Simplifier(ConstantFolder& folder, Graph& graph) : folder_(folder), graph_(graph) {}

  void run() {
    apply("remove_dead_nodes", remove_dead_nodes);  // So that nothing is folded in vain.
    if (has<ops::Transpose>()) apply("absorb_weight_transposes", absorb_weight_transposes);
    if (has<ops::Quantize, ops::Dequantize, ops::DynamicQuantize, ops::Cast>()) fuse_on_bytes();
    fold(ConstantFolder::Weights::dequantized);
    apply("merge_common_nodes", merge_common_nodes);
    if (has<ops::BatchToSpace>()) apply("fold_space_to_batch", fold_space_to_batch);
    // A folded shape query may have been a tensor's only reader.
    apply("remove_dead_nodes", remove_dead_nodes);

    apply("drop_no_ops", drop_no_ops);
    if (has<ops::Reshape>()) apply("unflatten_batches", unflatten_batches);
    if (has_views() || has<ops::ShapeOf>()) tidy_shapes();

    // Formulas are matched as the model wrote them, before any Transpose moves into one.
    if (has<ops::Unary, ops::Clamp>()) apply("fuse_activations", fuse_activations);
    if (has<ops::Reduce>()) {
      apply("fuse_normalizations", fuse_normalizations);
      apply("fuse_softmax", fuse_softmax);
    }
    if (has<ops::Softmax>()) apply("fuse_attention", fuse_attention);

    if (has<ops::Transpose>()) {
      apply("sink_transposes", sink_transposes);
      apply("absorb_transposes", absorb_transposes);
    }
    tidy_shapes();
    apply("remove_dead_nodes", remove_dead_nodes);
  }

 private:
  void fuse_on_bytes() {
    fold(ConstantFolder::Weights::kept);
    if (has<ops::DynamicQuantize>()) apply("fuse_dynamic_quantization", fuse_dynamic_quantization);
    apply("fuse_quantization", fuse_quantization);
    apply("remove_dead_nodes", remove_dead_nodes);
  }

  /// Constant lists make dimensions known, which folding then spreads.
  void tidy_shapes() {
    if (has_views()) apply("merge_views", merge_views);
    fold(ConstantFolder::Weights::dequantized);
    apply("drop_no_ops", drop_no_ops);
    if (has<ops::ShapeOf>()) apply("merge_equal_lists", merge_equal_lists);
    apply("merge_common_nodes", merge_common_nodes);
  }

  template <class Pass>
  void apply(const char* name, const Pass& pass) {
    trace_pass(name, [&](Graph& part) { pass(part); }, graph_);
    operators_.clear();
  }

  void fold(ConstantFolder::Weights weights) {
    apply("fold_constants", [&](Graph& part) { folder_.fold(part, weights); });
  }

  /// Whether a node is one of these.
  template <class... Definitions>
  bool has() {
    if (operators_.empty()) {
      for (const Node& node : graph_.nodes) operators_.insert(&node.op.traits());
    }
    return (... || operators_.contains(&Definitions::kTraits));
  }

  bool has_views() { return has<ops::Reshape, ops::Squeeze, ops::Unsqueeze>(); }

  ConstantFolder& folder_;
  Graph& graph_;
  std::set<const OperatorTraits*> operators_;  ///< Empty until it is asked for after a pass.
};

}  // namespace

void simplify(Graph& graph) {
  ConstantFolder folder(graph);  // One for all bodies, so that having many buys no more work.
  rewrite_with_bodies(graph, [&](Graph& part) { Simplifier(folder, part).run(); });
}

}  // namespace pinnace::passes
