#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "armnn/IRuntime.hpp"
#include "armnn/backends/IBackendContext.hpp"
#include "armnn/backends/IMemoryManager.hpp"
#include "armnn/backends/ITensorHandleFactory.hpp"
#include "armnn/backends/IWorkload.hpp"
#include "armnn/backends/OptimizationViews.hpp"
#include "armnn/backends/PluginEntry.hpp"
#include "armnn/backends/TensorHandleFactoryRegistry.hpp"
#include "armnn/backends/profiling/IBackendProfilingContext.hpp"

namespace armnn {

class ILayerSupport;
class IWorkloadFactory;

struct BackendVersion {
  constexpr BackendVersion() = default;
  constexpr BackendVersion(std::uint32_t majorNumber, std::uint32_t minorNumber)
      : m_Major(majorNumber), m_Minor(minorNumber) {}

  bool operator==(const BackendVersion& other) const { return *this <= other && other <= *this; }
  bool operator<=(const BackendVersion& other) const {
    return m_Major != other.m_Major ? m_Major < other.m_Major : m_Minor <= other.m_Minor;
  }
  bool operator>=(const BackendVersion& other) const { return other <= *this; }

  std::uint32_t m_Major = 0;
  std::uint32_t m_Minor = 0;
};

inline std::ostream& operator<<(std::ostream& stream, const BackendVersion& version) {
  return stream << '[' << version.m_Major << '.' << version.m_Minor << ']';
}

/// A backend. Many are made, and some are short-lived. docs/armnn-backends.md says what is called
/// when. Of overloads, the longest is called, and its default calls the next.
class IBackendInternal : public IBackend {
 public:
  using IWorkloadFactoryPtr = std::unique_ptr<IWorkloadFactory>;
  using IBackendContextPtr = std::unique_ptr<IBackendContext>;
  using IBackendProfilingContextPtr = std::shared_ptr<arm::pipe::IBackendProfilingContext>;
  using IBackendProfilingPtr = std::unique_ptr<arm::pipe::IBackendProfiling>;
  using IBackendSpecificModelContextPtr = std::shared_ptr<IBackendModelContext>;
  using ILayerSupportSharedPtr = std::shared_ptr<ILayerSupport>;
  using IMemoryManagerUniquePtr = std::unique_ptr<IMemoryManager>;
  using IMemoryManagerSharedPtr = std::shared_ptr<IMemoryManager>;

  static constexpr BackendVersion GetApiVersion() { return {1, 0}; }

  ~IBackendInternal() override = default;

  virtual BackendCapabilities GetCapabilities() const { return BackendCapabilities(GetId()); }

  virtual ILayerSupportSharedPtr GetLayerSupport() const = 0;
  virtual ILayerSupportSharedPtr GetLayerSupport(const ModelOptions& options) const;

  /// The default leaves it untouched.
  virtual OptimizationViews OptimizeSubgraphView(const SubgraphView& subgraph) const;
  virtual OptimizationViews OptimizeSubgraphView(const SubgraphView& subgraph,
                                                 const ModelOptions& options) const;

  /// With any preference, a registry is passed to CreateWorkloadFactory, and else a memory manager.
  virtual std::vector<ITensorHandleFactory::FactoryId> GetHandleFactoryPreferences() const {
    return {};
  }
  bool SupportsTensorAllocatorAPI() const { return !GetHandleFactoryPreferences().empty(); }
  ITensorHandleFactory::FactoryId GetBackwardCompatibleFavoriteHandleFactory() const;
  virtual void RegisterTensorHandleFactories(TensorHandleFactoryRegistry& /*registry*/) {}
  virtual void RegisterTensorHandleFactories(TensorHandleFactoryRegistry& registry,
                                             MemorySourceFlags inputFlags,
                                             MemorySourceFlags outputFlags);

  virtual IMemoryManagerUniquePtr CreateMemoryManager() const { return nullptr; }
  virtual IWorkloadFactoryPtr CreateWorkloadFactory(
      const IMemoryManagerSharedPtr& manager = nullptr) const = 0;
  virtual IWorkloadFactoryPtr CreateWorkloadFactory(const IMemoryManagerSharedPtr& manager,
                                                    const ModelOptions& options) const;
  virtual IWorkloadFactoryPtr CreateWorkloadFactory(TensorHandleFactoryRegistry& registry) const;
  virtual IWorkloadFactoryPtr CreateWorkloadFactory(TensorHandleFactoryRegistry& registry,
                                                    const ModelOptions& options) const;
  virtual IWorkloadFactoryPtr CreateWorkloadFactory(TensorHandleFactoryRegistry& registry,
                                                    const ModelOptions& options,
                                                    MemorySourceFlags inputFlags,
                                                    MemorySourceFlags outputFlags) const;

  /// It throws BackendUnavailableException if there is no device.
  virtual IBackendContextPtr CreateBackendContext(
      const IRuntime::CreationOptions& /*options*/) const {
    return nullptr;
  }
  virtual IBackendProfilingContextPtr CreateBackendProfilingContext(
      const IRuntime::CreationOptions& /*options*/, IBackendProfilingPtr& /*profiling*/) {
    return nullptr;
  }

  /// The default refuses.
  virtual bool UseCustomMemoryAllocator(std::shared_ptr<ICustomAllocator> allocator,
                                        Optional<std::string&> reason);

  // Pinnace calls none of the rest.

  virtual IBackendSpecificModelContextPtr CreateBackendSpecificModelContext(
      const ModelOptions& /*options*/) const {
    return nullptr;
  }
  virtual std::unique_ptr<ICustomAllocator> GetDefaultAllocator() const;
  virtual unsigned int GetNumberOfCacheFiles() const { return 0; }
  virtual ExecutionData CreateExecutionData(WorkingMemDescriptor& memory) const;
  virtual void UpdateExecutionData(ExecutionData& data, WorkingMemDescriptor& memory) const;
};

using IBackendInternalUniquePtr = std::unique_ptr<IBackendInternal>;

}  // namespace armnn
