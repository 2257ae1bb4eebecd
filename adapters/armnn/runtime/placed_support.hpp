#pragma once

#include <memory>
#include <string>

#include "armnn/backends/ILayerSupport.hpp"

namespace armnn::adapter {

/// Answers for one of Pinnace's backends: whether Optimize would accept a network of that one
/// layer, with only this backend listed.
std::shared_ptr<ILayerSupport> placed_support(std::string backend);

}  // namespace armnn::adapter
