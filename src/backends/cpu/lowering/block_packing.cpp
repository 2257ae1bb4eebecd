// A panel of such weights is its vectors of columns, one after the other. BlocksJob has the layout
// of each.

#include "backends/cpu/lowering/block_packing.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "backends/cpu/lowering/packer.hpp"
#include "backends/cpu/lowering/packing.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// Writes one column, whose words are `lanes` apart.
void pack_column(const ops::BlockWeights& weights, const BlocksJob& job, std::size_t row,
                 const std::byte* codes, std::size_t lanes, std::uint32_t* to) {
  const std::uint32_t signs = weights.sign_bit() * (job.bits == 4 ? 0x1111'1111U : 0x0101'0101U);
  std::size_t count = 0;
  const auto put = [&](std::uint32_t word) { to[lanes * count++] = word; };
  for (std::size_t block = 0; block < job.blocks; ++block) {
    put(std::bit_cast<std::uint32_t>(weights.scale(row, block)));
    if (job.has_zero_points) put(std::bit_cast<std::uint32_t>(weights.zero_point(row, block)));
    for (std::size_t i = 0; i < job.words; ++i, codes += sizeof(std::uint32_t)) {
      std::uint32_t word = 0;
      std::memcpy(&word, codes, sizeof word);
      put(word ^ signs);
    }
  }
}

}  // namespace

const ops::BlockWeights* blocks_behind(const Value& weights) {
  const auto* blocks = dynamic_cast<const ops::BlockWeights*>(weights.constant.deferred());
  if (blocks == nullptr) return nullptr;
  const ops::BlockFormat& format = blocks->format();
  const Shape shape{static_cast<std::int64_t>(format.rows),
                    static_cast<std::int64_t>(format.depth)};
  // A longer block would have to be summed in runs.
  constexpr std::size_t kLongestBlock = 1024;
  const bool suits = weights.type.shape == shape && weights.type.dtype == DataType::float32 &&
                     format.bits >= 4 && format.block_size * format.bits % 32 == 0 &&
                     format.block_size <= kLongestBlock && format.depth % format.block_size == 0 &&
                     size_of(format.zero_points.dtype) == 1;
  return suits ? blocks : nullptr;
}

BlocksJob job_for_blocks(const ops::BlockWeights& weights) {
  const ops::BlockFormat& format = weights.format();
  return {.blocks = weights.blocks_in_row(),
          .words = format.block_size * format.bits / 32,
          .bits = format.bits,
          .has_zero_points = static_cast<bool>(format.zero_points.entries),
          .usual_zero_point = weights.zero_point(0, 0)};
}

Packing block_packing(const Value& weights, const Kernels& kernels) {
  const ops::BlockWeights& blocks = *blocks_behind(weights);
  const BlocksJob job = job_for_blocks(blocks);
  const std::size_t column_words = job.blocks * vectors_in_block(job);
  const std::size_t column_bytes = column_words * sizeof(std::uint32_t);
  const std::size_t row_bytes = blocks.source_row_bytes();

  Packing packing{Packer(weights.type, {.taps = {0}}, kernels).arrangement()};
  packing.bytes = packing.arrangement.slots * column_bytes;
  packing.source = blocks.source();
  for (Panel& panel : packing.arrangement.panels) {
    panel.byte_offset = panel.slot * column_bytes;
    panel.bytes = round_up(panel.columns, kernels.lanes) * column_bytes;
    packing.slabs.push_back({panel.channel * row_bytes, panel.columns * row_bytes});
  }
  packing.pack = [=, &blocks, lanes = kernels.lanes, panels = packing.arrangement.panels](
                     std::size_t index, const std::byte* from, const Packing::Place& place) {
    const Panel& panel = panels[index];
    std::byte* to = place.packed + panel.byte_offset;
    if (panel.columns % lanes != 0) std::fill_n(to, panel.bytes, std::byte{0});
    for (std::size_t i = 0; i < panel.columns; ++i) {
      pack_column(
          blocks, job, panel.channel + i, from + i * row_bytes, lanes,
          reinterpret_cast<std::uint32_t*>(to) + (i - i % lanes) * column_words + i % lanes);
    }
  };
  return packing;
}

}  // namespace pinnace::cpu
