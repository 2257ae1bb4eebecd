#include "backends/plugin/backend.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "backends/plugin/memory.hpp"
#include "backends/plugin/partition.hpp"
#include "backends/plugin/profiling.hpp"
#include "base/errors.hpp"
#include "tracing/fork_safe.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace::plugin_host {
namespace {

class PluginBackend final : public Backend {
 public:
  PluginBackend(const Plugin& plugin, const BackendOptions& options)
      : instance_(plugin, options), memory_(memory_of(instance_)), listener_([this](bool is_on) {
          instance_.tell(instance_.functions().notify,
                         is_on ? PN_EVENT_PROFILING_BEGINS : PN_EVENT_PROFILING_ENDS);
        }) {}

  std::string_view name() const override { return instance_.functions().name; }

  std::string description() const override {
    const char* text = instance_.facts().description;
    return text == nullptr ? "a plugin" : text;
  }

  const DeviceMemory* memory() const override { return memory_.get(); }

  bool takes_single_nodes() const override {
    return (instance_.functions().flags & PN_BACKEND_SINGLE_NODES) != 0;
  }

  std::optional<std::string> refusal(const Graph& graph, const Node& node) const override {
    return find_refusal(instance_, graph, node);
  }

  std::unique_ptr<const CompiledPartition> compile(Graph partition) const override {
    return compile_partition(instance_, memory_.get(), std::move(partition));
  }

  void notify(ProgramEvent event) const override {
    instance_.tell(instance_.functions().notify, event_in_c(event));
  }

 private:
  static pn_event event_in_c(ProgramEvent event) {
    switch (event) {
      case ProgramEvent::loaded: return PN_EVENT_LOADED;
      case ProgramEvent::run_begins: return PN_EVENT_RUN_BEGINS;
      case ProgramEvent::run_ended: return PN_EVENT_RUN_ENDED;
      case ProgramEvent::unloading: return PN_EVENT_UNLOADING;
    }
    return 0;
  }

  Instance instance_;
  std::unique_ptr<const DeviceMemory> memory_;
  tracing::Listener listener_;
};

bool is_backend_name(std::string_view name) {
  constexpr std::string_view kAllowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  return !name.empty() && name.size() <= 64 && name.find_first_not_of(kAllowed) == name.npos;
}

/// The versions come first, since the other fields may lie elsewhere in another one.
void check_plugin(const pn_backend& backend) {
  constexpr ErrorCode kCode = ErrorCode::invalid_argument;
  if (backend.abi_major != PN_BACKEND_ABI_MAJOR || backend.abi_minor > PN_BACKEND_ABI_MINOR) {
    fail(kCode, "it is for version {}.{} of the plugin ABI, and this library has {}.{}",
         backend.abi_major, backend.abi_minor, PN_BACKEND_ABI_MAJOR, PN_BACKEND_ABI_MINOR);
  }
  if (backend.name == nullptr) fail(kCode, "it has no name");
  if (!is_backend_name(backend.name)) {
    fail(kCode, "its name '{}' is not 1 to 64 letters, digits, '_' and '-'", backend.name);
  }
  if (!backend.supports) fail(kCode, "it lacks the function 'supports'");
  if (!backend.run) fail(kCode, "it lacks the function 'run'");
  if (!backend.save != !backend.load) fail(kCode, "it has only one of 'save' and 'load'");
  if (backend.save && (!backend.version || *backend.version == '\0')) {
    fail(kCode, "it saves blobs, but has no version by which to tell old ones");
  }
  constexpr std::uint64_t kFlags =
      PN_BACKEND_FIXED_SHAPES | PN_BACKEND_CONCURRENT | PN_BACKEND_SINGLE_NODES;
  if ((backend.flags & ~kFlags) != 0) {
    fail(kCode, "its flags, {:#x}, have a bit that its version does not define", backend.flags);
  }
}

struct PluginMutexes : std::map<decltype(pn_backend::run), std::weak_ptr<std::recursive_mutex>> {
  /// A trace's thread may have been reading a counter, which the application cannot wait for.
  void after_fork() const {
    for (const auto& [run, weak] : *this) {
      if (const auto mutex = weak.lock()) std::construct_at(mutex.get());
    }
  }
};

/// The same for every registry that has this code, since all share its global variables.
std::shared_ptr<std::recursive_mutex> mutex_for(const pn_backend& backend) {
  const tracing::ForkSafe<PluginMutexes> table;
  std::erase_if(*table, [](const auto& entry) { return entry.second.expired(); });
  auto mutex = (*table)[backend.run].lock();
  if (!mutex) (*table)[backend.run] = mutex = std::make_shared<std::recursive_mutex>();
  return mutex;
}

std::vector<std::string> words_in(const char* const* list) {
  std::vector<std::string> words;
  for (; list != nullptr && *list != nullptr; ++list) words.emplace_back(*list);
  return words;
}

}  // namespace

KnownBackend adopt(const pn_backend& backend, std::shared_ptr<const void> owner) {
  check_plugin(backend);
  const bool is_concurrent = (backend.flags & PN_BACKEND_CONCURRENT) != 0;
  BackendInfo info{.name = backend.name,
                   .version = backend.version == nullptr ? "" : backend.version,
                   .option_names = words_in(backend.option_names),
                   .capabilities = words_in(backend.capabilities)};
  if ((backend.flags & PN_BACKEND_FIXED_SHAPES) != 0) {
    info.capabilities.emplace_back("fixed_shapes");
  }
  if (backend.save != nullptr) info.capabilities.emplace_back("saves_blobs");
  if (is_concurrent) info.capabilities.emplace_back("concurrent");
  Plugin plugin{backend, std::move(owner), is_concurrent ? nullptr : mutex_for(backend)};
  plugin.counters = counters_of(plugin);
  const auto make = [plugin](const BackendOptions& options) {
    return std::make_shared<const PluginBackend>(plugin, options);
  };
  return {std::move(info), make, plugin.counters};
}

}  // namespace pinnace::plugin_host
