#pragma once

#include <optional>
#include <span>

#include "backend_api/backend.hpp"
#include "backend_api/blob_cache.hpp"
#include "backends/plugin/instance.hpp"

namespace pinnace::plugin_host {

/// What a cache knows of one partition: a blob, or the nodes that the plugin handed back. Keeping
/// those too lets a later start arrive at the same partitions with no call to `compile`.
class PartitionCache {
 public:
  /// Nothing if the plugin saves no blobs, or the program keeps none.
  static std::optional<PartitionCache> of(const Instance& instance, const pn_graph& graph);

  /// Throws HandedBack if that is what was stored.
  std::optional<Bytes> find() const;

  void store(std::span<const std::byte> blob) const;
  void store(const HandedBack& part) const;

 private:
  PartitionCache(const Instance& instance, const pn_graph& graph);

  const BlobCache& cache_;
  Notices* notices_;  ///< May be null.
  std::size_t node_count_;
  Digest blob_key_;
  Digest hand_back_key_;
};

}  // namespace pinnace::plugin_host
