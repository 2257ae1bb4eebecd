#pragma once

#include <string>
#include <vector>

#include "armnn/Types.hpp"
#include "armnn/backends/WorkloadInfo.hpp"

namespace armnn {
namespace experimental {

struct WorkingMemDescriptor {
  std::vector<ITensorHandle*> m_Inputs;
  std::vector<ITensorHandle*> m_Outputs;
};

struct ExecutionData {
  void* m_Data = nullptr;
};

}  // namespace experimental

using experimental::ExecutionData;
using experimental::WorkingMemDescriptor;

/// The work of one layer, on tensors that were given as it was made.
class IWorkload {
 public:
  virtual ~IWorkload() = default;

  /// Follows the Allocate of every tensor. Managed ones have no memory yet.
  virtual void PostAllocationConfigure() = 0;
  virtual void Execute() const = 0;
  virtual arm::pipe::ProfilingGuid GetGuid() const = 0;

  // Pinnace calls none of the rest.

  virtual const std::string& GetName() const;
  virtual void ExecuteAsync(ExecutionData& data);
  virtual bool SupportsTensorHandleReplacement() const { return false; }
  virtual void ReplaceInputTensorHandle(ITensorHandle* handle, unsigned int slot);
  virtual void ReplaceOutputTensorHandle(ITensorHandle* handle, unsigned int slot);
  virtual void RegisterDebugCallback(const DebugCallbackFunction& /*callback*/) {}
  virtual Optional<MemoryRequirements> GetMemoryRequirements() { return EmptyOptional(); }
};

}  // namespace armnn
