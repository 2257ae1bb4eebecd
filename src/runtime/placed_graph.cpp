#include "runtime/placed_graph.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "base/errors.hpp"
#include "graph/specialize.hpp"
#include "ops/custom.hpp"
#include "runtime/control_flow.hpp"
#include "runtime/custom_calls.hpp"
#include "runtime/edges.hpp"
#include "runtime/partition.hpp"
#include "runtime/placement.hpp"
#include "runtime/variables.hpp"
#include "runtime/watching.hpp"

namespace pinnace {
namespace {

std::unique_ptr<const Stage> compile_runtime_node(const Graph& graph, const Node& node,
                                                  const Target& target) {
  const auto describe = [&] { return node.describe(); };
  return with_context(describe, [&] {
    if (node.op.as<ops::Custom>()) return compile_custom_call(graph, node);
    if (is_watch(node)) return compile_watch(node);
    return node.op.role() == Role::control ? compile_control_flow(node, target)
                                           : compile_variable_access(node, target.variables);
  });
}

/// Null if the backend gives up some or all of the nodes, which have then moved on.
std::unique_ptr<const Stage> try_to_compile(const Graph& graph, const Group& group,
                                            const Target& target, Placement& placement) {
  if (group.site == kRuntime) {
    return compile_runtime_node(graph, graph.nodes[group.nodes.front()], target);
  }
  try {
    return compile_partition(extract(graph, group), *target.backends[group.site], target);
  } catch (const HandedBack& part) {
    for (const std::size_t index : part.nodes) placement.move_on(group.nodes[index], part.what());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) throw;
    for (const std::size_t node : group.nodes) placement.move_on(node, error.what());
  }
  return nullptr;
}

/// Groups and compiles until no node moves. Each move uses up a backend, so that ends.
std::vector<CompiledGroup> settle(const Graph& graph, const Target& target, Placement& placement) {
  std::map<Group, std::unique_ptr<const Stage>> compiled;
  std::vector<Site> solitary;
  for (Site site = 0; site < target.backends.size(); ++site) {
    if (target.backends[site]->takes_single_nodes()) solitary.push_back(site);
  }
  while (true) {
    const std::vector<Group> groups = group_nodes(graph, placement.sites(), solitary);
    if (placement.move_islands(groups)) continue;
    bool is_settled = true;
    for (const Group& group : groups) {
      std::unique_ptr<const Stage>& stage = compiled[group];
      if (!stage) stage = try_to_compile(graph, group, target, placement);
      is_settled = is_settled && stage;
    }
    if (!is_settled) continue;
    std::vector<CompiledGroup> result;
    result.reserve(groups.size());
    for (const Group& group : groups) result.push_back({group, std::move(compiled[group])});
    return result;
  }
}

}  // namespace

std::vector<std::optional<std::size_t>> output_positions(const Graph& graph) {
  std::vector<std::optional<std::size_t>> positions(graph.values.size());
  for (std::size_t i = graph.outputs.size(); i-- > 0;) positions[graph.outputs[i]] = i;
  return positions;
}

PlacedGraph::PlacedGraph(Body graph, const Target& target)
    : graph_(std::move(graph)), is_arithmetic_(find_shape_arithmetic(*graph_)) {
  Placement placement(*graph_, is_arithmetic_, target);
  groups_ = settle(*graph_, target, placement);
  for (std::size_t node = 0; node < graph_->nodes.size(); ++node) {
    refusals_.push_back(placement.refusals(node));
  }
}

std::unique_ptr<const GraphPlan> PlacedGraph::plan(std::span<const Operand> inputs,
                                                   std::size_t threads) const {
  return std::make_unique<GraphPlan>(specialize_values(*graph_, is_arithmetic_, inputs), groups_,
                                     threads);
}

std::vector<NodePlacement> PlacedGraph::placement() const {
  std::vector<std::vector<NodePlacement>> by_node(graph_->nodes.size());
  for (const auto& [group, stage] : groups_) {
    std::vector<NodePlacement> entries = stage->placement();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      by_node[group.nodes[std::min(i, group.nodes.size() - 1)]].push_back(std::move(entries[i]));
    }
  }
  const std::vector<std::optional<std::size_t>> positions = output_positions(*graph_);
  std::vector<NodePlacement> all;
  for (std::size_t i = 0; i < by_node.size(); ++i) {
    const Node& node = graph_->nodes[i];
    std::vector<NodePlacement>& entries = by_node[i];
    if (entries.empty()) entries.push_back(placed_in_runtime(node));
    // The entries after the node's own are those of its bodies, whose outputs are not the model's.
    for (NodePlacement& entry : entries) std::ranges::fill(entry.model_outputs, std::nullopt);
    NodePlacement& own = entries.front();
    // A partition that fell back has asked these backends again.
    std::erase_if(own.refusals, [&](const Refusal& later) {
      return std::ranges::count(refusals_[i], later.backend, &Refusal::backend) != 0;
    });
    own.refusals.insert(own.refusals.begin(), refusals_[i].begin(), refusals_[i].end());
    own.attributes = node.op.attributes();
    own.model_outputs.clear();
    for (const ValueId id : node.outputs) own.model_outputs.push_back(positions[id]);
    std::ranges::move(entries, std::back_inserter(all));
  }
  return all;
}

void PlacedGraph::add_to(Survey& survey) const {
  std::ranges::move(edges_between(*graph_, groups_), std::back_inserter(survey.edges));
  for (const CompiledGroup& each : groups_) each.stage->add_to(survey);
}

}  // namespace pinnace
