#include "backends/cpu/lowering/gemm_convolution.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// Blocks cut from a row are a multiple of this, which whole tiles cover.
constexpr std::size_t kBlockQuantum = 24;

/// Weights up to this size stay in cache from one block to the next, so blocks can be small enough
/// for their inputs and outputs to stay in the first level.
constexpr std::size_t kCachedWeightBytes = 128 << 10;
constexpr std::size_t kSmallBlockPixels = 96;

/// Larger weights stream in again for each block, so blocks grow until their input is this size.
constexpr std::size_t kLargeBlockBytes = 256 << 10;
constexpr std::size_t kLargeBlockPixels = 480;

constexpr std::int64_t kMostPatchBytes = 64 << 20;

/// Whether the taps of one row of the window are neighbours in memory, and so form one segment.
bool has_row_segments(const ImageWindow& image, std::size_t groups) {
  return groups == 1 && image.x.dilation == 1 && image.x.kernel > 0;
}

const PackedWeights& packed_weights(const Lowering& lowering, const ImageWindow& image,
                                    std::size_t groups, std::vector<std::size_t> taps) {
  const WeightLayout layout{
      .weights = lowering.input(1),
      .groups = groups,
      .taps = std::move(taps),
      .taps_per_segment = has_row_segments(image, groups) ? to_size(image.x.kernel) : 1};
  return lowering.weights.get(lowering.graph, layout, lowering.kernels);
}

/// The inputs that `outputs` neighbouring windows span.
std::int64_t span_of(const ops::WindowAxis& axis, std::int64_t outputs) {
  return (outputs - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
}

std::int64_t start_of(const ops::WindowAxis& axis, std::size_t output) {
  return static_cast<std::int64_t>(output) * axis.stride - axis.pad_before;
}

bool reads_padding(const ops::WindowAxis& axis) {
  return axis.pad_before > 0 || span_of(axis, axis.output) - axis.pad_before > axis.input;
}

/// The size of nearly equal pieces of `total`, each no larger than `most`.
std::size_t even_piece(std::size_t total, std::size_t most) {
  return divide_up(total, divide_up(total, most));
}

}  // namespace

GemmConvolution::GemmConvolution(const Lowering& lowering, const ImageWindow& image,
                                 const OutputGrid& grid, std::size_t groups,
                                 std::vector<std::size_t> taps)
    : image_(image),
      grid_(grid),
      input_(lowering.input()),
      output_(lowering.output()),
      group_channels_(image.channels / groups),
      output_channels_(to_size(lowering.output_type().shape.back())),
      weights_(packed_weights(lowering, image, groups, std::move(taps))),
      terms_(lowering, weights_),
      gemm_(lowering.pick(lowering.kernels.gemm_f32, lowering.kernels.gemm_i8)),
      stage_(lowering.kernels.stage_i8),
      stored_bytes_(size_of(lowering.input_type().dtype)),
      staged_bytes_(lowering.is_float() ? stored_bytes_ : lowering.kernels.int8.element_bytes),
      zero_point_(static_cast<int>(zero_point_of(lowering.input_type()))) {
  const bool row_segments = has_row_segments(image, groups);
  // A depth that was rounded up reads past its last element, which only scratch memory allows.
  const bool reads_past =
      weights_.depth != group_channels_ * (row_segments ? to_size(image.x.kernel) : 1);
  is_staged_ = weights_.segments > 0 && (staged_bytes_ != stored_bytes_ || reads_past ||
                                         reads_padding(image.y) || reads_padding(image.x));
  choose_block(lowering.threads);
  list_offsets(row_segments);

  const std::size_t results = image.output_rows() * to_size(image.x.output) * weights_.slots;
  cycles_ =
      lowering.cycles(results, 0.5 * static_cast<double>(weights_.segments * weights_.depth) + 3);
}

void GemmConvolution::choose_block(std::size_t threads) {
  const std::size_t height = to_size(image_.y.output);
  const std::size_t width = to_size(image_.x.output);
  std::size_t pixels = kSmallBlockPixels;
  if (weights_.data.size() > kCachedWeightBytes) {
    pixels = std::clamp(kLargeBlockBytes / (image_.channels * staged_bytes_), kSmallBlockPixels,
                        kLargeBlockPixels);
  }
  if (threads > 1) {
    const std::size_t blocks_wanted = divide_up(2 * threads, weights_.panels.size());
    pixels = std::min(pixels, divide_up(image_.batch * height * width, blocks_wanted));
  }
  pixels = round_up(pixels, kBlockQuantum);

  block_width_ = std::min(width, round_up(even_piece(width, pixels), kBlockQuantum));
  const bool can_span_rows = grid_.row == width * grid_.column && image_.y.dilation == 1;
  if (can_span_rows && 2 * width <= pixels) block_height_ = even_piece(height, pixels / width);
}

void GemmConvolution::list_offsets(bool has_row_segments) {
  const std::size_t dilation_y = to_size(image_.y.dilation);
  row_pitch_ = image_.row_size();
  if (is_staged_) {
    row_step_ = dilation_y;  // Leaves out the rows between a dilated window's taps.
    row_pitch_ = patch_columns(block_width_) * image_.channels;
    if (static_cast<double>(patch_rows(block_height_)) *
            static_cast<double>(row_pitch_ * staged_bytes_) >
        kMostPatchBytes) {
      fail(ErrorCode::unsupported, "its window spans more than {} MiB", kMostPatchBytes >> 20);
    }
  }
  for (std::size_t y = 0; y < block_height_; ++y) {
    for (std::size_t x = 0; x < block_width_; ++x) {
      pixel_offsets_.push_back(y * to_size(image_.y.stride) * row_pitch_ +
                               x * to_size(image_.x.stride) * image_.channels);
    }
  }
  const std::size_t per_row = has_row_segments ? 1 : to_size(image_.x.kernel);
  for (std::size_t segment = 0; segment < weights_.segments; ++segment) {
    segment_offsets_.push_back(segment / per_row * (dilation_y / row_step_) * row_pitch_ +
                               segment % per_row * to_size(image_.x.dilation) * image_.channels);
  }
}

