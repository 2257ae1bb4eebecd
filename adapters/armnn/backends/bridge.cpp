#include "backends/bridge.hpp"

#include <array>
#include <utility>

#include "backends/instance.hpp"
#include "backends/model_options.hpp"
#include "basics/errors.hpp"
#include "pinnace/backend.hpp"

namespace armnn::adapter {

Bridge::Bridge(BackendId id, BackendRegistry::FactoryFunction factory,
               const IRuntime::CreationOptions& options, std::shared_ptr<void> registration)
    : registration_(std::move(registration)),
      id_(std::move(id)),
      factory_(std::move(factory)),
      plugin_(instance_functions(id_.Get().c_str())) {
  static constexpr std::array<const char*, 2> kOptionNames{kModelOptions, nullptr};
  static constexpr std::array<const char*, 2> kCapabilities{kBridgedCapability, nullptr};
  plugin_.flags = PN_BACKEND_FIXED_SHAPES | PN_BACKEND_CONCURRENT;
  plugin_.option_names = kOptionNames.data();
  plugin_.capabilities = kCapabilities.data();
  plugin_.context = this;
  try {
    start(options);
  } catch (const std::exception& error) {
    fault_ = error.what();
    return;
  }
  plugin_.counters = counters_->list();
  plugin_.read_counter = [](void* self, std::size_t index, double* values) {
    static_cast<Bridge*>(self)->counters().read(index, values);
  };
  plugin_.select_counters = [](void* self, const std::uint8_t* selected, std::uint64_t period,
                               const pn_message* why) {
    return pinnace::plugin::guarded(
        why, [&] { static_cast<Bridge*>(self)->counters().select(selected, period); });
  };
}

Bridge::~Bridge() {
  if (has_allocator_) BackendRegistryInstance().DeregisterAllocator(id_);
}

void Bridge::start(const IRuntime::CreationOptions& options) {
  backend_ = make_backend();
  if (const auto custom = options.m_CustomAllocatorMap.find(id_);
      custom != options.m_CustomAllocatorMap.end()) {
    std::string reason;
    if (!custom->second || !backend_->UseCustomMemoryAllocator(custom->second, reason)) {
      fail("it refuses its custom allocator: ", custom->second ? reason : "that is null");
    }
    BackendRegistryInstance().RegisterAllocator(id_, custom->second);
    has_allocator_ = true;
  }
  context_ = backend_->CreateBackendContext(options);
  counters_.emplace(*backend_, options);
}

IBackendInternalUniquePtr Bridge::make_backend() const {
  if (fault_) throw BackendUnavailableException(*fault_);
  IBackendInternalUniquePtr backend = factory_();
  if (!backend) throw BackendUnavailableException("its factory gives null");
  return backend;
}

void Bridge::tell_context(bool (IBackendContext::*function)(NetworkId), NetworkId id) {
  if (!context_) return;
  const std::lock_guard lock(context_mutex_);
  (*context_.*function)(id);
}

}  // namespace armnn::adapter
