#pragma once

#include <memory>
#include <vector>

#include "network/network.hpp"

namespace armnn::adapter {

/// What feeds a slot of a lone layer: an Input layer, or `value` if there is one.
struct Feed {
  TensorInfo info;
  std::shared_ptr<const Constant> value;
};

/// A network of one layer between its ports, of which to ask the core a question.
std::unique_ptr<Network> lone_layer(LayerSpec spec, const std::vector<Feed>& inputs,
                                    const std::vector<TensorInfo>& outputs);

}  // namespace armnn::adapter
