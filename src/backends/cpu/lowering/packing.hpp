#pragma once

// Packing constant weights, a slab of their source at a time.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backends/cpu/lowering/packed_weights.hpp"

namespace pinnace::cpu {

struct Packing {
  struct Slab {
    std::size_t offset;
    std::size_t size;
  };

  /// What one thread works with. It adds to `sums`, which are by channel.
  struct Place {
    std::byte* packed;
    std::int64_t* sums;
    std::byte* scratch;
  };

  PackedWeights arrangement;  ///< With no data, and with sums of 0 if it has any.
  std::size_t bytes = 0;
  Bytes source;
  std::vector<Slab> slabs;  ///< In the order of the source.
  std::size_t scratch_bytes = 0;

  /// Packs the slab at `index`, which lies at `from` with any alignment.
  std::function<void(std::size_t index, const std::byte* from, const Place& place)> pack;
};

// The kernels, and any scales, outlive the result.
Packing plain_packing(const Value& weights, const WeightLayout& layout, const Kernels& kernels);
Packing winograd_packing(const Value& weights, const WeightLayout& layout, const Kernels& kernels);
Packing block_packing(const Value& weights, const Kernels& kernels);
Packing half_packing(const Value& weights, const WeightLayout& layout, const Kernels& kernels,
                     const HalfScales& scales);

/// Shares the slabs among threads, and releases the pages of a mapped file as it goes, but for the
/// last.
void carry_out(const Packing& packing, std::size_t threads, std::byte* packed,
               std::span<std::int64_t> sums);

}  // namespace pinnace::cpu
