#pragma once

#include <vector>

#include "armnn/Descriptors.hpp"
#include "armnn/Tensor.hpp"

namespace armnn {

class IConnectableLayer;

/// Is shown a network's layers, each after those that it reads: inputs first and outputs last.
class IStrategy {
 public:
  /// `id` is that of an Input or Output layer.
  virtual void ExecuteStrategy(const IConnectableLayer* layer, const BaseDescriptor& descriptor,
                               const std::vector<ConstTensor>& constants, const char* name,
                               LayerBindingId id = 0) = 0;
  virtual void FinishStrategy() {}

 protected:
  virtual ~IStrategy() = default;
};

}  // namespace armnn
