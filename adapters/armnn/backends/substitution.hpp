#pragma once

#include <vector>

#include "armnn/backends/SubgraphView.hpp"
#include "network/network.hpp"

namespace armnn::adapter {

/// `layers`, with the slots by which they meet others.
SubgraphView view_of(const std::vector<Layer*>& layers);

/// Erases the layers of `pattern` from `network`, which takes those of `substitute` in their place.
void substitute(Network& network, const SubgraphView& pattern, const SubgraphView& substitute);

}  // namespace armnn::adapter
