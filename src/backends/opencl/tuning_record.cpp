#include "backends/opencl/tuning_record.hpp"

#include "backend_api/blob_cache.hpp"

namespace pinnace::opencl {

std::optional<Tuning> find_tuning(const BackendOptions& options, const Digest& key,
                                  std::size_t variants) {
  const std::optional<Bytes> stored = options.cache ? options.cache->find(key) : std::nullopt;
  if (!stored) return std::nullopt;
  if (stored->size() == sizeof(Tuning)) {
    const Tuning tuning = *reinterpret_cast<const Tuning*>(stored->data());
    // An effort past the greatest would never be tuned again.
    const bool is_timed = tuning.effort == Effort::quick || tuning.effort == Effort::full;
    if (is_timed && tuning.variant < variants) return tuning;
  }
  if (options.notices) options.notices->add("a cached tuning was not used: it is damaged");
  return std::nullopt;
}

void store_tuning(const BackendOptions& options, const Digest& key, const Tuning& tuning) {
  if (options.cache) options.cache->store(key, std::as_bytes(std::span(&tuning, 1)));
}

}  // namespace pinnace::opencl
