#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "armnn/BackendRegistry.hpp"
#include "backends/counters.hpp"
#include "pinnace/backend.h"

namespace armnn::adapter {

/// A backend on Arm NN's classes, as a plugin. It holds what Arm NN keeps for a whole runtime.
class Bridge {
 public:
  /// If the backend fails to start, the plugin is unavailable and says why. A dynamic
  /// backend's `registration` ends last.
  Bridge(BackendId id, BackendRegistry::FactoryFunction factory,
         const IRuntime::CreationOptions& options, std::shared_ptr<void> registration = nullptr);
  Bridge(const Bridge&) = delete;
  ~Bridge();

  const BackendId& id() const { return id_; }
  bool is_registered() const { return registration_ != nullptr; }
  const pn_backend& plugin() const { return plugin_; }

  /// Throws if the backend is unavailable.
  IBackendInternalUniquePtr make_backend() const;

  BackendCounters& counters() { return *counters_; }

  /// Calls a function of the backend's context, if it has one.
  void tell_context(bool (IBackendContext::*function)(NetworkId), NetworkId id);

 private:
  void start(const IRuntime::CreationOptions& options);

  std::shared_ptr<void> registration_;
  BackendId id_;
  BackendRegistry::FactoryFunction factory_;
  std::optional<std::string> fault_;
  bool has_allocator_ = false;
  IBackendInternalUniquePtr backend_;
  IBackendContextUniquePtr context_;
  std::mutex context_mutex_;
  std::optional<BackendCounters> counters_;
  pn_backend plugin_;
};

}  // namespace armnn::adapter
