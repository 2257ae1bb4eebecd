#include "backends/cpu/lowering/weight_cache.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "backends/cpu/lowering/block_packing.hpp"
#include "backends/cpu/lowering/half_weights.hpp"
#include "backends/cpu/lowering/packing.hpp"
#include "base/deferred_bytes.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// A first input, such as a table of embeddings, is never packed.
std::uint64_t estimate_packed_bytes(const Graph& graph) {
  std::vector<bool> is_counted(graph.values.size());
  std::uint64_t total = 0;
  for (const Node& node : graph.nodes) {
    if (node.op.role() == Role::elementwise) continue;
    for (std::size_t i = 1; i < node.inputs.size(); ++i) {
      const ValueId id = node.inputs[i];
      if (id == kNoValue || is_counted[id]) continue;
      is_counted[id] = true;
      const ops::BlockWeights* blocks = blocks_behind(graph.values[id]);
      total += (blocks != nullptr ? blocks->source() : graph.values[id].constant).size();
    }
  }
  return total;
}

}  // namespace

WeightCache::WeightCache(const Graph& partition, std::shared_ptr<const WeightStore> store)
    : partition_(partition), store_(std::move(store)) {}

std::shared_ptr<std::byte> WeightCache::take_memory(std::size_t bytes) {
  constexpr std::uint64_t kLargestSlab = 64 << 20;
  if (store_) return allocate_swept(bytes);  // Most of it is given back once it has been stored.
  bytes = round_up(bytes, kAlignment);
  if (!slab_ || bytes > slab_bytes_ - slab_used_) {
    // All of a slab counts against the limit, so it is sized for what is still to come.
    const std::uint64_t all = estimate_packed_bytes(partition_);
    const std::uint64_t to_come =
        std::max(all - std::min<std::uint64_t>(all, bytes_taken_), all / 8);
    slab_bytes_ = std::max(bytes, static_cast<std::size_t>(std::min(to_come, kLargestSlab)));
    slab_used_ = 0;
    slab_ = nullptr;
    slab_ = allocate_swept(slab_bytes_);
  }
  bytes_taken_ += bytes;
  return {slab_, slab_.get() + std::exchange(slab_used_, slab_used_ + bytes)};
}

PackedWeights WeightCache::pack(const WeightLayout& layout, const Kernels& kernels,
                                std::size_t threads) {
  const Value& weights = partition_.values[layout.weights];
  const Packing packing = layout.is_half              ? half_packing(weights, layout, kernels,
                                                                     half_scales(layout.weights, layout.order))
                          : layout.is_in_blocks       ? block_packing(weights, kernels)
                          : layout.winograd_side != 0 ? winograd_packing(weights, layout, kernels)
                                                      : plain_packing(weights, layout, kernels);
  PackedWeights packed = packing.arrangement;
  const std::optional<Digest> key =
      store_ ? store_->key_for(weights, layout, kernels, packing.bytes) : std::nullopt;

  // In the store, the sums follow the weights.
  const std::span sums = std::as_writable_bytes(std::span(packed.sums));
  const std::size_t size = packing.bytes + (key ? sums.size() : 0);
  if (const std::optional<Bytes> found = key ? store_->find(*key, size) : std::nullopt) {
    std::ranges::copy(found->span().last(sums.size()), sums.begin());
    packed.data = found->share(found->span().first(packing.bytes));
    return packed;
  }
  const std::shared_ptr<std::byte> memory = take_memory(size);
  carry_out(packing, threads, memory.get(), packed.sums);
  release_pages(weights.constant, 0, weights.constant.size());
  packed.data = {memory, packing.bytes};
  if (key) {
    std::ranges::copy(sums, memory.get() + packing.bytes);
    store_->store(*key, {memory.get(), size});
    if (const std::optional<Bytes> stored = store_->find(*key, size)) {
      packed.data = stored->share(stored->span().first(packing.bytes));
    }
  }
  return packed;
}

const HalfScales& WeightCache::half_scales(ValueId weights, WeightOrder order) {
  const std::lock_guard lock(mutex_);
  HalfScales& scales = half_scales_[{weights, order}];
  if (scales.outputs.empty()) scales = measure_for_halves(partition_.values[weights], order);
  return scales;
}

const PackedWeights& WeightCache::get(const WeightLayout& layout, const Kernels& kernels,
                                      std::size_t threads) {
  const std::lock_guard lock(mutex_);
  auto found = packed_.find(layout);
  if (found == packed_.end()) found = packed_.emplace(layout, pack(layout, kernels, threads)).first;
  return found->second;
}

Bytes WeightCache::get_bias(const BiasKey& key, FunctionRef<Bytes()> pack) {
  const std::lock_guard lock(mutex_);
  Bytes& bias = biases_[key];
  if (!bias) bias = pack();
  return bias;
}

}  // namespace pinnace::cpu
