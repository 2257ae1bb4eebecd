#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "backend_api/blob_cache.hpp"
#include "backends/cpu/lowering/packed_weights.hpp"

namespace pinnace::cpu {

/// Packed weights in the cache folder, a file for each layer.
class WeightStore {
 public:
  /// Null if the folder cannot be used, which has then been noticed.
  static std::shared_ptr<const WeightStore> open(std::shared_ptr<const BlobCache> folder);

  WeightStore(std::shared_ptr<const BlobCache> folder,
              std::shared_ptr<const Fingerprinter> fingerprinter);

  /// A digest of all that the packed bytes depend on, unless they are too few for a file to pay.
  std::optional<Digest> key_for(const Value& weights, const WeightLayout& layout,
                                const Kernels& kernels, std::size_t packed_bytes) const;

  std::optional<Bytes> find(const Digest& key, std::size_t size) const;
  void store(const Digest& key, std::span<const std::byte> contents) const;

 private:
  std::shared_ptr<const BlobCache> folder_;
  std::shared_ptr<const Fingerprinter> fingerprinter_;
};

}  // namespace pinnace::cpu
