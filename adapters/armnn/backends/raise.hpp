#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backends/support_query.hpp"
#include "network/network.hpp"
#include "pinnace/backend.h"

namespace armnn::adapter {

/// Turns Pinnace's nodes into the layers of one backend. In a result, the layers that the backend
/// accepts name it. Any other is a port, or a Constant or a Reshape that the bridge sees to.
class Raiser {
 public:
  Raiser(const IBackendInternal& backend, const ModelOptions& options)
      : id_(backend.GetId()), support_(backend, options) {}

  /// Binding ids are positions in the node's lists. Throws PN_UNSUPPORTED with the reason.
  std::unique_ptr<Network> raise(const pn_node& node) const;

 private:
  /// Says why not, if the backend has `layer` in neither of its spellings.
  std::optional<std::string> offer(Layer& layer) const;

  BackendId id_;
  SupportQuery support_;
};

}  // namespace armnn::adapter
