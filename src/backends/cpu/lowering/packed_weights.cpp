#include "backends/cpu/lowering/packed_weights.hpp"

#include <algorithm>
#include <type_traits>

#include "backends/cpu/lowering/lowering.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// Stands in a list of positions for an element of padding.
constexpr std::size_t kPadding = ~std::size_t{0};

/// Weights as a matrix with a row for each output channel.
template <class T>
struct Filters {
  explicit Filters(const Value& weights)
      : elements(weights.operand().as<T>()),
        count(to_size(weights.type.shape[0])),
        size(count_of(weights.type) / count),
        zero_points(count) {
    if (weights.type.quantization.empty()) return;
    for (std::size_t channel = 0; channel < count; ++channel) {
      zero_points[channel] =
          static_cast<T>(for_channel(weights.type.quantization.zero_points, channel));
    }
  }

  T stored(std::size_t channel, std::size_t position) const {
    return position == kPadding ? zero_points[channel] : elements[channel * size + position];
  }
  auto centred(std::size_t channel, std::size_t position) const {
    return stored(channel, position) - zero_points[channel];
  }

  const T* elements;
  std::size_t count;
  std::size_t size;
  std::vector<T> zero_points;
};

/// Gives `packed` a buffer of `slots` x `depth` zeros.
template <class T>
T* allocate_zeros(PackedWeights& packed, std::size_t slots, std::size_t depth) {
  const std::size_t bytes = byte_size(
      dtype_of<T>(), {static_cast<std::int64_t>(slots), static_cast<std::int64_t>(depth)});
  const std::shared_ptr<std::byte> memory = allocate(bytes);
  std::fill_n(memory.get(), bytes, std::byte{0});
  packed.data = {memory, bytes};
  return reinterpret_cast<T*>(memory.get());
}

template <class Stored>
PackedWeights pack_depthwise(const Filters<Stored>& filters, std::size_t lanes) {
  PackedWeights packed{.panels = {{.columns = filters.count}},
                       .slots = round_up(filters.count, lanes)};
  auto* data = allocate_zeros<float>(packed, packed.slots, filters.size);
  for (std::size_t channel = 0; channel < filters.count; ++channel) {
    float* lane = data + channel / lanes * lanes * filters.size + channel % lanes;
    for (std::size_t tap = 0; tap < filters.size; ++tap) {
      lane[tap * lanes] = static_cast<float>(filters.centred(channel, tap));
    }
  }
  return packed;
}

/// Splits each group's channels into panels of nearly equal width, since narrow tiles are slower.
void add_panels(PackedWeights& packed, std::size_t channels, std::size_t groups,
                std::size_t bytes_per_column, const Kernels& kernels) {
  const std::size_t per_group = channels / groups;
  const std::size_t vectors = divide_up(per_group, kernels.lanes);
  const std::size_t count = divide_up(vectors, kernels.panel_vectors);
  for (std::size_t group = 0; group < groups; ++group) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t first = share_start(vectors, i, count) * kernels.lanes;
      const std::size_t end = share_start(vectors, i + 1, count) * kernels.lanes;
      packed.panels.push_back({.group = group,
                               .channel = group * per_group + first,
                               .columns = std::min(end, per_group) - first,
                               .slot = packed.slots,
                               .byte_offset = packed.slots * bytes_per_column});
      packed.slots += end - first;
    }
  }
}

/// For each step along the packed depth, the position within a filter that it takes.
std::vector<std::size_t> list_positions(const WeightLayout& layout, std::size_t inputs,
                                        std::size_t group) {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < layout.taps.size(); ++i) {
    for (std::size_t k = 0; k < inputs; ++k) positions.push_back(layout.taps[i] * inputs + k);
    const bool ends_segment = (i + 1) % layout.taps_per_segment == 0;
    if (ends_segment) positions.resize(round_up(positions.size(), group), kPadding);
  }
  return positions;
}

template <class Packed, class Stored>
PackedWeights pack_panels(const Value& weights, const WeightLayout& layout, std::size_t group,
                          const Kernels& kernels) {
  // Bytes have no room for a weight less its zero point.
  constexpr bool kKeepsZeroPoints = std::is_same_v<Packed, std::int8_t>;
  const Filters<Stored> filters(weights);
  const std::size_t inputs = to_size(weights.type.shape.back());
  const std::vector<std::size_t> positions = list_positions(layout, inputs, group);

  PackedWeights packed{.segments = layout.taps.size() / layout.taps_per_segment,
                       .depth = round_up(layout.taps_per_segment * inputs, group)};
  add_panels(packed, filters.count, layout.groups, positions.size() * sizeof(Packed), kernels);
  Packed* line = allocate_zeros<Packed>(packed, packed.slots, positions.size());
  if constexpr (std::is_integral_v<Stored>) packed.sums.resize(filters.count);

  for (const Panel& panel : packed.panels) {
    for (std::size_t k = 0; k < positions.size(); k += group) {
      for (std::size_t i = 0; i < group; ++i) {
        for (std::size_t column = 0; column < panel.columns; ++column) {
          const std::size_t channel = panel.channel + column;
          const auto centred = filters.centred(channel, positions[k + i]);
          line[column * group + i] = static_cast<Packed>(
              kKeepsZeroPoints ? filters.stored(channel, positions[k + i]) : centred);
          if constexpr (std::is_integral_v<Stored>) packed.sums[channel] += centred;
        }
      }
      line += round_up(panel.columns, kernels.lanes) * group;
    }
  }

  if constexpr (kKeepsZeroPoints) {
    if (std::ranges::any_of(filters.zero_points, [](Stored zero) { return zero != 0; })) {
      packed.zero_points = packed.by_slot<std::int32_t>(
          [&](std::size_t channel) { return filters.zero_points[channel]; });
    }
  }
  return packed;
}

PackedWeights pack(const Value& weights, const WeightLayout& layout, const Kernels& kernels) {
  const bool is_float = weights.type.dtype == DataType::float32;
  if (layout.is_depthwise) {
    return is_float ? pack_depthwise(Filters<float>(weights), kernels.lanes)
                    : pack_depthwise(Filters<std::int8_t>(weights), kernels.lanes);
  }
  if (is_float) return pack_panels<float, float>(weights, layout, 1, kernels);
  const auto [element_bytes, group] = kernels.int8;
  return element_bytes == 1
             ? pack_panels<std::int8_t, std::int8_t>(weights, layout, group, kernels)
             : pack_panels<std::int16_t, std::int8_t>(weights, layout, group, kernels);
}

}  // namespace

const PackedWeights& WeightCache::get(const Graph& graph, const WeightLayout& layout,
                                      const Kernels& kernels) {
  const std::lock_guard lock(mutex_);
  auto found = packed_.find(layout);
  if (found == packed_.end()) {
    found = packed_.emplace(layout, pack(graph.values[layout.weights], layout, kernels)).first;
  }
  return found->second;
}

}  // namespace pinnace::cpu
