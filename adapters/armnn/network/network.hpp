#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "armnn/INetwork.hpp"
#include "network/layer.hpp"

namespace armnn::adapter {

/// How the shapes that a network declares are checked.
struct ShapeRules {
  bool infer = false;           ///< One may be left unspecified.
  bool allow_expanded = false;  ///< Dimensions of 1 are ignored.

  /// Takes an option, if it is one of these.
  bool set(const BackendId& group, const BackendOptions::BackendOption& option);
};

/// What every INetwork is.
class Network final : public INetwork {
 public:
  static Network& of(INetwork& network) { return static_cast<Network&>(network); }
  static const Network& of(const INetwork& network) { return static_cast<const Network&>(network); }

  /// For the public API.
  static INetworkPtr hand_over(std::unique_ptr<Network> network) {
    return {network.release(), &Destroy};
  }

  Layer& add(LayerSpec spec) {
    layers_.emplace_back(std::move(spec)).network = this;
    return layers_.back();
  }

  /// Takes a layer from its network. It keeps its address and its connections.
  void adopt(Layer& layer);

  /// Adds a Constant layer that feeds `reader`.
  void feed(InputSlot& reader, std::shared_ptr<const Constant> value, std::string name);

  /// Adds copies of the layers of `other`, with the same connections and GUIDs, and returns them.
  std::vector<Layer*> append(const Network& other);

  /// Removes a layer and its connections.
  void erase(const Layer& layer);

  /// In the order in which they were added.
  std::list<Layer>& layers() { return layers_; }
  const std::list<Layer>& layers() const { return layers_; }

  /// The Input layers, then each layer after those that it reads, then the Output layers. Throws if
  /// there is a cycle.
  std::vector<const Layer*> sorted() const;

  /// The Input or the Output layers, in ascending order of their binding ids, which must differ.
  std::vector<const Layer*> ports(LayerType type) const;

  ShapeRules shape_rules;

 private:
  std::list<Layer> layers_;
};

}  // namespace armnn::adapter
