#pragma once

#include "armnn/ILayerVisitor.hpp"
#include "armnn/StrategyBase.hpp"

namespace armnn {

using VisitorThrowingPolicy = ThrowingStrategy;
using VisitorNoThrowPolicy = NoThrowStrategy;

/// Leaves to `Policy` each layer that a subclass does not visit.
template <typename Policy>
class LayerVisitorBase : public ILayerVisitor {
 public:
#define ARMNN_PLAIN(Type)                                                   \
  void Visit##Type##Layer(const IConnectableLayer*, const char*) override { \
    Policy::Apply(__func__);                                                \
  }
#define ARMNN_WITH(Type, ...)                                                            \
  void Visit##Type##Layer(const IConnectableLayer*, __VA_ARGS__, const char*) override { \
    Policy::Apply(__func__);                                                             \
  }
  ARMNN_VISITED_LAYERS(ARMNN_PLAIN, ARMNN_WITH)
  ARMNN_PLAIN(Other)
#undef ARMNN_PLAIN
#undef ARMNN_WITH
};

}  // namespace armnn
