#include "selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <set>
#include <utility>

#include "pinnace/error.hpp"
#include "screening.hpp"

namespace pinnace::litert {
namespace {

/// The host does not list them, but they are what the graph as a whole must write.
std::vector<bool> find_graph_outputs(const HostGraph& graph) {
  std::vector<Position> all(graph.nodes().size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<bool> is_output(graph.tensor_count());
  for (const Subset& subset : graph.group(all)) {
    for (const int output : subset.outputs) is_output.at(output) = true;
  }
  return is_output;
}

/// The layers that a node of a program came from.
std::vector<std::string> layers_of(const NodePlacement& node) {
  std::vector<std::string> layers;
  constexpr std::string_view kSeparator = " + ";
  for (std::size_t start = 0; start < node.name.size();) {
    layers.push_back(node.name.substr(start, node.name.find(kSeparator, start) - start));
    start += layers.back().size() + kSeparator.size();
  }
  return layers;
}

}  // namespace

Selection::Selection(const HostGraph& graph, std::shared_ptr<const Settings> settings)
    : graph_(graph),
      settings_(std::move(settings)),
      refusals_(screen(graph)),
      is_graph_output_(find_graph_outputs(graph)) {
  // A refusal is never taken back, so this ends.
  for (std::vector<std::optional<std::string>> before; before != refusals_;) {
    before = refusals_;
    find_takers();
    regroup();
    for (auto& [piece, candidate] : candidates_) {
      if (!candidate.partition) try_to_compile(piece, candidate);
    }
  }
}

bool Selection::is_unpacked(int tensor) const {
  const HostNode* producer = graph_.producer(tensor);
  return producer != nullptr && unpacks_[graph_.position(*producer)];
}

void Selection::find_takers() {
  using enum schema::BuiltinOperator;
  const std::vector<HostNode>& nodes = graph_.nodes();
  unpacks_.assign(nodes.size(), false);
  for (Position at = 0; at < nodes.size(); ++at) {
    const auto is_fixed = [&](int tensor) {
      return graph_.is_constant(tensor) || is_unpacked(tensor);
    };
    unpacks_[at] = !refusals_[at] &&
                   (nodes[at].code() == DEQUANTIZE || nodes[at].code() == DENSIFY) &&
                   std::ranges::all_of(nodes[at].given_inputs(), is_fixed);
  }
  // The host expands a constant once, where we would copy it out on every run.
  std::vector<bool> is_read_by_host(graph_.tensor_count());
  taken_.clear();
  for (Position at = nodes.size(); at-- > 0;) {
    const auto host_reads = [&](int tensor) -> bool { return is_read_by_host[tensor]; };
    if (refusals_[at] || (unpacks_[at] && std::ranges::any_of(nodes[at].outputs(), host_reads))) {
      for (const int input : nodes[at].given_inputs()) is_read_by_host.at(input) = true;
    } else {
      taken_.push_back(at);
    }
  }
  std::ranges::reverse(taken_);
}

Piece Selection::piece_of(const std::vector<Position>& nodes, std::span<const int> outputs) const {
  std::set<Position> members;
  std::vector<int> needed(outputs.begin(), outputs.end());
  const auto add = [&](Position at) {
    if (!members.insert(at).second) return;
    std::ranges::copy(graph_.nodes()[at].given_inputs(), std::back_inserter(needed));
  };
  for (const Position at : nodes) {
    if (!unpacks_[at]) add(at);
  }
  while (!needed.empty()) {
    const int tensor = needed.back();
    needed.pop_back();
    if (is_unpacked(tensor)) add(graph_.position(*graph_.producer(tensor)));
  }
  return {{members.begin(), members.end()}, {outputs.begin(), outputs.end()}};
}

/// Keeps the partitions that are unchanged.
void Selection::regroup() {
  std::multimap<Piece, Candidate> next;
  for (Subset& subset : graph_.group(taken_)) {
    std::erase_if(subset.outputs,
                  [&](int tensor) { return is_unpacked(tensor) && !is_graph_output_[tensor]; });
    Piece piece = piece_of(subset.nodes, subset.outputs);
    const auto old = candidates_.find(piece);
    auto partition = old == candidates_.end() ? nullptr : std::move(old->second.partition);
    next.emplace(std::move(piece), Candidate{std::move(subset), std::move(partition)});
  }
  candidates_ = std::move(next);
}

void Selection::try_to_compile(const Piece& piece, Candidate& candidate) {
  try {
    candidate.partition =
        std::make_unique<Partition>(graph_.context(), to_model(graph_, piece), settings_);
  } catch (const Error& error) {
    if (refuse_those_that_fail_alone(piece)) return;
    // Other partitions may need the constants that this one was to unpack.
    const auto unpacks = [&](Position at) -> bool { return unpacks_[at]; };
    std::vector<Position> blamed = candidate.subset.nodes;
    if (!std::ranges::all_of(blamed, unpacks)) std::erase_if(blamed, unpacks);
    for (const Position at : blamed) {
      refusals_[at] = fmt::format("its partition fails: {}", error.what());
    }
    return;
  }
  refuse_the_slow(piece, *candidate.partition);
}

bool Selection::refuse_those_that_fail_alone(const Piece& piece) {
  bool has_refused = false;
  std::map<int, Shape> inferred;
  for (const Position at : piece.nodes) {
    const std::span<const int> outputs = graph_.nodes()[at].outputs();
    try {
      const Model model = to_model(graph_, piece_of({at}, outputs), inferred).model;
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Shape& shape = model.outputs()[i].type.shape;
        // Alone, a node cannot see a shape that others compute, and the file may know it.
        const bool is_declared = shape.rank() == shape_of(graph_.tensor(outputs[i])).rank();
        if (shape.is_known() || !is_declared) inferred[outputs[i]] = shape;
      }
    } catch (const Error& error) {
      refusals_[at] = error.what();
      has_refused = true;
    }
  }
  return has_refused;
}

void Selection::refuse_the_slow(const Piece& piece, const Partition& partition) {
  std::map<std::string, Position> by_layer;
  for (const Position at : piece.nodes) {
    const std::span<const int> outputs = graph_.nodes()[at].outputs();
    if (!outputs.empty()) by_layer[tensor_name(outputs[0])] = at;
  }
  for (const NodePlacement& part : partition.placement()) {
    for (const std::string& layer : layers_of(part)) {
      const auto found = by_layer.find(layer);
      if (found == by_layer.end() || refusals_[found->second]) continue;
      refusals_[found->second] =
          why_host_is_better(graph_, graph_.nodes()[found->second], part, *settings_);
    }
  }
}

std::vector<std::string> Selection::left() const {
  std::vector<std::string> lines;
  for (const HostNode& node : graph_.nodes()) {
    const Position at = graph_.position(node);
    const bool is_anothers = node.code() == schema::BuiltinOperator::DELEGATE;
    if (is_anothers || std::ranges::binary_search(taken_, at)) continue;
    lines.push_back(fmt::format("node {} ({}) is left to LiteRT: {}", node.index,
                                node.operator_name(),
                                refusals_[at].value_or("it expands a constant for one that is")));
  }
  return lines;
}

std::vector<std::string> Selection::placed() const {
  std::vector<std::string> lines;
  for (const auto& [piece, candidate] : candidates_) {
    std::set<std::string> backends;
    for (const NodePlacement& part : candidate.partition->placement())
      backends.insert(part.backend);
    backends.erase("runtime");
    std::string list;
    for (const std::string& backend : backends) list += (list.empty() ? "" : ", ") + backend;
    lines.push_back(fmt::format(
        "the partition of {} from node {} runs on {}", candidate.subset.nodes.size(),
        graph_.nodes()[candidate.subset.nodes.front()].index, list.empty() ? "no backend" : list));
  }
  return lines;
}

Selection::Partitions Selection::release() {
  Partitions partitions;
  for (auto& [piece, candidate] : candidates_) {
    partitions[graph_.nodes()[candidate.subset.nodes.front()].index] =
        std::move(candidate.partition);
  }
  return partitions;
}

}  // namespace pinnace::litert
