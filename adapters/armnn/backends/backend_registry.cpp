#include <set>

#include "armnn/BackendRegistry.hpp"
#include "basics/errors.hpp"

namespace armnn {

void BackendRegistry::Register(const BackendId& id, FactoryFunction factory) {
  if (!factory) adapter::fail("the factory of the backend '", id, "' is empty");
  const std::lock_guard lock(mutex_);
  if (!factories_.emplace(id, std::move(factory)).second) {
    adapter::fail("the backend '", id, "' is already registered");
  }
}

void BackendRegistry::Deregister(const BackendId& id) {
  const std::lock_guard lock(mutex_);
  factories_.erase(id);
  allocators_.erase(id);
}

bool BackendRegistry::IsBackendRegistered(const BackendId& id) const {
  const std::lock_guard lock(mutex_);
  return factories_.contains(id);
}

BackendRegistry::FactoryFunction BackendRegistry::GetFactory(const BackendId& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = factories_.find(id);
  if (found == factories_.end()) adapter::fail("the backend '", id, "' is not registered");
  return found->second;
}

std::size_t BackendRegistry::Size() const { return GetBackendIds().size(); }

BackendIdSet BackendRegistry::GetBackendIds() const {
  const std::lock_guard lock(mutex_);
  BackendIdSet ids;
  for (const auto& [id, factory] : factories_) ids.insert(id);
  return ids;
}

std::string BackendRegistry::GetBackendIdsAsString() const {
  const BackendIdSet ids = GetBackendIds();
  std::string list;
  for (const BackendId& id : std::set<BackendId>(ids.begin(), ids.end())) {
    list.append(list.empty() ? "" : ", ").append(id.Get());
  }
  return list;
}

void BackendRegistry::RegisterAllocator(const BackendId& id,
                                        std::shared_ptr<ICustomAllocator> allocator) {
  const std::lock_guard lock(mutex_);
  allocators_[id] = std::move(allocator);
}

void BackendRegistry::DeregisterAllocator(const BackendId& id) {
  const std::lock_guard lock(mutex_);
  allocators_.erase(id);
}

std::unordered_map<BackendId, std::shared_ptr<ICustomAllocator>> BackendRegistry::GetAllocators()
    const {
  const std::lock_guard lock(mutex_);
  return allocators_;
}

void BackendRegistry::Swap(BackendRegistry& registry, FactoryStorage& other) {
  const std::lock_guard lock(registry.mutex_);
  registry.factories_.swap(other);
}

BackendRegistry& BackendRegistryInstance() {
  // Never destroyed, since a static runtime deregisters its backends as it ends.
  static BackendRegistry& registry = *new BackendRegistry;
  return registry;
}

}  // namespace armnn
