#include "runtime/placement.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "runtime/islands.hpp"
#include "runtime/watching.hpp"

namespace pinnace {
namespace {

std::optional<Site> site_of(std::string_view backend, const Target& target) {
  const auto found = std::ranges::find(target.backends, backend, &Backend::name);
  if (found == target.backends.end()) return std::nullopt;
  return found - target.backends.begin();
}

void collect_layers(const Graph& graph, std::set<std::string_view>& layers) {
  for (const Node& node : graph.nodes) {
    layers.insert(node.origins.begin(), node.origins.end());
    for (const Body& body : node.bodies) collect_layers(*body, layers);
  }
}

}  // namespace

Placement::Placement(const Graph& graph, const std::vector<bool>& is_arithmetic,
                     const Target& target)
    : graph_(graph),
      target_(target),
      sites_(graph.nodes.size(), kRuntime),
      refusals_(graph.nodes.size()) {
  for (std::size_t node = 0; node < sites_.size(); ++node) {
    const Role role = graph.nodes[node].op.role();
    if (role == Role::control || role == Role::state) continue;
    sites_[node] = kPlanner;
    if (!is_arithmetic[node]) choose(node);
  }
}

void Placement::move_on(std::size_t node, const std::string& reason) {
  refusals_[node].push_back({std::string(target_.backends[sites_[node]]->name()), reason});
  choose(node);
}

bool Placement::move_islands(std::span<const Group> groups) {
  std::vector<Stop> stops;
  for (const Group& group : groups) {
    // What is watched must run where it would have run.
    if (is_watch(graph_.nodes[group.nodes.front()])) continue;
    stops.push_back(
        {&group, group.site == kRuntime ? nullptr : target_.backends[group.site]->memory()});
  }
  // A whole graph is on its device because the caller asked for that.
  if (stops.size() < 2 || std::ranges::none_of(stops, &Stop::memory)) return false;
  const Routes routes(graph_, stops);
  bool has_moved = false;
  for (const Stop& stop : stops) {
    if (!is_island(graph_, stop, routes) || !may_move_to_host(*stop.group)) continue;
    for (const std::size_t node : stop.group->nodes) {
      move_on(node, "its partition has too little work to repay the copies to and from it");
    }
    has_moved = true;
  }
  return has_moved;
}

std::optional<Site> Placement::hinted_site(const Node& node) const {
  for (const std::string& layer : node.origins) {
    const auto hint = target_.hints.find(layer);
    if (hint != target_.hints.end()) return site_of(hint->second, target_);
  }
  return std::nullopt;
}

/// Asks the backend, unless that has refused the node before.
bool Placement::is_taken_by(std::size_t node, Site site) {
  const Backend& backend = *target_.backends[site];
  if (std::ranges::count(refusals_[node], backend.name(), &Refusal::backend) != 0) return false;
  if (std::optional<std::string> reason = backend.refusal(graph_, graph_.nodes[node])) {
    refusals_[node].push_back({std::string(backend.name()), std::move(*reason)});
    return false;
  }
  sites_[node] = site;
  return true;
}

void Placement::choose(std::size_t node) {
  const std::optional<Site> hinted = hinted_site(graph_.nodes[node]);
  if (hinted && is_taken_by(node, *hinted)) return;
  for (Site site = 0; site < target_.backends.size(); ++site) {
    if (is_taken_by(node, site)) return;
  }
  std::string reasons;
  for (const auto& [backend, reason] : refusals_[node]) {
    reasons += fmt::format("; {}: {}", backend, reason);
  }
  fail(ErrorCode::unsupported, "no listed backend runs {}, and 'strict' forbids falling back{}",
       graph_.nodes[node].describe(), reasons);
}

/// Plain loops are slower than any copy, so "reference" does not count.
bool Placement::may_move_to_host(const Group& group) const {
  const auto later = std::span(target_.backends).subspan(group.site + 1);
  return std::ranges::all_of(group.nodes, [&](std::size_t index) {
    const Node& node = graph_.nodes[index];
    const auto takes_it = [&](const Backend* backend) {
      return backend->memory() == nullptr && backend->name() != kReferenceName &&
             !backend->refusal(graph_, node);
    };
    return hinted_site(node) != group.site && std::ranges::any_of(later, takes_it);
  });
}

void check_hints(const Graph& graph, const Target& target) {
  if (target.hints.empty()) return;
  std::set<std::string_view> layers;
  collect_layers(graph, layers);
  for (const auto& [layer, backend] : target.hints) {
    if (!layers.contains(layer)) {
      fail(ErrorCode::invalid_argument, "there is a hint for '{}', but no layer has that name",
           layer);
    }
    if (!site_of(backend, target)) {
      fail(ErrorCode::invalid_argument, "the hint for '{}' is '{}', which is not a listed backend",
           layer, backend);
    }
  }
}

}  // namespace pinnace
