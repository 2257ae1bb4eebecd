#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>

#include "armnn/IRuntime.hpp"
#include "runtime/choices.hpp"
#include "runtime/gpu_cache.hpp"

namespace armnn::adapter {

/// What every IDeviceSpec is: all that Optimize needs of a runtime and its options.
class DeviceSpec final : public IDeviceSpec {
 public:
  explicit DeviceSpec(const IRuntime::CreationOptions& options);

  static const DeviceSpec& of(const IDeviceSpec& device);

  const BackendIdSet& GetSupportedBackends() const override;

  pinnace::BackendRegistry registry;
  Choices choices;
  std::shared_ptr<TunedParameters> tuned;

  /// By Pinnace's name for the backend.
  std::map<std::string, std::shared_ptr<std::pmr::memory_resource>> allocators;

 private:
  // Listing them starts each one's driver, which most programs need not wait for.
  mutable std::once_flag is_listed_;
  mutable BackendIdSet available_;
};

}  // namespace armnn::adapter
