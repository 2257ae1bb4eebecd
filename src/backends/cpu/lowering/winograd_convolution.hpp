#pragma once

// A unit of work is a block of tiles times one panel of weights:
//
//     input ─► [position][tile][channel] ─► a product for each position
//           ─► [position][tile][column]  ─► output
//
// The panels of a block share the first of these. All of it stays in a thread's scratch memory.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "backends/cpu/lowering/channel_terms.hpp"
#include "backends/cpu/lowering/image.hpp"
#include "backends/cpu/lowering/parameters.hpp"

namespace pinnace::cpu {

/// Tiles along one axis. With a dilation, a tile's outputs lie that far apart, among other tiles'.
struct WinogradAxis {
  WinogradAxis(const ops::WindowAxis& axis, std::size_t side_of_windows);

  std::size_t inputs() const { return side + to_size(window.kernel) - 1; }
  std::size_t first_output(std::size_t tile) const {
    return tile / step * step * side + tile % step;
  }

  /// How many outputs the tile that starts at `first` has.
  std::size_t outputs(std::size_t first) const {
    return std::min(side, divide_up(to_size(window.output) - first, step));
  }

  ops::WindowAxis window;
  std::size_t side;  ///< 1 where the window is.
  std::size_t step;
  std::size_t tiles;
};

/// One way to tile a convolution.
struct WinogradTiling {
  static constexpr std::size_t kMostTilesInBlock = 64;

  WinogradTiling(const Lowering& lowering, const ImageWindow& image, std::size_t side);

  std::size_t taps() const { return to_size(y.window.kernel * x.window.kernel); }
  std::size_t positions() const { return y.inputs() * x.inputs(); }

  WinogradTile tile;
  WinogradAxis y;
  WinogradAxis x;
  std::size_t tiles;          ///< In the whole batch.
  std::size_t operand_bytes;  ///< Of an input and of a weight, as the matrix kernel reads them.

  /// Transformed weights are up to four times as large. Where they would come from memory each
  /// time, it is quicker to keep the plain ones, and to transform those on their way into cache.
  bool keeps_plain_weights;
};

class WinogradConvolution {
 public:
  WinogradConvolution(const Lowering& lowering, const ImageWindow& image,
                      const WinogradTiling& tiling, const ProductInput& input,
                      std::vector<Step>& steps);

  const char* kernel_name() const { return stored_bytes_ == 1 ? "winograd_i8" : "winograd_f32"; }
  const Parameters& parameters() const { return parameters_; }
  std::size_t units() const { return divide_up(tiling_.tiles, block_tiles_) * panels().size(); }
  std::size_t scratch_bytes() const {
    return weights_offset_ + tiling_.positions() * weights_stride_ * sizeof(float);
  }

  void operator()(const Frame& frame, std::size_t first, std::size_t end) const;

 private:
  struct Tile {
    std::size_t image;
    std::size_t y;
    std::size_t x;
  };

  const std::vector<Panel>& panels() const { return parameters_.arrangement().panels; }
  std::size_t choose_block(const Lowering& lowering) const;
  Tile tile_at(std::size_t index) const;
  void spread(const Frame& frame, std::size_t first_tile, std::size_t count) const;
  GemmJob job_for(const Panel& panel, std::size_t count) const;
  void aim(const Frame& frame, std::size_t position, std::size_t channel, GemmJob& job) const;

  // `next` is the weights of the panel that comes after.
  void multiply(const Frame& frame, const Panel& panel, std::size_t count,
                const std::byte* next) const;
  void transform_and_multiply(const Frame& frame, const Panel& panel, std::size_t count,
                              const std::byte* next) const;

  void gather(const Frame& frame, const Panel& panel, std::size_t first_tile,
              std::size_t count) const;

  WinogradTiling tiling_;
  ValueId input_;
  ValueId output_;
  std::size_t channels_;
  std::size_t output_channels_;
  std::size_t stored_bytes_;
  Parameters parameters_;
  ChannelTerms terms_;
  Kernel<WinogradWeightsJob> weigh_;
  Kernel<WinogradInputJob> spread_;
  Kernel<GemmJob> gemm_;
  Kernel<WinogradOutputJob> gather_;
  std::vector<std::byte> padding_;  ///< One pixel of it.

  std::size_t block_tiles_;
  std::size_t panel_width_;
  std::size_t stage_channels_ = 0;  ///< Whose plain weights are transformed at once.
  std::vector<std::size_t> tile_offsets_;

  // In scratch memory: elements from one position to the next, and bytes to where each part starts.
  std::size_t spread_stride_ = 0;
  std::size_t products_stride_ = 0;
  std::size_t weights_stride_ = 0;
  std::size_t products_offset_ = 0;
  std::size_t weights_offset_ = 0;
};

}  // namespace pinnace::cpu
