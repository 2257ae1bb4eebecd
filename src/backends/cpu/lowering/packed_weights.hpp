#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/kernels/kernels.hpp"
#include "graph/graph.hpp"

namespace pinnace::cpu {

/// Where the weights of one output channel lie.
enum class WeightOrder {
  filters,  ///< [out, taps..., in / groups]
  rows,     ///< [matrices..., out, in]
  columns,  ///< [matrices..., in, out]
};

/// Stands in a list of taps for a real zero.
inline constexpr std::size_t kNoTap = ~std::size_t{0};

/// How to arrange weights. It depends on no input shape.
struct WeightLayout {
  ValueId weights = kNoValue;
  bool is_depthwise = false;
  std::size_t groups = 1;

  /// Those to keep, in order, as indices into the flattened window. Depthwise weights that list
  /// none are all kept, as floats. Otherwise they stay integers, and may list each several times.
  std::vector<std::size_t> taps;
  std::size_t taps_per_segment = 1;
  WeightOrder order = WeightOrder::filters;
  bool is_real = false;       ///< Whether quantized weights become the floats that they stand for.
  bool is_half = false;       ///< Whether float32 weights become float16.
  bool is_narrow = false;     ///< Whether int8 stays bytes, though the kernels multiply int16.
  bool is_in_blocks = false;  ///< Whether BlockWeights keep their few bits.
  std::size_t winograd_side = 0;  ///< Unless 0, the segments become the positions of such a tile.

  auto operator<=>(const WeightLayout&) const = default;
};

/// Neighbouring output channels of one group, which the matrix kernel computes together. Its
/// weights are [segment][k / group][column][k % group]; columns and k are padded with real zeros.
struct Panel {
  std::size_t group;
  std::size_t channel;  ///< The first.
  std::size_t columns;
  std::size_t slot;  ///< Of the first channel, where each panel is padded to whole vectors.
  std::size_t byte_offset;
  std::size_t bytes;
};

struct PackedWeights {
  Bytes data;
  std::vector<Panel> panels;  ///< Depthwise weights are one panel, laid out as their job says.
  std::size_t slots = 0;
  std::size_t segments = 0;
  std::size_t depth = 0;  ///< Of a segment, with its padding.

  // For the int8 kernels.
  std::vector<std::int64_t> sums;         ///< By channel, of the weights less their zero point.
  std::vector<std::int32_t> zero_points;  ///< By slot. Empty if the kernel need not subtract any.

  std::vector<float> scales;  ///< By slot, for float16.

  /// An array by slot that holds `of_channel(channel)`, and zeros as padding.
  template <class T, class Function>
  std::vector<T> by_slot(const Function& of_channel) const {
    std::vector<T> array(slots);
    for (const Panel& panel : panels) {
      for (std::size_t i = 0; i < panel.columns; ++i) {
        array[panel.slot + i] = of_channel(panel.channel + i);
      }
    }
    return array;
  }
};

/// What float16 weights have been divided by: see half_weights.hpp.
struct HalfScales {
  std::vector<float> outputs;  ///< By channel.
  std::vector<float> inputs;   ///< By channel of the input. 0 if all its weights are.
};

}  // namespace pinnace::cpu
