#include "backends/cpu/lowering/packer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

#include "backends/cpu/lowering/lowering.hpp"
#include "base/sizes.hpp"
#include "ops/elements.hpp"

namespace pinnace::cpu {
namespace {

/// Enough to fill cache lines of the panel, and few enough for the processor to follow.
constexpr std::size_t kLinesAtOnce = 16;

/// The bytes of a group for smmla. No kernel transposes those.
constexpr std::size_t kLargestUnit = 8;

/// The compiler vectorizes a loop of a fixed length.
constexpr std::size_t kStripBytes = 64;

/// Calls `visit(first, count)` for strips of `size` bytes. All counts but the last are constants.
template <class Visit>
void for_each_strip(std::size_t size, const Visit& visit) {
  std::size_t first = 0;
  for (; first + kStripBytes <= size; first += kStripBytes) {
    visit(first, std::integral_constant<std::size_t, kStripBytes>{});
  }
  visit(first, size - first);
}

std::int64_t sum_of_bytes(const std::byte* bytes, std::size_t size) {
  std::int64_t total = 0;
  for_each_strip(size, [&](std::size_t first, auto count) {
    std::int16_t sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
      sum = static_cast<std::int16_t>(sum + static_cast<std::int8_t>(bytes[first + i]));
    }
    total += sum;
  });
  return total;
}

template <class Wide, class Function>
void widen(const std::byte* bytes, std::size_t size, std::byte* to, const Function& function) {
  for_each_strip(size, [&](std::size_t first, auto count) {
    std::array<Wide, kStripBytes> strip;
    for (std::size_t i = 0; i < count; ++i) {
      strip[i] = function(static_cast<std::int8_t>(bytes[first + i]));
    }
    std::memcpy(to + first * sizeof(Wide), strip.data(), count * sizeof(Wide));
  });
}

}  // namespace

Filters Filters::of(const Shape& weights, WeightOrder order) {
  const std::size_t rank = weights.rank();
  if (order == WeightOrder::filters) {
    const std::size_t size = to_size(extent(weights, 1, rank));
    return {1, to_size(weights[0]), size, size, 1};
  }
  const std::size_t matrices = to_size(extent(weights, 0, rank - 2));
  const std::size_t rows = to_size(weights[rank - 2]);
  const std::size_t columns = to_size(weights.back());
  return order == WeightOrder::rows ? Filters{matrices, rows, columns, columns, 1}
                                    : Filters{matrices, columns, rows, 1, columns};
}

Packer::Packer(const TensorType& weights, const WeightLayout& layout, const Kernels& kernels)
    : filters_(Filters::of(weights.shape, layout.order)),
      stored_bytes_(size_of(weights.dtype)),
      lanes_(kernels.lanes),
      is_depthwise_(layout.is_depthwise),
      has_columns_(layout.order == WeightOrder::columns),
      transposes_{kernels.transpose_8, kernels.transpose_16, kernels.transpose_32} {
  for (std::size_t channel = 0; stored_bytes_ == 1 && channel < filters_.channels; ++channel) {
    const ops::Affine affine =
        ops::affine_of(weights.quantization, static_cast<std::int64_t>(channel));
    scales_.push_back(layout.is_real ? affine.scale : 1);
    zero_points_.push_back(static_cast<std::int8_t>(affine.zero_point));
  }

  if (stored_bytes_ == 1 && !layout.is_real && !(is_depthwise_ && layout.taps.empty())) {
    element_bytes_ = layout.is_narrow ? 1 : kernels.int8.element_bytes;
    group_ = is_depthwise_ ? kernels.int8.rows : kernels.int8.group;
  }
  if (is_depthwise_) {
    add_run(0, filters_.size);
    picked_taps_ = layout.taps;
    if (!picked_taps_.empty()) depth_ = picked_taps_.size();
    arrangement_ = {.panels = {{.columns = filters_.channels}},
                    .slots = round_up(filters_.channels, lanes_)};
  } else {
    const bool has_taps = layout.order == WeightOrder::filters;
    list_runs(layout, has_taps ? to_size(weights.shape.back()) : filters_.size);
    add_panels(layout.groups, kernels.panel_vectors);
  }
  const auto bytes_of_lines = [&](std::size_t lines) {
    return byte_size(DataType::uint8,
                     {static_cast<std::int64_t>(lines), static_cast<std::int64_t>(depth_),
                      static_cast<std::int64_t>(element_bytes_)});
  };
  packed_bytes_ = bytes_of_lines(arrangement_.slots);
  if (stored_bytes_ == 1 || !has_columns_) {
    lines_bytes_ = round_up(bytes_of_lines(std::min(kLinesAtOnce, filters_.channels)), kAlignment);
  }

  // Bytes have no room for a weight less its zero point.
  if (element_bytes_ == 1 && std::ranges::count(zero_points_, 0) != std::ssize(zero_points_)) {
    arrangement_.zero_points = arrangement_.by_slot<std::int32_t>(
        [&](std::size_t channel) { return zero_points_[channel]; });
  }
}

