// The reasons to leave a node to the host.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host_graph.hpp"
#include "settings.hpp"

namespace pinnace::litert {

/// For each node, why it cannot be written as part of a model, if it cannot.
std::vector<std::optional<std::string>> screen(const HostGraph& graph);

/// Why the host had better run `node`, if that is so, given where a part of it has been placed.
std::optional<std::string> why_host_is_better(const HostGraph& graph, const HostNode& node,
                                              const NodePlacement& part, const Settings& settings);

}  // namespace pinnace::litert
