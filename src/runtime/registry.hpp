#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "backend_api/known_backend.hpp"

namespace pinnace {

class BackendRegistry::Impl {
 public:
  Impl();
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl();

  static Impl& of(const BackendRegistry& registry) { return *registry.impl_; }

  /// Fails with `invalid_argument` if the name is taken.
  void add(KnownBackend backend);
  bool remove(std::string_view name);

  /// All give copies, so that no plugin is called under the lock.
  std::optional<KnownBackend> find(std::string_view name) const;
  std::vector<KnownBackend> all() const;

  /// One that can be made. Fails with `invalid_argument`, and the names that there are, if this is
  /// not one, and with `unsupported` if the build leaves it out.
  KnownBackend at(std::string_view name) const;

  std::size_t size() const;

  std::vector<SkippedFile> skipped;  ///< Set before the registry is shared.

 private:
  mutable std::mutex mutex_;
  std::vector<KnownBackend> known_;
};

}  // namespace pinnace