void Packer::add_run(std::size_t from, std::size_t count) {
  if (count == 0) return;
  depth_ += count;
  if (from != kNoTap && !runs_.empty() && runs_.back().from != kNoTap &&
      runs_.back().from + runs_.back().count == from) {
    runs_.back().count += count;
  } else {
    runs_.push_back({from, count});
  }
}

void Packer::list_runs(const WeightLayout& layout, std::size_t inputs) {
  for (std::size_t i = 0; i < layout.taps.size(); ++i) {
    add_run(layout.taps[i] * inputs, inputs);
    const bool ends_segment = (i + 1) % layout.taps_per_segment == 0;
    if (ends_segment) add_run(kNoTap, round_up(depth_, group_) - depth_);
  }
  arrangement_.segments = layout.taps.size() / layout.taps_per_segment;
  arrangement_.depth = round_up(layout.taps_per_segment * inputs, group_);
}

/// Splits each group's channels into panels of nearly equal width, since narrow tiles are slower.
void Packer::add_panels(std::size_t groups, std::size_t panel_vectors) {
  const std::size_t per_group = filters_.channels / groups;
  const std::size_t vectors = divide_up(per_group, lanes_);
  const std::size_t count = divide_up(vectors, panel_vectors);
  std::size_t& slots = arrangement_.slots;
  for (std::size_t group = 0; group < groups; ++group) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t first = share_start(vectors, i, count) * lanes_;
      const std::size_t end = share_start(vectors, i + 1, count) * lanes_;
      arrangement_.panels.push_back({.group = group,
                                     .channel = group * per_group + first,
                                     .columns = std::min(end, per_group) - first,
                                     .slot = slots,
                                     .byte_offset = slots * depth_ * element_bytes_,
                                     .bytes = (end - first) * depth_ * element_bytes_});
      slots += end - first;
    }
  }
}

/// Writes a run of one filter as the kernel's elements.
void Packer::convert(const std::byte* filter, std::size_t channel, Run run, std::byte* to) const {
  if (run.from == kNoTap) {
    std::memset(to, element_bytes_ == 1 ? zero_points_[channel] : 0, run.count * element_bytes_);
    return;
  }
  const std::byte* from = filter + run.from * stored_bytes_;
  if (element_bytes_ == stored_bytes_) {
    std::memcpy(to, from, run.count * stored_bytes_);
  } else if (const int zero = zero_points_[channel]; element_bytes_ == sizeof(std::int16_t)) {
    widen<std::int16_t>(from, run.count, to,
                        [=](int x) { return static_cast<std::int16_t>(x - zero); });
  } else {
    const float scale = scales_[channel];
    widen<float>(from, run.count, to, [=](int x) { return static_cast<float>(x - zero) * scale; });
  }
}

/// Writes a depthwise filter of bytes as the kernel's elements.
void Packer::pick_taps(const std::byte* filter, std::int8_t zero_point, std::byte* to) const {
  const auto write = [&]<class T>(T* elements, int offset) {
    for (const std::size_t tap : picked_taps_) {
      const int weight = tap == kNoTap ? zero_point : static_cast<std::int8_t>(filter[tap]);
      *elements++ = static_cast<T>(weight - offset);
    }
  };
  if (element_bytes_ == 1) return write(reinterpret_cast<std::int8_t*>(to), 0);
  write(reinterpret_cast<std::int16_t*>(to), zero_point);
}

void Packer::add_sums(const Source& source, std::int64_t* sums) const {
  if (!has_sums()) return;
  for (std::size_t i = 0; i < source.channels; ++i) {
    std::int64_t sum = 0;
    for (const auto [from, count] : source.runs) {
      if (from == kNoTap) continue;
      sum += sum_of_bytes(source.first + i * source.stride + from, count) -
             static_cast<std::int64_t>(count) * zero_points_[source.channel + i];
    }
    sums[source.channel + i] += sum;
  }
}

