#include "backends/raised_partition.hpp"

#include <ranges>
#include <unordered_set>

#include "backends/substitution.hpp"
#include "basics/errors.hpp"
#include "pinnace/backend.hpp"

namespace armnn::adapter {

// The nodes are raised one by one, so that the layers are just those that the backend accepted, and
// each has a node to hand back.
RaisedPartition::RaisedPartition(const pn_graph& graph, const Raiser& raiser,
                                 const IBackendInternal& backend, const ModelOptions& options) {
  std::vector<OutputSlot*> slot_of_value(graph.value_count);
  for (std::size_t position = 0; position < graph.node_count; ++position) {
    const pn_node& node = *graph.nodes[position];
    join(node, position, *raiser.raise(node), slot_of_value);
  }
  for (const pn_value* value : pinnace::plugin::outputs(graph)) {
    const auto id = static_cast<LayerBindingId>(value->position);
    slot_of_value[value->index]->Connect(network_.AddOutputLayer(id, value->name)->GetInputSlot(0));
  }
  for (const std::vector<Layer*>& layers : subgraphs()) {
    const SubgraphView subgraph = view_of(layers);
    const OptimizationViews views = backend.OptimizeSubgraphView(subgraph, options);
    if (!views.Validate(subgraph)) {
      fail(
          "its OptimizationViews must list each layer once, and each substitute must have as many "
          "slots as what it replaces");
    }
    apply(views, backend.GetId());
  }
}

void RaisedPartition::join(const pn_node& node, std::size_t position, Network& raised,
                           std::vector<OutputSlot*>& slot_of_value) {
  std::vector<Layer*> layers;
  for (Layer& layer : raised.layers()) layers.push_back(&layer);
  for (Layer* layer : layers) {
    if (layer->GetType() == LayerType::Output) {
      slot_of_value[node.outputs[layer->spec.binding]->index] = layer->inputs[0].source();
      continue;
    }
    if (layer->GetType() == LayerType::Input) {
      const pn_value& value = *node.inputs[layer->spec.binding];
      if (slot_of_value[value.index]) {
        layer->outputs[0].hand_readers_to(*slot_of_value[value.index]);
        continue;
      }
      slot_of_value[value.index] = &layer->outputs[0];
      layer->spec.binding = static_cast<LayerBindingId>(value.position);
      layer->spec.name = value.name;
    }
    network_.adopt(*layer);
    nodes_by_guid_[layer->GetGuid()] = {position};
  }
}

/// A subgraph ends where the bridge must reshape one of its results, so that no path leaves it and
/// comes back.
std::vector<std::vector<Layer*>> RaisedPartition::subgraphs() {
  std::vector<std::vector<Layer*>> all;
  std::unordered_set<const Layer*> open;
  for (Layer& layer : network_.layers()) {
    if (layer.spec.backend) {
      if (open.empty()) all.emplace_back();
      all.back().push_back(&layer);
      open.insert(&layer);
    } else if (layer.GetType() == LayerType::Reshape &&
               open.contains(&layer.inputs[0].source()->layer())) {
      open.clear();
    }
  }
  return all;
}

void RaisedPartition::apply(const OptimizationViews& views, const BackendId& backend) {
  std::set<std::size_t> failed;
  for (const SubgraphView& view : views.GetFailedSubgraphs()) failed.merge(nodes_of(view));
  if (!failed.empty()) {
    throw pinnace::plugin::HandBack({failed.begin(), failed.end()},
                                    "its OptimizeSubgraphView lists the layer as failed");
  }
  for (const auto& [pattern, replacement] : views.GetSubstitutions()) {
    const std::set<std::size_t> nodes = nodes_of(pattern);
    substitute(network_, pattern, replacement);
    for (IConnectableLayer* layer : replacement) {
      layer->SetBackendId(backend);
      nodes_by_guid_[layer->GetGuid()] = nodes;
    }
  }
}

std::set<std::size_t> RaisedPartition::nodes_of(const SubgraphView& view) const {
  std::set<std::size_t> nodes;
  for (const IConnectableLayer* layer : view) {
    const std::set<std::size_t>& own = nodes_by_guid_.at(layer->GetGuid());
    nodes.insert(own.begin(), own.end());
  }
  return nodes;
}

std::vector<const Layer*> RaisedPartition::live_layers() const {
  std::vector<const Layer*> layers = network_.sorted();
  std::unordered_set<const Layer*> live;
  for (const Layer* layer : std::views::reverse(layers)) {
    if (layer->GetType() == LayerType::Output) live.insert(layer);
    if (!live.contains(layer)) continue;
    for (const InputSlot& slot : layer->inputs) live.insert(&slot.connected_source().layer());
  }
  std::erase_if(layers, [&](const Layer* layer) { return !live.contains(layer); });
  return layers;
}

void RaisedPartition::hand_back(const Layer& layer, const std::string& reason) const {
  const std::set<std::size_t>& nodes = nodes_by_guid_.at(layer.GetGuid());
  throw pinnace::plugin::HandBack({nodes.begin(), nodes.end()}, reason);
}

}  // namespace armnn::adapter
