#pragma once

#include <optional>
#include <string>

#include "armnn/backends/IBackendInternal.hpp"
#include "armnn/backends/ILayerSupport.hpp"
#include "network/layer.hpp"

namespace armnn::adapter {

/// Asks a backend about connected layers.
class SupportQuery {
 public:
  SupportQuery(const IBackendInternal& backend, const ModelOptions& options);

  /// Why it cannot run `layer`, if it cannot. A `type` replaces that of the layer's data.
  std::optional<std::string> refusal(const Layer& layer, const Optional<DataType>& type = {}) const;

 private:
  ILayerSupportSharedPtr support_;
  bool takes_computed_weights_ = false;
};

/// Input 0 of a weighted layer is its data, 1 its weights and 2 its bias. This gives the elements
/// of one that comes from a Constant layer, and otherwise null.
const ConstTensorHandle* constant_on_slot(const Layer& layer, std::size_t slot);

}  // namespace armnn::adapter
