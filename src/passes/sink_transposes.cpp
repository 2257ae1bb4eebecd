#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "graph/pattern.hpp"
#include "ops/gather.hpp"
#include "ops/pad.hpp"
#include "ops/reshape.hpp"
#include "ops/shape_of.hpp"
#include "ops/transpose.hpp"
#include "passes/commuting.hpp"
#include "passes/passes.hpp"
#include "passes/permutations.hpp"
#include "passes/site.hpp"
#include "passes/transposed_regions.hpp"

namespace pinnace::passes {
namespace {

/// Transposes that merge in one round can sink further in the next.
constexpr int kSinkingRounds = 4;

bool is_transpose_node(const Node& node) { return pattern::is<ops::Transpose>(node.op); }

/// A list, or a table, that has an entry for each axis.
ValueId permuted_list(const Site& site, ValueId list, const Ints& permutation) {
  return site.rearranged(ops::Gather{}, {list, site.add_list(permutation)});
}

class Sinker {
 public:
  /// Returns whether anything changed.
  bool sink(Graph& graph) {
    const std::vector<Ints> plan = plan_sinking(graph);
    for_each_site(graph, [&](const Site& site) {
      const Ints& permutation = plan[&site.node - graph.nodes.data()];
      if (!permutation.empty()) {
        pass_through(site, permutation);
      } else if (is_transpose_node(site.node)) {
        merge_neighbours(site);
      } else if (pattern::is<ops::ShapeOf>(site.node.op)) {
        query_before(site);
      }
    });
    return has_changed_;
  }

 private:
  /// Puts a copy of the node before it, for other axes, and makes the node itself the Transpose.
  void pass_through(const Site& site, const Ints& permutation) {
    Commuted commuted = *commute(site.editor.graph(), site.node, permutation);
    const Ints inverse = inverse_of(permutation);
    std::vector<ValueId> inputs = site.node.inputs;
    std::vector<std::string> origins;
    for (std::size_t i = 0; i < count_data_inputs(site.node); ++i) {
      const Node* producer = site.editor.producer(inputs[i]);
      if (origins.empty() && producer != nullptr && is_transpose_node(*producer)) {
        // One name is enough, and all of them would add up along a chain.
        origins.assign(producer->origins.begin(),
                       producer->origins.begin() + (producer->origins.empty() ? 0 : 1));
      }
      inputs[i] = operand_before(site, inputs[i], inverse);
    }
    if (pattern::is<ops::Pad>(site.node.op)) {
      inputs[1] = permuted_list(site, inputs[1], inverse);
    }
    Quantization declared = site.value(site.result()).type.quantization;
    if (declared.is_per_axis()) declared.axis = commuted.permutation[declared.axis];

    const ValueId moved = site.add(std::move(commuted.op), std::move(inputs), declared);
    site.rewrite(ops::Transpose{std::move(commuted.permutation)}, {moved});
    site.node.origins = std::move(origins);
    drop_if_identity(site);
    has_changed_ = true;
  }

  ValueId operand_before(const Site& site, ValueId id, const Ints& inverse) {
    const Shape shape = site.shape(id);
    if (shape.rank() < inverse.size() && shape.element_count() == 1) return id;
    const auto [entry, is_new] = operands_.try_emplace({id, inverse});
    if (is_new || site.editor.use_count(entry->second) == 0) {
      entry->second = permuted_operand(site, id, inverse);
    }
    return entry->second;
  }

  static ValueId permuted_operand(const Site& site, ValueId id, const Ints& permutation) {
    const Ints added = first_axes(permutation.size() - site.shape(id).rank());
    const Node* producer = site.editor.producer(id);
    if (!added.empty()) {
      id = site.rearranged(ops::Unsqueeze{added}, {id});
    } else if (producer != nullptr && fills_with_one_element(site.editor.graph(), *producer)) {
      const ValueId list = permuted_list(site, producer->inputs[1], permutation);
      return site.add(producer->op, {producer->inputs[0], list});
    }
    return site.transposed(id, permutation);
  }

  void merge_neighbours(const Site& site) {
    const Ints& own = site.node.op.as<ops::Transpose>()->permutation;
    if (const Node* earlier = site.mergeable_transpose(site.node.inputs[0], own)) {
      site.rewrite(ops::Transpose{permuted(earlier->op.as<ops::Transpose>()->permutation, own)},
                   {earlier->inputs[0]});
      has_changed_ = true;
    }
    drop_if_identity(site);
  }

  static void drop_if_identity(const Site& site) {
    if (std::ranges::is_sorted(site.node.op.as<ops::Transpose>()->permutation)) {
      site.editor.bypass(site.node, site.node.inputs[0]);
    }
  }

  /// Reorders the dimensions, so that a query of them does not keep a Transpose alive.
  static void query_before(const Site& site) {
    const Node* transpose = site.editor.producer(site.node.inputs[0]);
    if (transpose == nullptr || !is_transpose_node(*transpose)) return;
    const ValueId order = site.add_list(transpose->op.as<ops::Transpose>()->permutation);
    site.rewrite(ops::Gather{}, {site.add(site.node.op, {transpose->inputs[0]}), order});
  }

  std::map<std::pair<ValueId, Ints>, ValueId> operands_;
  bool has_changed_ = false;
};

}  // namespace

void sink_transposes(Graph& graph) {
  for (int round = 0; round < kSinkingRounds; ++round) {
    if (std::ranges::none_of(graph.nodes, is_transpose_node) || !Sinker().sink(graph)) return;
  }
}

}  // namespace pinnace::passes
