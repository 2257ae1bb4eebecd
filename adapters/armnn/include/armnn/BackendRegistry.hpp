#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "armnn/Optional.hpp"
#include "armnn/Types.hpp"

namespace armnn {

class IBackendInternal;
class ICustomAllocator;
using IBackendInternalUniquePtr = std::unique_ptr<IBackendInternal>;

/// Makers of backends, by id. A runtime has those that are registered as it is made. Any number of
/// threads may use it.
class BackendRegistry {
 public:
  using PointerType = IBackendInternalUniquePtr;
  using FactoryFunction = std::function<PointerType()>;

  struct StaticRegistryInitializer {
    StaticRegistryInitializer(BackendRegistry& registry, const BackendId& id,
                              FactoryFunction factory) {
      registry.Register(id, std::move(factory));
    }
  };

  BackendRegistry() = default;
  virtual ~BackendRegistry() = default;

  /// Throws if the id is taken.
  void Register(const BackendId& id, FactoryFunction factory);
  void Deregister(const BackendId& id);
  bool IsBackendRegistered(const BackendId& id) const;
  /// Throws if the id is not registered.
  FactoryFunction GetFactory(const BackendId& id) const;
  std::size_t Size() const;
  BackendIdSet GetBackendIds() const;
  std::string GetBackendIdsAsString() const;

  /// A runtime registers its custom allocators here, where backends look for them.
  void RegisterAllocator(const BackendId& id, std::shared_ptr<ICustomAllocator> allocator);
  void DeregisterAllocator(const BackendId& id);
  std::unordered_map<BackendId, std::shared_ptr<ICustomAllocator>> GetAllocators() const;

 protected:
  using FactoryStorage = std::unordered_map<BackendId, FactoryFunction>;

  /// Lets a test have a table of its own.
  static void Swap(BackendRegistry& registry, FactoryStorage& other);

 private:
  mutable std::mutex mutex_;
  FactoryStorage factories_;
  std::unordered_map<BackendId, std::shared_ptr<ICustomAllocator>> allocators_;
};

/// It starts with CpuRef, CpuAcc and GpuAcc.
BackendRegistry& BackendRegistryInstance();

}  // namespace armnn
