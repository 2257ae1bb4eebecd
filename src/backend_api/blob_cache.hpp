#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "backend_api/notices.hpp"
#include "base/bytes.hpp"
#include "base/digest.hpp"
#include "base/fingerprint.hpp"

namespace pinnace {

/// "pinnace" in the user's cache folder, or an empty path if there is no such folder.
std::filesystem::path default_cache_folder();

/// A folder of what backends have compiled, which threads and processes share. A fault costs only
/// time and a notice. docs/backends.md has the format.
class BlobCache {
 public:
  /// With `must_store`, a failure to store is an error.
  BlobCache(std::filesystem::path folder, bool must_store, std::shared_ptr<Notices> notices)
      : folder_(std::move(folder)), must_store_(must_store), notices_(std::move(notices)) {}

  /// What was stored under `key`, aligned to kAlignment. Weights come with the `fingerprinter`,
  /// which checks them more quickly, and are mapped, so that processes share them.
  std::optional<Bytes> find(const Digest& key, const Fingerprinter* for_weights = nullptr) const;

  void store(const Digest& key, std::span<const std::byte> contents,
             const Fingerprinter* for_weights = nullptr) const;

  /// One with the folder's secret, which is made on first use. Null if that cannot be stored.
  std::shared_ptr<const Fingerprinter> fingerprinter() const;

 private:
  std::filesystem::path path_of(const Digest& key) const;

  std::filesystem::path folder_;
  bool must_store_;
  std::shared_ptr<Notices> notices_;
};

}  // namespace pinnace
