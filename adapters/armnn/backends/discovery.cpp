// Bridges the backends that are registered, and the dynamic ones that Pinnace loads as plugins.
#include "backends/discovery.hpp"

#include <dlfcn.h>

#include <map>
#include <utility>

#include "armnn/Logging.hpp"
#include "backends/bridge.hpp"
#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

/// A library with the entry points of a dynamic backend. It is never unloaded.
class DynamicLibrary {
 public:
  explicit DynamicLibrary(void* handle) : handle_(handle) {}

  /// The id is in Arm NN's registry for as long as any bridge of the library lasts.
  std::shared_ptr<Bridge> make_bridge(const IRuntime::CreationOptions& options) {
    const char* id = function<const char*()>("GetBackendId")();
    if (!id) fail("its GetBackendId gives null");
    BackendRegistry::FactoryFunction factory;
    std::shared_ptr<void> registration;
    try {
      factory = checked_factory();
      registration = register_as(id, factory);
    } catch (const Exception& fault) {
      factory = [fault]() -> IBackendInternalUniquePtr { throw fault; };
    }
    return std::make_shared<Bridge>(id, factory, options, registration);
  }

  /// For registries that no runtime makes, which cannot say when they end.
  const Bridge& lasting_bridge() {
    const std::lock_guard lock(mutex_);
    if (!lasting_bridge_) lasting_bridge_ = make_bridge({});
    return *lasting_bridge_;
  }

 private:
  template <class Function>
  Function* function(const char* name) const {
    void* address = ::dlsym(handle_, name);
    if (!address) fail("it lacks the symbol ", name);
    return reinterpret_cast<Function*>(address);
  }

  BackendRegistry::FactoryFunction checked_factory() const {
    constexpr BackendVersion kOurs = IBackendInternal::GetApiVersion();
    BackendVersion version;
    function<void(std::uint32_t*, std::uint32_t*)>("GetVersion")(&version.m_Major,
                                                                 &version.m_Minor);
    if (version.m_Major != kOurs.m_Major || version.m_Minor > kOurs.m_Minor) {
      fail("it is for version ", version, " of Arm NN's backend API, and this library has ", kOurs);
    }
    return [make = function<void*()>("BackendFactory")] {
      return IBackendInternalUniquePtr(static_cast<IBackendInternal*>(make()));
    };
  }

  std::shared_ptr<void> register_as(const BackendId& id,
                                    const BackendRegistry::FactoryFunction& factory) {
    const std::lock_guard lock(mutex_);
    if (registrations_ == 0) BackendRegistryInstance().Register(id, factory);
    ++registrations_;
    return {this, [id](DynamicLibrary* self) {
              const std::lock_guard ending(self->mutex_);
              if (--self->registrations_ == 0) BackendRegistryInstance().Deregister(id);
            }};
  }

  void* handle_;
  std::recursive_mutex mutex_;
  int registrations_ = 0;
  std::shared_ptr<Bridge> lasting_bridge_;
};

DynamicLibrary& library_holding(void (*function)()) {
  struct Table {
    std::mutex mutex;
    std::map<void*, DynamicLibrary> libraries;
  };
  static Table& table = *new Table;  // Never destroyed, for threads that outlive main().
  Dl_info place{};
  const bool is_found = ::dladdr(reinterpret_cast<void*>(function), &place) != 0;
  void* handle = is_found ? ::dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD) : nullptr;
  if (!handle) fail("it is no shared library");
  const std::lock_guard lock(table.mutex);
  return table.libraries.try_emplace(handle, handle).first->second;
}

/// The plugin ABI gives an entry point no argument, so a runtime leaves its own here.
struct RuntimeSearch {
  explicit RuntimeSearch(const IRuntime::CreationOptions& given)
      : options(given), outer(std::exchange(current, this)) {}
  RuntimeSearch(const RuntimeSearch&) = delete;
  ~RuntimeSearch() { current = outer; }

  static inline thread_local RuntimeSearch* current = nullptr;

  const IRuntime::CreationOptions& options;
  RuntimeSearch* outer;
  std::vector<std::shared_ptr<Bridge>> found;
};

bool is_built_in(const BackendId& id) { return id.IsCpuRef() || id.IsCpuAcc() || id.IsGpuAcc(); }

}  // namespace

pinnace::BackendRegistry discover_backends(const std::vector<std::filesystem::path>& folders,
                                           const IRuntime::CreationOptions& options) {
  RuntimeSearch search(options);
  pinnace::BackendRegistry registry = pinnace::BackendRegistry::discover(folders);

  // Each is added anew, so that the registry owns it. Only one that was found has a file.
  BackendIdSet dynamic;
  for (const std::shared_ptr<Bridge>& bridge : search.found) {
    const auto info = registry.find(bridge->id().Get());
    if (!info || info->file.empty()) continue;
    registry.remove(info->name);
    if (!bridge->is_registered() && BackendRegistryInstance().IsBackendRegistered(bridge->id())) {
      ARMNN_LOG(warning) << info->file << " is skipped: " << info->description;
      continue;
    }
    registry.add(bridge->plugin(), bridge);
    dynamic.insert(bridge->id());
  }
  for (const BackendId& id : BackendRegistryInstance().GetBackendIds()) {
    if (is_built_in(id) || dynamic.contains(id)) continue;
    try {
      const auto bridge =
          std::make_shared<Bridge>(id, BackendRegistryInstance().GetFactory(id), options);
      registry.add(bridge->plugin(), bridge);
    } catch (const std::exception& error) {
      ARMNN_LOG(warning) << "the backend '" << id << "' is skipped: " << error.what();
    }
  }
  return registry;
}

}  // namespace armnn::adapter

const pn_backend* armnn::detail::BridgeLibraryOf(void (*function)()) noexcept try {
  adapter::DynamicLibrary& library = adapter::library_holding(function);
  adapter::RuntimeSearch* search = adapter::RuntimeSearch::current;
  if (!search) return &library.lasting_bridge().plugin();
  return &search->found.emplace_back(library.make_bridge(search->options))->plugin();
} catch (const std::exception& error) {
  ARMNN_LOG(warning) << "a dynamic backend is skipped: " << error.what();
  return nullptr;
}
