#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "backends/cpu/lowering/packed_weights.hpp"
#include "backends/cpu/weight_store.hpp"
#include "base/function_ref.hpp"

namespace pinnace::cpu {

/// The packed weights of one partition, which all its plans share. Any thread may use it.
class WeightCache {
 public:
  /// `store` may be null.
  WeightCache(const Graph& partition, std::shared_ptr<const WeightStore> store);

  /// Whether `id` is the same constant in every plan.
  bool can_hold(ValueId id) const { return partition_.values[id].is_constant(); }

  /// Packs on first use, on up to `threads`. The result lasts as long as the cache.
  const PackedWeights& get(const WeightLayout& layout, const Kernels& kernels, std::size_t threads);

  /// The same for the scales that every float16 layout of these weights shares.
  const HalfScales& half_scales(ValueId weights, WeightOrder order);

  /// What the bias that goes with some of these weights depends on.
  struct BiasKey {
    const PackedWeights* weights;
    ValueId bias;
    std::int64_t zero_point;
    int numbers;

    auto operator<=>(const BiasKey&) const = default;
  };

  /// Calls `pack` on first use.
  Bytes get_bias(const BiasKey& key, FunctionRef<Bytes()> pack);

 private:
  PackedWeights pack(const WeightLayout& layout, const Kernels& kernels, std::size_t threads);

  /// Layers lie one after the other, in the order in which they run. So they share huge pages, and
  /// a kernel that fetches ahead of its own weights gets the next layer's.
  std::shared_ptr<std::byte> take_memory(std::size_t bytes);

  const Graph& partition_;
  std::shared_ptr<const WeightStore> store_;
  std::recursive_mutex mutex_;
  std::map<WeightLayout, PackedWeights> packed_;
  std::map<std::pair<ValueId, WeightOrder>, HalfScales> half_scales_;
  std::map<BiasKey, Bytes> biases_;
  std::shared_ptr<std::byte> slab_;
  std::size_t slab_bytes_ = 0;
  std::size_t slab_used_ = 0;
  std::size_t bytes_taken_ = 0;  ///< From all slabs.
};

}  // namespace pinnace::cpu
