#pragma once

#include <algorithm>
#include <initializer_list>
#include <mutex>
#include <string>
#include <vector>

#include "armnn/Logging.hpp"
#include "armnn/backends/IWorkload.hpp"
#include "armnn/backends/ScopedProfilingEvent.hpp"
#include "armnn/backends/WorkloadData.hpp"
#include "armnn/utility/PolymorphicDowncast.hpp"

namespace armnn {
namespace detail {

arm::pipe::ProfilingGuid NewGuid();

/// Throws unless all of `infos` have one type, which is among `allowed`.
void CheckWorkloadTypes(const std::vector<TensorInfo>& infos,
                        std::initializer_list<DataType> allowed);

}  // namespace detail

/// Stands for a workload that a backend lacks.
class NullWorkload : public IWorkload {
 public:
  NullWorkload() = delete;
};

template <typename Descriptor>
class BaseWorkload : public IWorkload {
 public:
  BaseWorkload(const Descriptor& descriptor, const WorkloadInfo& info)
      : m_Data(descriptor), m_Guid(detail::NewGuid()), m_Name(info.m_Name) {
    m_Data.Validate(info);
  }

  const Descriptor& GetData() const { return m_Data; }
  const std::string& GetName() const override { return m_Name; }
  arm::pipe::ProfilingGuid GetGuid() const final { return m_Guid; }
  void PostAllocationConfigure() override {}

 protected:
  Descriptor m_Data;
  const arm::pipe::ProfilingGuid m_Guid;
  const std::string m_Name;
};

/// Its tensors all have the same one of `Types`.
template <typename Descriptor, DataType... Types>
class TypedWorkload : public BaseWorkload<Descriptor> {
 public:
  TypedWorkload(const Descriptor& descriptor, const WorkloadInfo& info)
      : BaseWorkload<Descriptor>(descriptor, info) {
    std::vector<TensorInfo> all = info.m_InputTensorInfos;
    all.insert(all.end(), info.m_OutputTensorInfos.begin(), info.m_OutputTensorInfos.end());
    detail::CheckWorkloadTypes(all, {Types...});
  }
};

template <typename Descriptor, DataType InputType, DataType OutputType>
class MultiTypedWorkload : public BaseWorkload<Descriptor> {
 public:
  MultiTypedWorkload(const Descriptor& descriptor, const WorkloadInfo& info)
      : BaseWorkload<Descriptor>(descriptor, info) {
    detail::CheckWorkloadTypes(info.m_InputTensorInfos, {InputType});
    detail::CheckWorkloadTypes(info.m_OutputTensorInfos, {OutputType});
  }
};

/// Its first input and its outputs have `Type`.
template <typename Descriptor, DataType Type>
class FirstInputTypedWorkload : public BaseWorkload<Descriptor> {
 public:
  FirstInputTypedWorkload(const Descriptor& descriptor, const WorkloadInfo& info)
      : BaseWorkload<Descriptor>(descriptor, info) {
    if (!info.m_InputTensorInfos.empty())
      detail::CheckWorkloadTypes({info.m_InputTensorInfos.front()}, {Type});
    detail::CheckWorkloadTypes(info.m_OutputTensorInfos, {Type});
  }
};

template <typename Descriptor>
using FloatWorkload = TypedWorkload<Descriptor, DataType::Float16, DataType::Float32>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARMNN_OF_TYPE(Name, Type) \
  template <typename Descriptor>  \
  using Name = TypedWorkload<Descriptor, DataType::Type>
#define ARMNN_OF_TYPES(Name, From, To) \
  template <typename Descriptor>       \
  using Name = MultiTypedWorkload<Descriptor, DataType::From, DataType::To>
ARMNN_OF_TYPE(Float32Workload, Float32);
ARMNN_OF_TYPE(Uint8Workload, QAsymmU8);
ARMNN_OF_TYPE(Int32Workload, Signed32);
ARMNN_OF_TYPE(BooleanWorkload, Boolean);
ARMNN_OF_TYPES(BaseFloat32ComparisonWorkload, Float32, Boolean);
ARMNN_OF_TYPES(BaseUint8ComparisonWorkload, QAsymmU8, Boolean);
ARMNN_OF_TYPES(BFloat16ToFloat32Workload, BFloat16, Float32);
ARMNN_OF_TYPES(Float32ToBFloat16Workload, Float32, BFloat16);
ARMNN_OF_TYPES(Float16ToFloat32Workload, Float16, Float32);
ARMNN_OF_TYPES(Float32ToFloat16Workload, Float32, Float16);
ARMNN_OF_TYPES(Uint8ToFloat32Workload, QAsymmU8, Float32);
#undef ARMNN_OF_TYPE
#undef ARMNN_OF_TYPES
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace armnn