/// Writes up to kLinesAtOnce columns of a panel that is `width` wide. With a group of elements as
/// its unit, that is a transposition.
void Packer::interleave(Source source, std::size_t width, std::byte* to, std::byte* scratch) const {
  const std::size_t unit = group_ * element_bytes_;
  const bool is_ready = element_bytes_ == stored_bytes_ && source.runs.size() == 1 &&
                        source.runs[0].from == 0 && source.stride % unit == 0 &&
                        picked_taps_.empty();
  if (!is_ready) {
    for (std::size_t i = 0; i < source.channels; ++i) {
      const std::byte* filter = source.first + i * source.stride;
      std::byte* next = scratch + i * source.depth * element_bytes_;
      if (!picked_taps_.empty()) {
        pick_taps(filter, zero_points_[source.channel + i], next);
        continue;
      }
      for (const Run run : source.runs) {
        convert(filter, source.channel + i, run, next);
        next += run.count * element_bytes_;
      }
    }
    source.first = scratch;
    source.stride = source.depth * element_bytes_;
  }
  const std::size_t units = source.depth / group_;
  if (unit != kLargestUnit) {
    const Kernel<TransposeJob>& transpose = transposes_[std::countr_zero(unit)];
    return transpose.run({source.first, to, source.channels, units, source.stride / unit, width});
  }
  for (std::size_t k = 0; k < units; ++k) {
    for (std::size_t i = 0; i < source.channels; ++i) {
      std::memcpy(to + (k * width + i) * unit, source.first + i * source.stride + k * unit,
                  kLargestUnit);
    }
  }
}

void Packer::pack_filters(const std::byte* filters, const Panel& panel, std::byte* packed,
                          std::int64_t* sums, std::byte* scratch) const {
  const std::size_t stride = filters_.size * stored_bytes_;
  // Depthwise weights lie as panels of one vector would.
  const std::size_t width = is_depthwise_ ? lanes_ : round_up(panel.columns, lanes_);
  const std::size_t part_bytes = width * depth_ * element_bytes_;
  for (std::size_t part = 0; part < panel.columns; part += width, packed += part_bytes) {
    const std::size_t end = std::min(part + width, panel.columns);
    if (end - part != width) std::fill_n(packed, part_bytes, std::byte{0});
    for (std::size_t i = part; i < end; i += kLinesAtOnce) {
      const Source source{filters + i * stride,
                          stride,
                          panel.channel + i,
                          std::min(kLinesAtOnce, end - i),
                          runs_,
                          depth_};
      add_sums(source, sums);
      interleave(source, width, packed + (i - part) * group_ * element_bytes_, scratch);
    }
  }
}

void Packer::pack_depths(const std::byte* rows, std::size_t first, std::size_t count,
                         const Panel& panel, std::byte* packed, std::int64_t* sums,
                         std::byte* scratch) const {
  const std::size_t width = round_up(panel.columns, lanes_);
  const std::size_t depth = round_up(count, group_);
  const std::size_t line_bytes = width * element_bytes_;
  packed += first * line_bytes;
  rows += panel.channel * stored_bytes_;
  if (width != panel.columns) std::fill_n(packed, depth * line_bytes, std::byte{0});
  if (stored_bytes_ == sizeof(float)) {
    for (std::size_t k = 0; k < count; ++k) {
      std::memcpy(packed + k * line_bytes, rows + k * filters_.stride * sizeof(float),
                  panel.columns * sizeof(float));
    }
    return;
  }
  const std::array<Run, 2> runs{{{0, count}, {kNoTap, depth - count}}};
  std::byte* filters = scratch + lines_bytes_;
  for (std::size_t i = 0; i < panel.columns; i += kLinesAtOnce) {
    const Source source{filters,
                        count,
                        panel.channel + i,
                        std::min(kLinesAtOnce, panel.columns - i),
                        std::span(runs).first(depth == count ? 1 : 2),
                        depth};
    transposes_[0].run({rows + i, filters, count, source.channels, filters_.stride, count});
    add_sums(source, sums);
    interleave(source, width, packed + i * group_ * element_bytes_, scratch);
  }
}

void Packer::pack(const std::byte* weights, std::size_t matrix, const Panel& panel,
                  std::byte* packed, std::int64_t* sums, std::byte* scratch) const {
  const std::byte* from = weights + matrix * filters_.channels * filters_.size * stored_bytes_;
  if (has_columns_) return pack_depths(from, 0, filters_.size, panel, packed, sums, scratch);
  pack_filters(from + panel.channel * filters_.size * stored_bytes_, panel, packed, sums, scratch);
}

}  // namespace pinnace::cpu
