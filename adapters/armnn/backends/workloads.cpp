// What workloads and their factories do unless a backend says otherwise.
#include <algorithm>

#include "armnn/backends/MemCopyWorkload.hpp"
#include "armnn/backends/WorkloadFactory.hpp"
#include "backends/tensor_copies.hpp"
#include "basics/conversions.hpp"
#include "basics/errors.hpp"
#include "network/layer.hpp"

namespace armnn {

arm::pipe::ProfilingGuid detail::NewGuid() { return adapter::LayerSpec::new_guid(); }

void detail::CheckWorkloadTypes(const std::vector<TensorInfo>& infos,
                                std::initializer_list<DataType> allowed) {
  for (const TensorInfo& info : infos) {
    const DataType type = info.GetDataType();
    if (type != infos.front().GetDataType() || std::ranges::count(allowed, type) == 0) {
      adapter::fail("the workload is not for a tensor of ", adapter::describe(info));
    }
  }
}

DataType GetBiasDataType(DataType inputType) {
  if (inputType == DataType::BFloat16) return DataType::Float32;
  const bool is_float = inputType == DataType::Float32 || inputType == DataType::Float16;
  return is_float ? inputType : DataType::Signed32;
}

void QueueDescriptor::Validate(const WorkloadInfo& info) const {
  ValidateInputsOutputs("the workload", static_cast<unsigned>(info.m_InputTensorInfos.size()),
                        static_cast<unsigned>(info.m_OutputTensorInfos.size()));
}

void QueueDescriptor::ValidateInputsOutputs(const std::string& name, unsigned int inputCount,
                                            unsigned int outputCount) const {
  if (m_Inputs.size() != inputCount || m_Outputs.size() != outputCount) {
    adapter::fail(name, " needs ", inputCount, " inputs and ", outputCount, " outputs, and has ",
                  m_Inputs.size(), " and ", m_Outputs.size());
  }
  if (std::ranges::count(m_Inputs, nullptr) + std::ranges::count(m_Outputs, nullptr) > 0) {
    adapter::fail("a tensor handle of ", name, " is null");
  }
}

const std::string& IWorkload::GetName() const {
  static const std::string none;
  return none;
}

void IWorkload::ExecuteAsync(ExecutionData& /*data*/) {
  throw UnimplementedException("the workload has no ExecuteAsync");
}

void IWorkload::ReplaceInputTensorHandle(ITensorHandle* /*handle*/, unsigned int /*slot*/) {
  throw UnimplementedException("the workload cannot replace its tensor handles");
}

void IWorkload::ReplaceOutputTensorHandle(ITensorHandle* /*handle*/, unsigned int /*slot*/) {
  throw UnimplementedException("the workload cannot replace its tensor handles");
}

CopyMemGenericWorkload::CopyMemGenericWorkload(const MemCopyQueueDescriptor& descriptor,
                                               const WorkloadInfo& info)
    : BaseWorkload(descriptor, info) {
  for (const TensorInfo& input : info.m_InputTensorInfos) sizes_.push_back(input.GetNumBytes());
  if (!std::ranges::equal(sizes_, info.m_OutputTensorInfos, {}, {}, &TensorInfo::GetNumBytes)) {
    adapter::fail("the outputs of a copy differ in size from its inputs");
  }
}

void CopyMemGenericWorkload::Execute() const {
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    std::vector<std::byte> dense(sizes_[i]);
    adapter::read_mapped(*m_Data.m_Inputs[i], dense.data(), dense.size());
    adapter::write_mapped(*m_Data.m_Outputs[i], dense.data(), dense.size());
  }
}

std::unique_ptr<IWorkload> IWorkloadFactory::CreateWorkload(LayerType type,
                                                            const QueueDescriptor& descriptor,
                                                            const WorkloadInfo& info) const {
  switch (type) {
#define MAKE(Type)      \
  case LayerType::Type: \
    return Create##Type(dynamic_cast<const Type##QueueDescriptor&>(descriptor), info);
    ARMNN_LAYERS_WITH_OWN_MAKERS(MAKE)
#undef MAKE
    default: return nullptr;
  }
}

}  // namespace armnn
