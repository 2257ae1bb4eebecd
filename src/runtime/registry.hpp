#pragma once

#include <memory>
#include <mutex>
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

  /// Fails with `invalid_argument`, and the names that there are, if this is not one.
  KnownBackend at(std::string_view name) const;

  /// A copy, so that no plugin is called under the lock.
  std::vector<KnownBackend> all() const;

  std::vector<SkippedFile> skipped;  ///< Set before the registry is shared.

 private:
  mutable std::mutex mutex_;
  std::vector<KnownBackend> known_;
};

}  // namespace pinnace
