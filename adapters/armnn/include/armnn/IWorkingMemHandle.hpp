#pragma once

#include "armnn/Types.hpp"

namespace armnn {
namespace experimental {

/// The memory of one run at a time. With one each, threads run a network at once.
class IWorkingMemHandle {
 public:
  virtual ~IWorkingMemHandle() = default;
  virtual NetworkId GetNetworkId() = 0;
};

}  // namespace experimental

using experimental::IWorkingMemHandle;

}  // namespace armnn
