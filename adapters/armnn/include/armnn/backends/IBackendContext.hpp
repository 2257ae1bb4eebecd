#pragma once

#include <memory>

#include "armnn/IRuntime.hpp"

namespace armnn {

/// What a backend keeps for as long as a runtime lasts. It hears of the networks that it has
/// workloads in, one call at a time. As in Arm NN, the results are ignored.
class IBackendContext {
 public:
  virtual ~IBackendContext() = default;

  virtual bool BeforeLoadNetwork(NetworkId id) = 0;
  virtual bool AfterLoadNetwork(NetworkId id) = 0;
  virtual bool BeforeUnloadNetwork(NetworkId id) = 0;
  virtual bool AfterUnloadNetwork(NetworkId id) = 0;
  virtual bool AfterEnqueueWorkload(NetworkId /*id*/) { return true; }

 protected:
  IBackendContext(const IRuntime::CreationOptions& /*options*/) {}
};

using IBackendContextUniquePtr = std::unique_ptr<IBackendContext>;

/// What a backend makes of a network's options.
class IBackendModelContext {
 public:
  virtual ~IBackendModelContext() = default;
};

}  // namespace armnn
