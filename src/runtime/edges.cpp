#include "runtime/edges.hpp"

#include <set>
#include <utility>

#include "runtime/routes.hpp"

namespace pinnace {
namespace {

struct EdgeEnd {
  std::string backend{kRuntimeName};
  const DeviceMemory* memory = nullptr;
};

}  // namespace

std::vector<Edge> edges_between(const Graph& graph, std::span<const CompiledGroup> groups) {
  std::vector<Stop> stops;
  for (const auto& [group, stage] : groups) stops.push_back({&group, stage->memory()});
  const Routes routes(graph, stops);

  std::vector<EdgeEnd> makers(graph.values.size());
  std::set<std::pair<ValueId, std::string>> listed;
  std::vector<Edge> edges;
  const auto add = [&](ValueId id, const EdgeEnd& to) {
    const EdgeEnd& from = makers[id];
    const Transfer transfer = routes.transfer(id, from.memory, to.memory);
    const bool is_between_backends =
        from.backend != to.backend && from.backend != kRuntimeName && to.backend != kRuntimeName;
    if ((is_between_backends || transfer != Transfer::direct) &&
        listed.emplace(id, to.backend).second) {
      edges.push_back({graph.values[id].name, from.backend, to.backend, transfer});
    }
  };

  for (const auto& [group, stage] : groups) {
    // A partition that has fallen back may be spread over several backends. Control flow would list
    // all its bodies.
    const std::vector<NodePlacement> placed =
        stage->backend() == kRuntimeName
            ? std::vector<NodePlacement>{{.backend = std::string(kRuntimeName)}}
            : stage->placement();
    for (std::size_t i = 0; i < group.nodes.size(); ++i) {
      const Node& node = graph.nodes[group.nodes[i]];
      const EdgeEnd here{placed[i].backend, stage->memory()};
      for (const ValueId id : node.inputs) {
        if (id != kNoValue && !graph.values[id].is_constant()) add(id, here);
      }
      for (const ValueId id : node.outputs) makers[id] = here;
    }
  }
  for (const ValueId id : graph.outputs) add(id, {});
  return edges;
}

}  // namespace pinnace
