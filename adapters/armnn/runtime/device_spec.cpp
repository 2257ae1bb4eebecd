#include "runtime/device_spec.hpp"

#include <cstdint>
#include <new>
#include <utility>

#include "armnn/BackendRegistry.hpp"
#include "runtime/registry.hpp"

namespace armnn::adapter {
namespace {

class CustomResource final : public std::pmr::memory_resource {
 public:
  explicit CustomResource(std::shared_ptr<ICustomAllocator> allocator)
      : allocator_(std::move(allocator)) {}

 private:
  // Arm NN calls an allocator from one thread, and asks it for no alignment that it must honour.
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    const std::scoped_lock lock(mutex_);
    std::size_t room = bytes + alignment;
    void* const block = allocator_->allocate(room, alignment);
    if (!block) throw std::bad_alloc();
    void* aligned = block;
    blocks_[std::align(alignment, bytes, aligned, room)] = block;
    return aligned;
  }

  void do_deallocate(void* aligned, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
    const std::scoped_lock lock(mutex_);
    allocator_->free(blocks_.extract(aligned).mapped());
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::shared_ptr<ICustomAllocator> allocator_;
  std::mutex mutex_;
  std::map<void*, void*> blocks_;
};

}  // namespace

DeviceSpec::DeviceSpec(const IRuntime::CreationOptions& options)
    : registry(throwing<InvalidArgumentException>([&] { return make_registry(options); })),
      tuned(std::dynamic_pointer_cast<TunedParameters>(options.m_GpuAccTunedParameters)) {
  // To go on without it would expose what was to be protected.
  if (options.m_ProtectedMode) fail("no backend of Pinnace's has a protected mode");

  const Notices notices;
  if (tuned) choices.tuning_level = tuned->tuning_level;
  for (const BackendOptions& group : options.m_BackendOptions)
    choices.take(group, registry, notices);
  if (options.m_EnableGpuProfiling)
    notices.add("EnableGpuProfiling has no effect: a profiler always times GpuAcc's kernels");
  for (const auto& [backend, strategy] : options.m_MemoryOptimizerStrategyMap) {
    notices.add("the IMemoryOptimizerStrategy for '", backend,
                "' has no effect: Pinnace lays out memory itself");
  }
  for (const auto& [backend, allocator] : options.m_CustomAllocatorMap) {
    if (!allocator) fail("the custom allocator for '", backend, "' is null");
    if (allocator->GetMemorySourceType() == MemorySource::Malloc) {
      allocators[backend_name(backend)] = std::make_shared<CustomResource>(allocator);
    } else if (!BackendRegistryInstance().GetAllocators().contains(backend)) {
      notices.add("the custom allocator for '", backend,
                  "' has no effect, since its source is not Malloc");
    }
  }
}

const DeviceSpec& DeviceSpec::of(const IDeviceSpec& device) {
  const auto* ours = dynamic_cast<const DeviceSpec*>(&device);
  if (!ours) fail("the device spec must be that of an IRuntime");
  return *ours;
}

const BackendIdSet& DeviceSpec::GetSupportedBackends() const {
  std::call_once(is_listed_, [&] {
    for (const pinnace::BackendInfo& backend : registry.list()) {
      if (backend.available) available_.insert(backend_id(backend.name));
    }
  });
  return available_;
}

}  // namespace armnn::adapter
