#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "armnn/Tensor.hpp"

namespace armnn {

/// The tensors of a layer, for the making of its workload.
struct WorkloadInfo {
  std::vector<TensorInfo> m_InputTensorInfos;
  std::vector<TensorInfo> m_OutputTensorInfos;
  Optional<TensorInfo> m_WeightsTensorInfo = EmptyOptional();
  Optional<TensorInfo> m_BiasTensorInfo = EmptyOptional();
  Optional<std::string> m_ConvolutionMethod = EmptyOptional();
  std::string m_Name{};  // NOLINT(readability-redundant-member-init)
};

struct MemoryInfo {
  unsigned int m_OutputSlotIndex;
  std::size_t m_Size = 0;
  std::size_t m_Alignment = 64;
};

struct MemoryRequirements {
  Optional<std::vector<MemoryInfo>> m_IntraLayerTensors;
};

}  // namespace armnn
