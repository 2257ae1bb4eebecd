#pragma once

#include <string>
#include <vector>

#include "armnn/INetwork.hpp"
#include "armnn/IStrategy.hpp"
#include "armnn/utility/IgnoreUnused.hpp"

namespace armnn {

struct ThrowingStrategy {
  static void Apply(const std::string& message = "") { throw UnimplementedException(message); }
};

struct NoThrowStrategy {
  static void Apply(const std::string&) {}
};

template <typename Default>
class StrategyBase : public IStrategy {
 public:
  void ExecuteStrategy(const IConnectableLayer* layer, const BaseDescriptor&,
                       const std::vector<ConstTensor>&, const char*, LayerBindingId = 0) override {
    m_DefaultStrategy.Apply(GetLayerTypeAsCString(layer->GetType()));
  }

 protected:
  Default m_DefaultStrategy;
};

}  // namespace armnn
