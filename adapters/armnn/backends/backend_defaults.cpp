// What a backend does unless it says otherwise, and the registry of its handle factories.
#include <algorithm>

#include "armnn/backends/IBackendInternal.hpp"
#include "armnn/backends/WorkloadFactory.hpp"
#include "basics/errors.hpp"

namespace armnn {

IBackendInternal::ILayerSupportSharedPtr IBackendInternal::GetLayerSupport(
    const ModelOptions& /*options*/) const {
  return GetLayerSupport();
}

OptimizationViews IBackendInternal::OptimizeSubgraphView(const SubgraphView& subgraph) const {
  OptimizationViews views;
  views.AddUntouchedSubgraph(SubgraphView(subgraph));
  return views;
}

OptimizationViews IBackendInternal::OptimizeSubgraphView(const SubgraphView& subgraph,
                                                         const ModelOptions& /*options*/) const {
  return OptimizeSubgraphView(subgraph);
}

ITensorHandleFactory::FactoryId IBackendInternal::GetBackwardCompatibleFavoriteHandleFactory()
    const {
  const auto preferences = GetHandleFactoryPreferences();
  return preferences.empty() ? ITensorHandleFactory::LegacyFactoryId : preferences.front();
}

void IBackendInternal::RegisterTensorHandleFactories(TensorHandleFactoryRegistry& registry,
                                                     MemorySourceFlags /*inputFlags*/,
                                                     MemorySourceFlags /*outputFlags*/) {
  RegisterTensorHandleFactories(registry);
}

IBackendInternal::IWorkloadFactoryPtr IBackendInternal::CreateWorkloadFactory(
    const IMemoryManagerSharedPtr& manager, const ModelOptions& /*options*/) const {
  return CreateWorkloadFactory(manager);
}

IBackendInternal::IWorkloadFactoryPtr IBackendInternal::CreateWorkloadFactory(
    TensorHandleFactoryRegistry& /*registry*/) const {
  return nullptr;
}

IBackendInternal::IWorkloadFactoryPtr IBackendInternal::CreateWorkloadFactory(
    TensorHandleFactoryRegistry& registry, const ModelOptions& /*options*/) const {
  return CreateWorkloadFactory(registry);
}

IBackendInternal::IWorkloadFactoryPtr IBackendInternal::CreateWorkloadFactory(
    TensorHandleFactoryRegistry& registry, const ModelOptions& options,
    MemorySourceFlags /*inputFlags*/, MemorySourceFlags /*outputFlags*/) const {
  return CreateWorkloadFactory(registry, options);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is Arm NN's.
bool IBackendInternal::UseCustomMemoryAllocator(std::shared_ptr<ICustomAllocator> /*allocator*/,
                                                Optional<std::string&> reason) {
  if (reason) reason.value() = "it takes no custom allocator";
  return false;
}

std::unique_ptr<ICustomAllocator> IBackendInternal::GetDefaultAllocator() const {
  adapter::fail<UnimplementedException>("the backend '", GetId(), "' has no default allocator");
}

ExecutionData IBackendInternal::CreateExecutionData(WorkingMemDescriptor& /*memory*/) const {
  adapter::fail<UnimplementedException>("the backend '", GetId(), "' has no execution data");
}

void IBackendInternal::UpdateExecutionData(ExecutionData& /*data*/,
                                           WorkingMemDescriptor& /*memory*/) const {
  adapter::fail<UnimplementedException>("the backend '", GetId(), "' has no execution data");
}

const ITensorHandleFactory::FactoryId ITensorHandleFactory::LegacyFactoryId =
    "armnn_legacy_factory";
const ITensorHandleFactory::FactoryId ITensorHandleFactory::DeferredFactoryId =
    "armnn_deferred_factory";

void TensorHandleFactoryRegistry::RegisterFactory(std::unique_ptr<ITensorHandleFactory> factory) {
  if (factory && !GetFactory(factory->GetId())) factories_.push_back(std::move(factory));
}

ITensorHandleFactory* TensorHandleFactoryRegistry::GetFactory(const FactoryId& id) const {
  const auto found = std::ranges::find(factories_, id, &ITensorHandleFactory::GetId);
  return found == factories_.end() ? nullptr : found->get();
}

ITensorHandleFactory* TensorHandleFactoryRegistry::GetFactory(const FactoryId& id,
                                                              MemorySource source) const {
  ITensorHandleFactory* factory = GetFactory(id);
  return factory && factory->GetImportFlags() == Combine(source) ? factory : nullptr;
}

void TensorHandleFactoryRegistry::RegisterMemoryManager(std::shared_ptr<IMemoryManager> manager) {
  if (manager && std::ranges::count(managers_, manager) == 0)
    managers_.push_back(std::move(manager));
}

void TensorHandleFactoryRegistry::AquireMemory() {
  for (const auto& manager : managers_) manager->Acquire();
}

void TensorHandleFactoryRegistry::ReleaseMemory() {
  for (const auto& manager : managers_) manager->Release();
}

}  // namespace armnn
