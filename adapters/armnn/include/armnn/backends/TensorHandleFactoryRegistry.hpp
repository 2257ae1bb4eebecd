#pragma once

#include <map>
#include <memory>
#include <vector>

#include "armnn/backends/IMemoryManager.hpp"
#include "armnn/backends/ITensorHandleFactory.hpp"

namespace armnn {

/// Owns the handle factories and memory managers that a backend makes for some workloads.
class TensorHandleFactoryRegistry {
 public:
  using FactoryId = ITensorHandleFactory::FactoryId;

  /// Of several with one id, the first is kept.
  void RegisterFactory(std::unique_ptr<ITensorHandleFactory> factory);

  /// These give null if there is none. The second wants one that imports just `source`.
  ITensorHandleFactory* GetFactory(const FactoryId& id) const;
  ITensorHandleFactory* GetFactory(const FactoryId& id, MemorySource source) const;

  void RegisterCopyAndImportFactoryPair(const FactoryId& copying, const FactoryId& importing) {
    importing_[copying] = importing;
  }
  FactoryId GetMatchingImportFactoryId(const FactoryId& copying) { return importing_[copying]; }

  void RegisterMemoryManager(std::shared_ptr<IMemoryManager> manager);
  std::vector<std::shared_ptr<IMemoryManager>>& GetMemoryManagers() { return managers_; }
  void AquireMemory();  // Arm NN spells it so.
  void ReleaseMemory();

 private:
  std::vector<std::shared_ptr<IMemoryManager>> managers_;
  std::vector<std::unique_ptr<ITensorHandleFactory>> factories_;
  std::map<FactoryId, FactoryId> importing_;
};

}  // namespace armnn
