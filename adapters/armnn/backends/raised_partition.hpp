#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "backends/raise.hpp"

namespace armnn::adapter {

/// The layers of a partition, as the backend has optimized them. Binding ids are positions in the
/// graph's lists.
class RaisedPartition {
 public:
  /// Hands back the nodes of any subgraph that fails.
  RaisedPartition(const pn_graph& graph, const Raiser& raiser, const IBackendInternal& backend,
                  const ModelOptions& options);

  /// Those that an output depends on, in the order of `Network::sorted`.
  std::vector<const Layer*> live_layers() const;

  /// Gives up the nodes that a layer came from.
  [[noreturn]] void hand_back(const Layer& layer, const std::string& reason) const;

 private:
  void join(const pn_node& node, std::size_t position, Network& raised,
            std::vector<OutputSlot*>& slot_of_value);
  std::vector<std::vector<Layer*>> subgraphs();
  void apply(const OptimizationViews& views, const BackendId& backend);
  std::set<std::size_t> nodes_of(const SubgraphView& view) const;

  Network network_;
  std::map<std::uint64_t, std::set<std::size_t>> nodes_by_guid_;
};

}  // namespace armnn::adapter