std::size_t GemmConvolution::patch_rows(std::size_t block_height) const {
  return (block_height - 1) * to_size(image_.y.stride) + to_size(image_.y.kernel);
}

std::size_t GemmConvolution::patch_columns(std::size_t block_width) const {
  return to_size(span_of(image_.x, static_cast<std::int64_t>(block_width)));
}

std::size_t GemmConvolution::units() const {
  return image_.batch * divide_up(to_size(image_.y.output), block_height_) *
         divide_up(to_size(image_.x.output), block_width_) * weights_.panels.size();
}

std::size_t GemmConvolution::scratch_bytes() const {
  // What lies past the patch is multiplied by zeros, so it need only exist.
  constexpr std::size_t kSlack = sizeof(std::int32_t);
  return is_staged_ ? patch_rows(block_height_) * row_pitch_ * staged_bytes_ + kSlack : 0;
}

GemmConvolution::Block GemmConvolution::block_at(std::size_t index) const {
  const std::size_t height = to_size(image_.y.output);
  const std::size_t width = to_size(image_.x.output);
  const std::size_t across = divide_up(width, block_width_);
  const std::size_t down = divide_up(height, block_height_);
  const std::size_t y = index / across % down * block_height_;
  const std::size_t x = index % across * block_width_;
  return {index / across / down, y, x, std::min(block_height_, height - y),
          std::min(block_width_, width - x)};
}

void GemmConvolution::pad(std::byte* to, std::size_t pixels) const {
  const std::size_t count = pixels * image_.channels;
  if (staged_bytes_ == sizeof(std::int16_t)) {
    std::fill_n(reinterpret_cast<std::int16_t*>(to), count, static_cast<std::int16_t>(zero_point_));
  } else if (count != 0) {
    std::memset(to, zero_point_, count * staged_bytes_);
  }
}

void GemmConvolution::stage_patch(const Frame& frame, const Block& block) const {
  const std::int64_t left = start_of(image_.x, block.x);
  const auto columns = static_cast<std::int64_t>(patch_columns(block.width));
  const std::int64_t first = std::clamp<std::int64_t>(-left, 0, columns);
  const std::int64_t end = std::clamp(image_.x.input - left, first, columns);
  const std::size_t count = to_size(end - first) * image_.channels;
  const std::size_t pixel_bytes = image_.channels * staged_bytes_;

  for (std::size_t row = 0; row < patch_rows(block.height); ++row) {
    std::byte* to = frame.scratch + row * row_pitch_ * staged_bytes_;
    const std::int64_t y = start_of(image_.y, block.y) + static_cast<std::int64_t>(row * row_step_);
    if (y < 0 || y >= image_.y.input || count == 0) {
      pad(to, to_size(columns));
      continue;
    }
    const std::byte* from = pixel_at(frame, block.image, y, left + first);
    pad(to, to_size(first));
    if (stored_bytes_ == sizeof(float)) {
      std::memcpy(to + to_size(first) * pixel_bytes, from, count * sizeof(float));
    } else {
      stage_.run({.input = from, .count = count, .output = to + to_size(first) * pixel_bytes});
    }
    pad(to + to_size(end) * pixel_bytes, to_size(columns - end));
  }
}

const std::byte* GemmConvolution::pixel_at(const Frame& frame, std::size_t image, std::int64_t y,
                                           std::int64_t x) const {
  const std::size_t row = image * to_size(image_.y.input) + to_size(y);
  return frame.read(input_) +
         (row * image_.row_size() + to_size(x) * image_.channels) * stored_bytes_;
}

const std::byte* GemmConvolution::find_patch(const Frame& frame, const Block& block) const {
  if (weights_.segments == 0) return frame.read(input_);  // The result is the bias alone.
  if (!is_staged_) {
    return pixel_at(frame, block.image, start_of(image_.y, block.y), start_of(image_.x, block.x));
  }
  stage_patch(frame, block);
  return frame.scratch;
}

void GemmConvolution::run(const Frame& frame, std::size_t first, std::size_t end) const {
  const std::size_t panels = weights_.panels.size();
  std::byte* output = frame.write(output_);
  for (std::size_t index = first / panels, unit = first; unit < end; ++index) {
    const Block block = block_at(index);
    const std::byte* patch = find_patch(frame, block);
    const std::size_t pixel =
        grid_.first + block.image * grid_.image + block.y * grid_.row + block.x * grid_.column;
    for (; unit < std::min(end, (index + 1) * panels); ++unit) {
      const Panel& panel = weights_.panels[unit - index * panels];
      gemm_.run({.input = patch + panel.group * group_channels_ * staged_bytes_,
                 .row_offsets = pixel_offsets_.data(),
                 .rows = block.height * block.width,
                 .segment_offsets = segment_offsets_.data(),
                 .segments = weights_.segments,
                 .depth = weights_.depth,
                 .weights = weights_.data.data() + panel.byte_offset,
                 .weight_zero_points =
                     weights_.zero_points.empty() ? nullptr : &weights_.zero_points[panel.slot],
                 .bias = terms_.bias(panel),
                 .columns = panel.columns,
                 .epilogue = terms_.epilogue(frame, panel, pixel, grid_.column),
                 .output = output + (pixel * output_channels_ + panel.channel) * stored_bytes_,
                 .output_stride = grid_.column * output_channels_});
    }
  }
}

}  // namespace pinnace::cpu
