#include "backends/cpu/lowering/winograd_convolution.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>

namespace pinnace::cpu {
namespace {

constexpr std::size_t kProductBytes = 4;

// These set the order of the sums, so they follow no cache's size: all machines get the same bits.
// Transformed weights of more bytes than the first two are not kept, however many tiles use them.
constexpr std::size_t kFarLineBytes = 1 << 20;
constexpr std::size_t kFarSquareBytes = 4 << 20;
constexpr std::size_t kLinesInStage = 1280;  ///< Of a panel, in all its positions.

/// At least `bytes`, in an odd number of cache lines, so that positions fall in different sets.
std::size_t in_odd_lines(std::size_t bytes) {
  return (divide_up(bytes, kAlignment) | 1) * kAlignment;
}

WeightLayout layout_for(const WinogradTiling& tiling) {
  WeightLayout layout{.taps = std::vector<std::size_t>(tiling.taps()),
                      .winograd_side = tiling.keeps_plain_weights ? 0 : tiling.tile.side};
  std::iota(layout.taps.begin(), layout.taps.end(), 0);
  return layout;
}

}  // namespace

WinogradAxis::WinogradAxis(const ops::WindowAxis& axis, std::size_t side_of_windows)
    : window(axis),
      side(axis.kernel == 1 ? 1 : side_of_windows),
      step(axis.kernel == 1 ? 1 : to_size(axis.dilation)),
      tiles(to_size(axis.output) / (side * step) * step +
            std::min(step, to_size(axis.output) % (side * step))) {}

WinogradTiling::WinogradTiling(const Lowering& lowering, const ImageWindow& image, std::size_t side)
    : tile{side, image.y.kernel == 1 || image.x.kernel == 1},
      y(image.y, side),
      x(image.x, side),
      tiles(image.batch * y.tiles * x.tiles),
      operand_bytes(lowering.is_float() ? sizeof(float) : lowering.kernels.int8.element_bytes),
      keeps_plain_weights(lowering.is_float() &&
                          (tiles <= kMostTilesInBlock ||
                           byte_size(lowering.input_type(1)) / taps() >
                               (tile.is_line ? kFarLineBytes : kFarSquareBytes) / positions())) {}

WinogradConvolution::WinogradConvolution(const Lowering& lowering, const ImageWindow& image,
                                         const WinogradTiling& tiling, const ProductInput& input,
                                         std::vector<Step>& steps)
    : tiling_(tiling),
      input_(input.values),
      output_(lowering.output()),
      channels_(image.channels),
      output_channels_(to_size(lowering.output_type().shape.back())),
      stored_bytes_(size_of(lowering.input_type().dtype)),
      parameters_(lowering, input, layout_for(tiling), steps),
      terms_(lowering, input.numbers, parameters_.arrangement()),
      weigh_(lowering.kernels.winograd_weights_f32),
      spread_(
          lowering.pick(lowering.kernels.winograd_input_f32, lowering.kernels.winograd_input_i8)),
      gemm_(lowering.pick(lowering.kernels.gemm_f32, lowering.kernels.gemm_i32)),
      gather_(
          lowering.pick(lowering.kernels.winograd_output_f32, lowering.kernels.winograd_output_i8)),
      padding_(image.channels * stored_bytes_, static_cast<std::byte>(input.zero_point)),
      block_tiles_(choose_block(lowering)),
      panel_width_(round_up(std::ranges::max(panels(), {}, &Panel::columns).columns,
                            lowering.kernels.lanes)) {
  const std::size_t operand_bytes = tiling.operand_bytes;
  const std::size_t positions = tiling.positions();
  const std::size_t pitch = round_up(parameters_.arrangement().depth, lowering.kernels.lanes);
  for (std::size_t tile = 0; tile < block_tiles_; ++tile) tile_offsets_.push_back(tile * pitch);
  spread_stride_ = in_odd_lines(block_tiles_ * pitch * operand_bytes) / operand_bytes;
  products_stride_ = in_odd_lines(block_tiles_ * panel_width_ * kProductBytes) / kProductBytes;
  products_offset_ = positions * spread_stride_ * operand_bytes;
  weights_offset_ = products_offset_ + positions * products_stride_ * kProductBytes;
  if (!tiling.keeps_plain_weights) return;
  const std::size_t line_bytes = panel_width_ * sizeof(float);
  stage_channels_ = even_piece(channels_, std::bit_floor(kLinesInStage / positions));
  weights_stride_ = in_odd_lines(stage_channels_ * line_bytes) / sizeof(float);
}

/// Enough tiles to repay a pass over the weights, and otherwise few, to stay in cache.
std::size_t WinogradConvolution::choose_block(const Lowering& lowering) const {
  const bool has_costly_weights =
      tiling_.keeps_plain_weights || parameters_.matrix_bytes() > 4 * lowering.cache_bytes;
  std::size_t most = has_costly_weights ? WinogradTiling::kMostTilesInBlock : 24;
  if (lowering.threads > 1) {
    const std::size_t blocks = divide_up(
        tiling_.keeps_plain_weights ? lowering.threads : 2 * lowering.threads, panels().size());
    most = std::clamp<std::size_t>(divide_up(tiling_.tiles, blocks), 6, most);
  }
  return even_piece(tiling_.tiles, most);
}

WinogradConvolution::Tile WinogradConvolution::tile_at(std::size_t index) const {
  const std::size_t row = index / tiling_.x.tiles;
  return {row / tiling_.y.tiles, tiling_.y.first_output(row % tiling_.y.tiles),
          tiling_.x.first_output(index % tiling_.x.tiles)};
}

void WinogradConvolution::operator()(const Frame& frame, std::size_t first, std::size_t end) const {
  for (std::size_t unit = first; unit < end; ++unit) {
    const std::size_t first_tile = unit / panels().size() * block_tiles_;
    const std::size_t count = std::min(block_tiles_, tiling_.tiles - first_tile);
    const Panel& panel = panels()[unit % panels().size()];
    if (frame.held.change_to(this, first_tile)) spread(frame, first_tile, count);
    const bool starts_again = &panel == &panels().back() && first_tile + count < tiling_.tiles;
    const std::byte* next = starts_again ? parameters_.weights(frame, panels().front())
                                         : parameters_.weights(frame, panel) + panel.bytes;
    tiling_.keeps_plain_weights ? transform_and_multiply(frame, panel, count, next)
                                : multiply(frame, panel, count, next);
    gather(frame, panel, first_tile, count);
  }
}

void WinogradConvolution::spread(const Frame& frame, std::size_t first_tile,
                                 std::size_t count) const {
  const WinogradAxis& down = tiling_.y;
  const WinogradAxis& across = tiling_.x;
  const std::size_t pixel_bytes = channels_ * stored_bytes_;
  const std::size_t height = to_size(down.window.input);
  const std::size_t width = to_size(across.window.input);
  const std::byte* input = frame.read(input_);
  std::array<const void*, (kLargestWinogradSide + 2) * (kLargestWinogradSide + 2)> pixels{};
  for (std::size_t i = 0; i < count; ++i) {
    const Tile tile = tile_at(first_tile + i);
    const void** pixel = pixels.data();
    // What lies above or left of the image wraps around.
    const std::size_t left = to_size(start_of(across.window, tile.x));
    std::size_t y = to_size(start_of(down.window, tile.y));
    for (std::size_t row = down.inputs(); row != 0; --row, y += down.step) {
      const std::size_t start = (tile.image * height + y) * width;
      for (std::size_t x = left, column = across.inputs(); column != 0;
           --column, x += across.step) {
        *pixel++ = y < height && x < width ? input + (start + x) * pixel_bytes : padding_.data();
      }
    }
    spread_.run({tiling_.tile, pixels.data(), channels_,
                 frame.scratch + tile_offsets_[i] * tiling_.operand_bytes, spread_stride_});
  }
}

GemmJob WinogradConvolution::job_for(const Panel& panel, std::size_t count) const {
  static constexpr std::size_t kOneSegment = 0;
  constexpr Bounds kAnyFloat;
  return {.row_offsets = tile_offsets_.data(),
          .rows = count,
          .segment_offsets = &kOneSegment,
          .segments = 1,
          .depth = parameters_.arrangement().depth,
          .columns = panel.columns,
          .epilogue = {.output = {kAnyFloat.min, kAnyFloat.max}},
          .output_stride = panel_width_};
}

/// Points `job` at one position's inputs from `channel` on, and at its products.
void WinogradConvolution::aim(const Frame& frame, std::size_t position, std::size_t channel,
                              GemmJob& job) const {
  job.input = frame.scratch + (position * spread_stride_ + channel) * tiling_.operand_bytes;
  job.output = frame.scratch + products_offset_ + position * products_stride_ * kProductBytes;
  job.bias = channel == 0 ? nullptr : job.output;
  job.bias_stride = channel == 0 ? 0 : panel_width_;
}

void WinogradConvolution::multiply(const Frame& frame, const Panel& panel, std::size_t count,
                                   const std::byte* next) const {
  const std::size_t positions = tiling_.positions();
  const std::byte* packed = parameters_.weights(frame, panel);
  GemmJob job = job_for(panel, count);
  job.upcoming_bytes = panel.bytes / positions;
  for (std::size_t position = 0; position < positions; ++position) {
    aim(frame, position, 0, job);
    job.weights = std::exchange(packed, packed + job.upcoming_bytes);
    job.upcoming = reinterpret_cast<std::uintptr_t>(position + 1 < positions ? packed : next);
    gemm_.run(job);
  }
}

void WinogradConvolution::transform_and_multiply(const Frame& frame, const Panel& panel,
                                                 std::size_t count, const std::byte* next) const {
  const std::size_t positions = tiling_.positions();
  const std::size_t tap_bytes = panel.bytes / tiling_.taps();
  const std::size_t line_bytes = tap_bytes / channels_;
  const std::byte* plain = parameters_.weights(frame, panel);
  auto* transformed = reinterpret_cast<float*>(frame.scratch + weights_offset_);
  // Meanwhile the products fetch the next stage, each a part of one tap.
  const std::size_t parts = positions / tiling_.taps();
  GemmJob job = job_for(panel, count);
  for (std::size_t channel = 0; channel < channels_; channel += job.depth) {
    job.depth = std::min(stage_channels_, channels_ - channel);
    weigh_.run({tiling_.tile, plain + channel * line_bytes, tap_bytes / sizeof(float),
                job.depth * line_bytes / sizeof(float), transformed, weights_stride_});
    const std::size_t end = channel + job.depth;
    const auto coming =
        reinterpret_cast<std::uintptr_t>(end < channels_ ? plain + end * line_bytes : next);
    for (std::size_t position = 0; position < positions; ++position) {
      const std::size_t tap = position / parts;
      aim(frame, position, channel, job);
      job.weights = transformed + position * weights_stride_;
      job.upcoming_bytes = tap < tiling_.taps() ? stage_channels_ * line_bytes / parts : 0;
      job.upcoming = coming + tap * tap_bytes + position % parts * job.upcoming_bytes;
      gemm_.run(job);
    }
  }
}

void WinogradConvolution::gather(const Frame& frame, const Panel& panel, std::size_t first_tile,
                                 std::size_t count) const {
  const std::size_t height = to_size(tiling_.y.window.output);
  const std::size_t width = to_size(tiling_.x.window.output);
  const std::size_t pixel_bytes = output_channels_ * stored_bytes_;
  const std::size_t row_step = tiling_.y.step * width;
  const std::size_t column_step = tiling_.x.step;
  const bool is_level = tiling_.y.side == 1;  // The kernel takes a line as a column.
  std::byte* output = frame.write(output_) + panel.channel * stored_bytes_;
  WinogradOutputJob job{.tile = tiling_.tile,
                        .position_stride = products_stride_,
                        .columns = panel.columns,
                        .bias = parameters_.bias(frame, panel),
                        .row_step = is_level ? column_step : row_step,
                        .column_step = column_step,
                        .epilogue = terms_.epilogue(frame, panel, 0, 1),
                        .output = output,
                        .output_stride = output_channels_};
  for (std::size_t i = 0; i < count; ++i) {
    const Tile tile = tile_at(first_tile + i);
    const std::size_t rows = tiling_.y.outputs(tile.y);
    const std::size_t columns = tiling_.x.outputs(tile.x);
    job.products = frame.scratch + products_offset_ + i * panel_width_ * kProductBytes;
    job.first_pixel = (tile.image * height + tile.y) * width + tile.x;
    job.rows = is_level ? columns : rows;
    job.width = is_level ? rows : columns;
    gather_.run(job);
    for (std::size_t row = 0; terms_.has_activation() && row < rows; ++row) {
      terms_.activate(output + (job.first_pixel + row * row_step) * pixel_bytes, columns,
                      panel.columns, column_step * output_channels_);
    }
  }
}

}  // namespace pinnace::cpu
