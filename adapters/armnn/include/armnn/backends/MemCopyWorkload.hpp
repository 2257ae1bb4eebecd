#pragma once

#include <vector>

#include "armnn/backends/Workload.hpp"

namespace armnn {

/// Copies each input to the output in the same position, by mapping both.
class CopyMemGenericWorkload : public BaseWorkload<MemCopyQueueDescriptor> {
 public:
  CopyMemGenericWorkload(const MemCopyQueueDescriptor& descriptor, const WorkloadInfo& info);

  void Execute() const override;

 private:
  std::vector<unsigned int> sizes_;
};

}  // namespace armnn
