#pragma once

#include <map>
#include <string>
#include <vector>

#include "network/network.hpp"
#include "pinnace/model.hpp"

namespace armnn::adapter {

/// An Input or an Output layer.
struct Port {
  LayerBindingId id;
  TensorInfo info;
};

/// The output slot that makes a tensor.
struct TensorOrigin {
  LayerGuid guid;
  std::string layer;
  unsigned slot;
};

/// The core's model of a network, and what ties it to the layers.
struct BoundModel {
  pinnace::Model model;

  // In the model's order.
  std::vector<Port> inputs;
  std::vector<Port> outputs;

  /// By the names that they have in the model.
  std::map<std::string, TensorOrigin> origins;
  std::map<std::string, BackendId> hints;

  /// Its layer, if the model is a parser's, whose tensors then have no layers of their own.
  const Layer* parsed = nullptr;
};

/// Throws if the network is not valid.
BoundModel bind_model(const Network& network, const ShapeRules& rules);

}  // namespace armnn::adapter
