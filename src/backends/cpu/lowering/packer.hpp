#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/cpu/lowering/packed_weights.hpp"

namespace pinnace::cpu {

/// Where weights lie: in each matrix, channel c has its k-th at c * channel_stride + k * stride.
struct Filters {
  std::size_t matrices;
  std::size_t channels;
  std::size_t size;
  std::size_t channel_stride;
  std::size_t stride;

  /// For a known shape.
  static Filters of(const Shape& weights, WeightOrder order);
};

/// Packs weights of one type and layout: once for a constant, and otherwise on every run.
class Packer {
 public:
  Packer(const TensorType& weights, const WeightLayout& layout, const Kernels& kernels);

  /// All but the data and the sums.
  const PackedWeights& arrangement() const { return arrangement_; }
  const Filters& filters() const { return filters_; }

  /// Of one matrix.
  std::size_t packed_bytes() const { return packed_bytes_; }

  std::size_t element_bytes() const { return element_bytes_; }

  /// Whether the weights are for an int8 kernel, so that `pack` gives their sums.
  bool has_sums() const { return element_bytes_ != sizeof(float); }

  /// What each of the calls below needs.
  std::size_t scratch_bytes() const { return 2 * lines_bytes_; }

  // These write one panel at `packed`, and add to its `sums`, which are by channel. The weights may
  // have any alignment.

  /// From one of the matrices of `weights`.
  void pack(const std::byte* weights, std::size_t matrix, const Panel& panel, std::byte* packed,
            std::int64_t* sums, std::byte* scratch) const;

  /// From the panel's own filters, unless the order is `columns`.
  void pack_filters(const std::byte* filters, const Panel& panel, std::byte* packed,
                    std::int64_t* sums, std::byte* scratch) const;

  /// In that order, from `count` rows of the matrix. The first is a multiple of kDepthQuantum.
  void pack_depths(const std::byte* rows, std::size_t first, std::size_t count, const Panel& panel,
                   std::byte* packed, std::int64_t* sums, std::byte* scratch) const;

  static constexpr std::size_t kDepthQuantum = 64;

 private:
  /// Neighbours in a filter that stay neighbours, or else padding, from kNoTap.
  struct Run {
    std::size_t from;
    std::size_t count;
  };

  /// A filter for each of some channels, and the runs that make up its packed depth.
  struct Source {
    const std::byte* first;
    std::size_t stride;  ///< In bytes.
    std::size_t channel;
    std::size_t channels;
    std::span<const Run> runs;
    std::size_t depth;
  };

  void add_panels(std::size_t groups, std::size_t panel_vectors);
  void add_run(std::size_t from, std::size_t count);
  void list_runs(const WeightLayout& layout, std::size_t inputs);
  void convert(const std::byte* filter, std::size_t channel, Run run, std::byte* to) const;
  void pick_taps(const std::byte* filter, std::int8_t zero_point, std::byte* to) const;
  void add_sums(const Source& source, std::int64_t* sums) const;
  void interleave(Source source, std::size_t width, std::byte* to, std::byte* scratch) const;

  Filters filters_;
  std::size_t stored_bytes_;
  std::size_t element_bytes_ = sizeof(float);
  std::size_t group_ = 1;
  std::size_t lanes_;
  bool is_depthwise_;
  bool has_columns_;
  std::array<Kernel<TransposeJob>, 3> transposes_;  ///< Of 1, 2 and 4 bytes.
  std::vector<float> scales_;                       ///< By channel, for bytes.
  std::vector<std::int8_t> zero_points_;            ///< Likewise.
  std::vector<Run> runs_;
  std::vector<std::size_t> picked_taps_;  ///< What depthwise integers pack in place of their run.
  std::size_t depth_ = 0;                 ///< Of a packed filter.
  PackedWeights arrangement_;
  std::size_t packed_bytes_ = 0;
  std::size_t lines_bytes_ = 0;
};

}  // namespace pinnace::cpu
