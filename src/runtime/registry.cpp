#include "runtime/registry.hpp"

#include <algorithm>
#include <utility>

#include "backends/cpu/backend.hpp"
#include "backends/opencl/backend.hpp"
#include "backends/plugin/backend.hpp"
#include "backends/plugin/discovery.hpp"
#include "backends/reference/backend.hpp"
#include "base/errors.hpp"
#include "memory/device_memory.hpp"
#include "pinnace/version.hpp"
#include "runtime/stage.hpp"
#include "tracing/built_in_counters.hpp"

namespace pinnace {
namespace {

std::string_view name_of_known(const KnownBackend& backend) { return backend.info.name; }

BackendInfo built_in(std::string_view name, std::vector<std::string> option_names = {}) {
  return {.name = std::string(name),
          .version = std::string(version()),
          .option_names = std::move(option_names),
          .capabilities = {"concurrent"}};
}

void add_abilities(const DeviceMemory& memory, std::vector<std::string>& words) {
  const DeviceMemory::Abilities abilities = memory.abilities();
  words.emplace_back("own_memory");
  if (abilities.view_alignment != 0) words.emplace_back("views");
  if (abilities.maps) words.emplace_back("maps");
  if (abilities.imports_host) words.emplace_back("imports_host");
  if (abilities.imports_descriptors) words.emplace_back("imports_descriptors");
}

BackendInfo probe(const KnownBackend& known) {
  BackendInfo info = known.info;
  try {
    const std::shared_ptr<const Backend> backend = known.make({});
    info.available = true;
    info.description = backend->description();
    if (backend->memory() != nullptr) add_abilities(*backend->memory(), info.capabilities);
  } catch (const Error& error) {
    info.description = error.what();
  }
  return info;
}

}  // namespace

BackendRegistry::Impl::Impl() {
  add({built_in("cpu", {cpu::kReuseMemoryOption, cpu::kWeightCacheOption, cpu::kWinogradOption}),
       [](const BackendOptions& told) { return cpu::make_backend(told); }});
  add(opencl::known_backend());
  add({built_in(kReferenceName),
       [](const BackendOptions& /*told*/) { return reference::make_backend(); }});
}

BackendRegistry::Impl::~Impl() {
  tracing::count(tracing::Happening::backend_unregistered, known_.size());
}

void BackendRegistry::Impl::add(KnownBackend backend) {
  const std::string& name = backend.info.name;
  const std::lock_guard lock(mutex_);
  const auto other = std::ranges::find(known_, name, name_of_known);
  if (other != known_.end() && !other->info.file.empty()) {
    fail(ErrorCode::invalid_argument, "the name '{}' is taken by {}", name,
         other->info.file.native());
  }
  if (other != known_.end() || name == kRuntimeName) {
    fail(ErrorCode::invalid_argument, "the name '{}' is taken", name);
  }
  // Each registry that finds a plugin has its counters, and only the application's must be unique.
  if (backend.counters) tracing::register_counters(backend.counters, tracing::IfTaken::hide);
  known_.push_back(std::move(backend));
  tracing::count(tracing::Happening::backend_registered);
}

bool BackendRegistry::Impl::remove(std::string_view name) {
  if (name == kReferenceName) {
    fail(ErrorCode::invalid_argument,
         "'reference' cannot be removed, as all others fall back on it");
  }
  KnownBackend removed;  // Its library may be unloaded only once the lock is free.
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(known_, name, name_of_known);
  if (found == known_.end()) return false;
  removed = std::move(*found);
  known_.erase(found);
  tracing::count(tracing::Happening::backend_unregistered);
  return true;
}

KnownBackend BackendRegistry::Impl::at(std::string_view name) const {
  std::vector<std::string> names;
  for (KnownBackend& backend : all()) {
    if (backend.info.name == name) return std::move(backend);
    names.push_back(backend.info.name);
  }
  std::string hint;
  for (const auto& [file, reason] : skipped) {
    if (file.native().find("_backend.so") == std::string::npos) continue;
    hint += fmt::format("; {} was skipped: {}", file.native(), reason);
  }
  fail(ErrorCode::invalid_argument, "unknown backend '{}'; the known ones are {}{}", name,
       join(names), hint);
}

std::vector<KnownBackend> BackendRegistry::Impl::all() const {
  const std::lock_guard lock(mutex_);
  return known_;
}

BackendRegistry::BackendRegistry()
    : impl_(at_api_boundary([] { return std::make_shared<Impl>(); })) {}

BackendRegistry BackendRegistry::discover(const std::vector<std::filesystem::path>& folders) {
  const BackendRegistry registry;
  Impl& self = *registry.impl_;
  const auto add = [&](KnownBackend backend) { self.add(std::move(backend)); };
  self.skipped = at_api_boundary([&] { return plugin_host::discover(folders, add); });
  return registry;
}

BackendRegistry BackendRegistry::global() {
  // It is never destroyed, so that no plugin is unloaded under a thread that outlives main().
  static const BackendRegistry* const registry =
      at_api_boundary([] { return new BackendRegistry(discover()); });
  return *registry;
}

void BackendRegistry::add(const pn_backend& backend, std::shared_ptr<const void> owner) {
  const auto describe = [] { return "cannot add the backend"; };
  at_api_boundary([&] {
    with_context(describe, [&] { impl_->add(plugin_host::adopt(backend, std::move(owner))); });
  });
}

bool BackendRegistry::remove(std::string_view name) { return impl_->remove(name); }

std::optional<BackendInfo> BackendRegistry::find(std::string_view name) const {
  return at_api_boundary([&] {
    const std::vector<KnownBackend> known = impl_->all();
    const auto found = std::ranges::find(known, name, name_of_known);
    return found == known.end() ? std::nullopt : std::optional(probe(*found));
  });
}

std::vector<BackendInfo> BackendRegistry::list() const {
  return at_api_boundary([&] {
    std::vector<BackendInfo> list;
    for (const KnownBackend& backend : impl_->all()) list.push_back(probe(backend));
    return list;
  });
}

std::size_t BackendRegistry::size() const {
  return at_api_boundary([&] { return impl_->all().size(); });
}

std::vector<SkippedFile> BackendRegistry::skipped() const {
  return at_api_boundary([&] { return impl_->skipped; });
}

std::vector<BackendInfo> backends() { return BackendRegistry::global().list(); }

}  // namespace pinnace
