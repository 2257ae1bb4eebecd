#include "backends/cpu/weight_store.hpp"

#include <utility>
#include <vector>

#include "base/text.hpp"
#include "pinnace/version.hpp"

namespace pinnace::cpu {
namespace {

/// Raise it whenever the same weights, layout and kernels are packed to other bytes.
constexpr int kPackingVersion = 1;

constexpr std::size_t kLeastStoredBytes = 32 << 10;

template <class T>
void add_list(Hasher& hasher, const std::vector<T>& list) {
  hasher.add_text({reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)});
}

}  // namespace

std::shared_ptr<const WeightStore> WeightStore::open(std::shared_ptr<const BlobCache> folder) {
  std::shared_ptr<const Fingerprinter> fingerprinter = folder->fingerprinter();
  if (!fingerprinter) return nullptr;
  return std::make_shared<WeightStore>(std::move(folder), std::move(fingerprinter));
}

WeightStore::WeightStore(std::shared_ptr<const BlobCache> folder,
                         std::shared_ptr<const Fingerprinter> fingerprinter)
    : folder_(std::move(folder)), fingerprinter_(std::move(fingerprinter)) {}

std::optional<Digest> WeightStore::key_for(const Value& weights, const WeightLayout& layout,
                                           const Kernels& kernels, std::size_t packed_bytes) const {
  if (packed_bytes < kLeastStoredBytes) return std::nullopt;
  // These do not compile if a field is added, until it is in the key too.
  const auto& [id, is_depthwise, groups, taps, taps_per_segment, order, is_real, is_half, is_narrow,
               is_in_blocks, winograd_side] = layout;
  const auto& [scales, zero_points, axis] = weights.type.quantization;

  Hasher hasher;
  hasher.add_text(fmt::format("cpu weights {} of {} for {} of {} x {}", kPackingVersion, version(),
                              kernels.isa, kernels.panel_vectors, kernels.lanes));
  hasher.add_text(fmt::format("{}{} {} {} {} {} {} {} {} {} {}", weights.type.dtype,
                              weights.type.shape, axis, is_depthwise, groups, taps_per_segment,
                              static_cast<int>(order), is_real, is_half, is_in_blocks,
                              winograd_side));
  if (is_narrow) hasher.add_text("narrow");
  add_list(hasher, taps);
  add_list(hasher, scales);
  add_list(hasher, zero_points);
  fingerprinter_->add_constant(weights.constant, hasher);
  return hasher.digest();
}

std::optional<Bytes> WeightStore::find(const Digest& key, std::size_t size) const {
  std::optional<Bytes> found = folder_->find(key, fingerprinter_.get());
  return found && found->size() == size ? found : std::nullopt;
}

void WeightStore::store(const Digest& key, std::span<const std::byte> contents) const {
  folder_->store(key, contents, fingerprinter_.get());
}

}  // namespace pinnace::cpu
