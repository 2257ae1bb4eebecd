#include "backends/cpu/lowering/patches.hpp"

#include <algorithm>
#include <cstring>

#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

bool reads_padding(const ops::WindowAxis& axis) {
  return axis.pad_before > 0 || span_of(axis, axis.output) - axis.pad_before > axis.input;
}

}  // namespace

bool has_row_segments(const Product& product) {
  return product.groups == 1 && product.image.x.dilation == 1 && product.image.x.kernel > 0;
}

void check_patch_size(double bytes) {
  constexpr std::int64_t kMostBytes = 64 << 20;
  if (bytes > kMostBytes) {
    fail(ErrorCode::unsupported, "its window spans more than {} MiB", kMostBytes >> 20);
  }
}

void fill_padding(std::byte* to, std::size_t count, std::size_t element_bytes, int value) {
  if (element_bytes == sizeof(std::int16_t)) {
    // The compiler vectorizes only a loop of a fixed length.
    constexpr std::size_t kStrip = 16;
    auto* words = reinterpret_cast<std::int16_t*>(to);
    for (; count >= kStrip; count -= kStrip) {
      words = std::fill_n(words, kStrip, static_cast<std::int16_t>(value));
    }
    std::fill_n(words, count, static_cast<std::int16_t>(value));
  } else if (count != 0) {
    std::memset(to, value, count * element_bytes);
  }
}

Patches::Patches(const Lowering& lowering, const ProductInput& input, const Product& product,
                 const PackedWeights& weights, const Block& largest)
    : image_(product.image),
      z_(product.z),
      stage_(lowering.kernels.stage_i8),
      stored_bytes_(size_of(lowering.graph.type(input.values).dtype)),
      staged_bytes_(input.is_integer() ? lowering.kernels.int8.element_bytes : stored_bytes_),
      offset_(input.is_integer() ? lowering.kernels.int8.offset : 0) {
  // A depth that was rounded up reads past its last element, which only scratch memory allows.
  const std::size_t taps = has_row_segments(product) ? to_size(image_.x.kernel) : 1;
  const bool reads_past = weights.depth != image_.channels / product.groups * taps;
  is_staged_ = weights.segments > 0 &&
               (staged_bytes_ != stored_bytes_ || offset_ != 0 || reads_past || reads_padding(z_) ||
                reads_padding(image_.y) || reads_padding(image_.x));
  list_offsets(product, weights.segments, largest);
}

void Patches::list_offsets(const Product& product, std::size_t segments, const Block& largest) {
  const std::size_t dilation_y = to_size(image_.y.dilation);
  row_pitch_ = image_.row_size();
  slice_pitch_ = to_size(z_.dilation * image_.y.input) * row_pitch_;
  if (is_staged_) {
    row_step_ = dilation_y;  // Leaves out the rows between a dilated window's taps.
    row_pitch_ = columns_under(largest) * image_.channels;
    slice_pitch_ = rows_under(largest) * row_pitch_;
    check_patch_size(static_cast<double>(rows_under(largest)) * static_cast<double>(z_.kernel) *
                     static_cast<double>(row_pitch_ * staged_bytes_));
  }
  for (std::size_t y = 0; y < largest.height; ++y) {
    for (std::size_t x = 0; x < largest.width; ++x) {
      pixel_offsets_.push_back(y * to_size(image_.y.stride) * row_pitch_ +
                               x * to_size(image_.x.stride) * image_.channels);
    }
  }
  const std::size_t per_row = has_row_segments(product) ? 1 : to_size(image_.x.kernel);
  for (std::size_t segment = 0; segment < segments; ++segment) {
    const std::size_t row = segment / per_row;
    segment_offsets_.push_back(row / to_size(image_.y.kernel) * slice_pitch_ +
                               row % to_size(image_.y.kernel) * (dilation_y / row_step_) *
                                   row_pitch_ +
                               segment % per_row * to_size(image_.x.dilation) * image_.channels);
  }
}

std::size_t Patches::rows_under(const Block& block) const {
  return (block.height - 1) * to_size(image_.y.stride) + to_size(image_.y.kernel);
}

std::size_t Patches::columns_under(const Block& block) const {
  return to_size(span_of(image_.x, static_cast<std::int64_t>(block.width)));
}

std::size_t Patches::bytes() const {
  // What lies past the patch is multiplied by zeros, so it need only exist.
  constexpr std::size_t kSlack = sizeof(std::int64_t);
  if (!is_staged_) return 0;
  return round_up(to_size(z_.kernel) * slice_pitch_ * staged_bytes_ + kSlack, kAlignment);
}

const std::byte* Patches::pixel_at(const std::byte* input, std::size_t image, std::int64_t z,
                                   std::int64_t y, std::int64_t x) const {
  const std::size_t slice = image * to_size(z_.input) + to_size(z);
  const std::size_t row = slice * to_size(image_.y.input) + to_size(y);
  return input + (row * image_.row_size() + to_size(x) * image_.channels) * stored_bytes_;
}

const std::byte* Patches::find(const std::byte* input, const Block& block,
                               const std::byte* scratch) const {
  if (is_staged_) return scratch;
  if (segment_offsets_.empty()) return input;  // The result is the bias alone.
  return pixel_at(input, block.image, start_of(z_, block.z), start_of(image_.y, block.y),
                  start_of(image_.x, block.x));
}

void Patches::stage(const std::byte* input, int zero_point, const Block& block,
                    std::byte* scratch) const {
  if (!is_staged_) return;
  for (std::int64_t tap = 0; tap < z_.kernel; ++tap) {
    stage_slice(input, zero_point + offset_, block, start_of(z_, block.z) + tap * z_.dilation,
                scratch + to_size(tap) * slice_pitch_ * staged_bytes_);
  }
}

void Patches::stage_slice(const std::byte* input, int padding, const Block& block, std::int64_t z,
                          std::byte* slice) const {
  const Columns columns = Columns::under(image_.x, block.x, block.width);
  const std::size_t count = z < 0 || z >= z_.input ? 0 : columns.inside * image_.channels;
  const std::size_t pixel_bytes = image_.channels * staged_bytes_;
  const auto pad = [&](std::byte* to, std::size_t pixels) {
    fill_padding(to, pixels * image_.channels, staged_bytes_, padding);
  };

  for (std::size_t row = 0; row < rows_under(block); ++row) {
    std::byte* to = slice + row * row_pitch_ * staged_bytes_;
    const std::int64_t y = start_of(image_.y, block.y) + static_cast<std::int64_t>(row * row_step_);
    if (y < 0 || y >= image_.y.input || count == 0) {
      pad(to, columns.before + columns.inside + columns.after);
      continue;
    }
    const std::byte* from = pixel_at(input, block.image, z, y, columns.first_inside);
    pad(to, columns.before);
    to += columns.before * pixel_bytes;
    if (stored_bytes_ == 1) {
      stage_.run({.input = from, .count = count, .output = to});
    } else {
      std::memcpy(to, from, count * stored_bytes_);
    }
    pad(to + columns.inside * pixel_bytes, columns.after);
  }
}

}  // namespace pinnace::cpu
