#include "backends/cpu/lowering/packing.hpp"

#include <algorithm>
#include <memory>

#include "backends/cpu/lowering/half_weights.hpp"
#include "backends/cpu/lowering/packer.hpp"
#include "base/deferred_bytes.hpp"
#include "base/sizes.hpp"
#include "base/team.hpp"

namespace pinnace::cpu {
namespace {

/// Less than this does not repay another thread, or a call to the system.
constexpr std::size_t kLeastShareBytes = 128 << 10;

Packing packing_by_panels(const Value& weights, const Packer& packer) {
  Packing packing{packer.arrangement(), packer.packed_bytes(), weights.constant};
  if (packer.has_sums()) packing.arrangement.sums.resize(packer.filters().channels);
  packing.scratch_bytes = packer.scratch_bytes();
  const std::size_t filter_bytes = weights.constant.size() / packer.filters().channels;
  for (const Panel& panel : packing.arrangement.panels) {
    packing.slabs.push_back({panel.channel * filter_bytes, panel.columns * filter_bytes});
  }
  return packing;
}

std::size_t largest_panel_bytes(const PackedWeights& weights) {
  return round_up(std::ranges::max(weights.panels, {}, &Panel::bytes).bytes, kAlignment);
}

/// Packing reads many short runs at once, which the processor fetches far more slowly than one.
void bring_into_cache(std::span<const volatile std::byte> slab) {
  for (std::size_t i = 0; i < slab.size(); i += kAlignment) {
    [[maybe_unused]] const std::byte read = slab[i];
  }
}

/// What a thread keeps while it packs.
struct PackingMember {
  SlabReader reader;
  std::shared_ptr<std::byte> scratch;
  std::vector<std::int64_t> sums;
};

}  // namespace

Packing plain_packing(const Value& weights, const WeightLayout& layout, const Kernels& kernels) {
  const auto packer = std::make_shared<const Packer>(weights.type, layout, kernels);
  Packing packing = packing_by_panels(weights, *packer);
  if (layout.order != WeightOrder::columns) {
    packing.pack = [packer](std::size_t index, const std::byte* from, const Packing::Place& place) {
      const Panel& panel = packer->arrangement().panels[index];
      packer->pack_filters(from, panel, place.packed + panel.byte_offset, place.sums,
                           place.scratch);
    };
    return packing;
  }
  // Here a slab is some of the depth of every panel.
  const std::size_t depth = packer->filters().size;
  const std::size_t row_bytes = weights.constant.size() / depth;
  const std::size_t rows = round_up(divide_up(kLeastShareBytes, row_bytes), Packer::kDepthQuantum);
  packing.slabs.clear();
  for (std::size_t first = 0; first < depth; first += rows) {
    packing.slabs.push_back({first * row_bytes, std::min(rows, depth - first) * row_bytes});
  }
  packing.pack = [=](std::size_t index, const std::byte* from, const Packing::Place& place) {
    for (const Panel& panel : packer->arrangement().panels) {
      packer->pack_depths(from, index * rows, std::min(rows, depth - index * rows), panel,
                          place.packed + panel.byte_offset, place.sums, place.scratch);
    }
  };
  return packing;
}

Packing winograd_packing(const Value& weights, const WeightLayout& layout, const Kernels& kernels) {
  const auto packer = std::make_shared<const Packer>(weights.type, layout, kernels);
  Packing packing = packing_by_panels(weights, *packer);
  const std::size_t taps = layout.taps.size();
  const WinogradTile tile{layout.winograd_side, taps == 3};
  const std::size_t positions = (tile.side + 2) * (tile.is_line ? 1 : tile.side + 2);
  const auto grown = [=](std::size_t bytes) { return bytes / taps * positions; };
  const std::size_t taps_bytes = largest_panel_bytes(packing.arrangement);
  packing.scratch_bytes += taps_bytes;
  packing.bytes = grown(packing.bytes);
  for (Panel& panel : packing.arrangement.panels) {
    panel.byte_offset = grown(panel.byte_offset);
    panel.bytes = grown(panel.bytes);
  }
  const auto kernel =
      packer->has_sums() ? kernels.winograd_weights_i16 : kernels.winograd_weights_f32;
  packing.pack = [=](std::size_t index, const std::byte* from, const Packing::Place& place) {
    const Panel& panel = packer->arrangement().panels[index];
    packer->pack_filters(from, panel, place.scratch, place.sums, place.scratch + taps_bytes);
    const std::size_t count = panel.bytes / taps / packer->element_bytes();
    kernel.run({tile, place.scratch, count, count, place.packed + grown(panel.byte_offset), count});
  };
  return packing;
}

Packing half_packing(const Value& weights, const WeightLayout& layout, const Kernels& kernels,
                     const HalfScales& scales) {
  const auto packer =
      std::make_shared<const Packer>(weights.type, layout, with_half_panels(kernels));
  Packing packing = packing_by_panels(weights, *packer);
  PackedWeights& packed = packing.arrangement;
  packed.scales =
      packed.by_slot<float>([&](std::size_t channel) { return scales.outputs[channel]; });
  const std::size_t floats_bytes = largest_panel_bytes(packed);
  packing.scratch_bytes += floats_bytes;
  packing.bytes /= 2;
  for (Panel& panel : packed.panels) {
    panel.byte_offset /= 2;
    panel.bytes /= 2;
  }
  // Measuring them has made the weights whole.
  packing.source = weights.constant.share(weights.constant.span());
  packing.slabs = {{0, packing.source.size()}};
  packing.pack = [=, &scales, &half = *kernels.half](std::size_t /*index*/, const std::byte* from,
                                                     const Packing::Place& place) {
    for (const Panel& panel : packer->arrangement().panels) {
      packer->pack(from, 0, panel, place.scratch, nullptr, place.scratch + floats_bytes);
      narrow_panel(place.scratch, panel, scales, half, place.packed + panel.byte_offset / 2);
    }
  };
  return packing;
}

void carry_out(const Packing& packing, std::size_t threads, std::byte* packed,
               std::span<std::int64_t> sums) {
  const std::vector<Packing::Slab>& slabs = packing.slabs;
  const std::size_t largest = std::ranges::max(slabs, {}, &Packing::Slab::size).size;
  Team team(std::min({threads, slabs.size(), packing.source.size() / kLeastShareBytes}));
  std::vector<PackingMember> members;
  members.reserve(team.size());
  while (members.size() < team.size()) {
    members.push_back({SlabReader(packing.source, largest), allocate(packing.scratch_bytes),
                       std::vector<std::int64_t>(sums.size())});
  }

  // Pages are released between waves, since that interrupts every thread.
  const std::size_t wave = team.size() * divide_up(8 * kLeastShareBytes, largest);
  for (std::size_t first = 0; first < slabs.size(); first += wave) {
    const std::size_t count = std::min(wave, slabs.size() - first);
    team.for_each(count, [&](std::size_t task, std::size_t index) {
      PackingMember& member = members[index];
      const auto [offset, size] = slabs[first + task];
      const std::byte* slab = member.reader.read(offset, size);
      bring_into_cache({slab, size});
      packing.pack(first + task, slab, {packed, member.sums.data(), member.scratch.get()});
    });
    if (first + count == slabs.size()) break;
    release_pages(packing.source, slabs[first].offset,
                  slabs[first + count].offset - slabs[first].offset);
  }
  for (const PackingMember& member : members) {
    std::ranges::transform(sums, member.sums, sums.begin(), std::plus());
  }
}

}  // namespace pinnace::cpu
