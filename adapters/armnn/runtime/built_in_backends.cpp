// Puts CpuRef, CpuAcc and GpuAcc in Arm NN's registry, where applications look for them.
#include "armnn/BackendRegistry.hpp"
#include "armnn/backends/IBackendInternal.hpp"
#include "armnn/backends/WorkloadFactory.hpp"
#include "basics/errors.hpp"
#include "runtime/placed_support.hpp"
#include "runtime/registry.hpp"

namespace armnn::adapter {
namespace {

class BuiltInBackend final : public IBackendInternal {
 public:
  explicit BuiltInBackend(Compute compute) : id_(compute) {}

  const BackendId& GetId() const override { return id_; }

  BackendCapabilities GetCapabilities() const override {
    return {id_,
            {{"NonConstWeights", true},
             {"AsyncExecution", true},
             {"ProtectedContentAllocation", false},
             {"ConstantTensorsAsInputs", true},
             {"PreImportIOTensors", true},
             {"ExternallyManagedMemory", false},
             {"MultiAxisPacking", false},
             {"SingleAxisPacking", true},
             {"HasFp16", true}}};
  }

  ILayerSupportSharedPtr GetLayerSupport() const override {
    return placed_support(backend_name(id_));
  }

  IWorkloadFactoryPtr CreateWorkloadFactory(
      const IMemoryManagerSharedPtr& /*manager*/) const override {
    fail<UnimplementedException>("'", id_,
                                 "' has no workloads here: it runs only through an IRuntime");
  }

 private:
  BackendId id_;
};

template <Compute Id>
IBackendInternalUniquePtr make_built_in() {
  return std::make_unique<BuiltInBackend>(Id);
}

const BackendRegistry::StaticRegistryInitializer kRegistered[] = {
    {BackendRegistryInstance(), Compute::CpuRef, make_built_in<Compute::CpuRef>},
    {BackendRegistryInstance(), Compute::CpuAcc, make_built_in<Compute::CpuAcc>},
    {BackendRegistryInstance(), Compute::GpuAcc, make_built_in<Compute::GpuAcc>}};

}  // namespace
}  // namespace armnn::adapter
