#include "runtime/registry.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "memory/device_memory.hpp"
#include "runtime/built_in_backends.hpp"
#include "runtime/stage.hpp"
#include "tracing/built_in_counters.hpp"

namespace pinnace {
namespace {

std::string_view name_of_known(const KnownBackend& backend) { return backend.info.name; }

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
  if (!known.make) return info;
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
  for (KnownBackend& backend : built_in_backends()) add(std::move(backend));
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

std::optional<KnownBackend> BackendRegistry::Impl::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(known_, name, name_of_known);
  return found == known_.end() ? std::nullopt : std::optional(*found);
}

KnownBackend BackendRegistry::Impl::at(std::string_view name) const {
  if (std::optional<KnownBackend> found = find(name)) {
    if (found->make) return std::move(*found);
    fail(ErrorCode::unsupported, "the backend '{}' is unavailable: {}", name,
         found->info.description);
  }
  std::vector<std::string> names;
  for (const KnownBackend& backend : all()) names.push_back(backend.info.name);
  std::string hint = hint_on_plugins();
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

std::size_t BackendRegistry::Impl::size() const {
  const std::lock_guard lock(mutex_);
  return known_.size();
}

BackendRegistry::BackendRegistry()
    : impl_(at_api_boundary([] { return std::make_shared<Impl>(); })) {}

BackendRegistry BackendRegistry::discover(const std::vector<std::filesystem::path>& folders) {
  const BackendRegistry registry;
  Impl& self = *registry.impl_;
  const auto add = [&](KnownBackend backend) { self.add(std::move(backend)); };
  self.skipped = at_api_boundary([&] { return discover_plugins(folders, add); });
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
    with_context(describe, [&] { impl_->add(adopt_plugin(backend, std::move(owner))); });
  });
}

bool BackendRegistry::remove(std::string_view name) { return impl_->remove(name); }

std::optional<BackendInfo> BackendRegistry::find(std::string_view name) const {
  return at_api_boundary([&] {
    const std::optional<KnownBackend> found = impl_->find(name);
    return found ? std::optional(probe(*found)) : std::nullopt;
  });
}

std::vector<BackendInfo> BackendRegistry::list() const {
  return at_api_boundary([&] {
    std::vector<BackendInfo> list;
    for (const KnownBackend& backend : impl_->all()) list.push_back(probe(backend));
    return list;
  });
}

std::size_t BackendRegistry::size() const { return impl_->size(); }

std::vector<SkippedFile> BackendRegistry::skipped() const {
  return at_api_boundary([&] { return impl_->skipped; });
}

std::vector<BackendInfo> backends() { return BackendRegistry::global().list(); }

}  // namespace pinnace
