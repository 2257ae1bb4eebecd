// A dynamic backend that adds floats, in tensors and a memory pool of its own. It is C++14, with a
// function for each layer as in Arm NN 20.08.
#include <armnn/backends/IBackendInternal.hpp>
#include <backendsCommon/LayerSupportBase.hpp>
#include <backendsCommon/WorkloadFactory.hpp>
#include <cstdint>
#include <memory>
#include <string>

#include "pool.hpp"

namespace adder {
namespace {

const armnn::BackendId& backend_id() {
  static const armnn::BackendId id = "Adder";
  return id;
}

/// A tensor while it is mapped.
class Mapping {
 public:
  explicit Mapping(armnn::ITensorHandle& tensor)
      : tensor_(tensor),
        shape_(tensor.GetShape()),
        strides_(tensor.GetStrides()),
        first_(static_cast<float*>(tensor.Map())) {}
  Mapping(const Mapping&) = delete;
  ~Mapping() { tensor_.Unmap(); }

  /// The element that is broadcast to `index` of `whole`.
  float& at(unsigned index, const armnn::TensorShape& whole) const {
    std::size_t bytes = 0;
    for (unsigned axis = whole.GetNumDimensions(); axis-- > 0; index /= whole[axis]) {
      bytes += std::size_t{index % whole[axis] % shape_[axis]} * strides_[axis];
    }
    return first_[bytes / sizeof(float)];
  }

 private:
  armnn::ITensorHandle& tensor_;
  armnn::TensorShape shape_;
  armnn::TensorShape strides_;
  float* first_;
};

class Addition final : public armnn::Float32Workload<armnn::AdditionQueueDescriptor> {
 public:
  using TypedWorkload::TypedWorkload;

  void Execute() const override {
    const Mapping a(*m_Data.m_Inputs[0]), b(*m_Data.m_Inputs[1]), sum(*m_Data.m_Outputs[0]);
    const armnn::TensorShape shape = m_Data.m_Outputs[0]->GetShape();
    for (unsigned i = 0, count = shape.GetNumElements(); i < count; ++i) {
      sum.at(i, shape) = a.at(i, shape) + b.at(i, shape);
    }
  }
};

class Support final : public armnn::LayerSupportBase {
 public:
  bool IsAdditionSupported(const armnn::TensorInfo& a, const armnn::TensorInfo& /*b*/,
                           const armnn::TensorInfo& /*sum*/,
                           armnn::Optional<std::string&> reason) const override {
    if (a.GetDataType() == armnn::DataType::Float32) return true;
    if (reason) reason.value() = "it adds only Float32";
    return false;
  }
};

class WorkloadFactory final : public armnn::IWorkloadFactory {
 public:
  using Handle = TensorFactory::Handle;

  explicit WorkloadFactory(std::shared_ptr<Pool> pool) : tensors_(std::move(pool)) {}

  const armnn::BackendId& GetBackendId() const override { return backend_id(); }

  std::unique_ptr<armnn::IWorkload> CreateAddition(const armnn::AdditionQueueDescriptor& descriptor,
                                                   const armnn::WorkloadInfo& info) const override {
    return std::make_unique<Addition>(descriptor, info);
  }

  Handle CreateTensorHandle(const armnn::TensorInfo& info, bool /*managed*/) const override {
    return tensors_.CreateTensorHandle(info);
  }
  Handle CreateTensorHandle(const armnn::TensorInfo& info, armnn::DataLayout /*layout*/,
                            bool /*managed*/) const override {
    return tensors_.CreateTensorHandle(info);
  }
  bool SupportsSubTensors() const override { return false; }
  Handle CreateSubTensorHandle(armnn::ITensorHandle& /*parent*/,
                               const armnn::TensorShape& /*shape*/,
                               const unsigned* /*origin*/) const override {
    return nullptr;
  }

 private:
  TensorFactory tensors_;
};

class Backend final : public armnn::IBackendInternal {
 public:
  const armnn::BackendId& GetId() const override { return backend_id(); }
  ILayerSupportSharedPtr GetLayerSupport() const override { return std::make_shared<Support>(); }

  std::vector<TensorFactory::FactoryId> GetHandleFactoryPreferences() const override {
    return {TensorFactory::id()};
  }

  IWorkloadFactoryPtr CreateWorkloadFactory(
      armnn::TensorHandleFactoryRegistry& registry) const override {
    const auto pool = std::make_shared<Pool>();
    registry.RegisterMemoryManager(pool);
    registry.RegisterFactory(std::make_unique<TensorFactory>(pool));
    return CreateWorkloadFactory(pool);
  }

  IMemoryManagerUniquePtr CreateMemoryManager() const override { return std::make_unique<Pool>(); }

  IWorkloadFactoryPtr CreateWorkloadFactory(const IMemoryManagerSharedPtr& pool) const override {
    return std::make_unique<WorkloadFactory>(armnn::PolymorphicPointerDowncast<Pool>(pool));
  }
};

}  // namespace
}  // namespace adder

extern "C" {

const char* GetBackendId() { return adder::backend_id().Get().c_str(); }

void GetVersion(std::uint32_t* major, std::uint32_t* minor) {
  *major = armnn::IBackendInternal::GetApiVersion().m_Major;
  *minor = armnn::IBackendInternal::GetApiVersion().m_Minor;
}

void* BackendFactory() { return static_cast<armnn::IBackendInternal*>(new adder::Backend); }
}
