#pragma once

#include <cstddef>
#include <vector>

#include "backends/cpu/lowering/channel_terms.hpp"
#include "backends/cpu/lowering/image.hpp"

namespace pinnace::cpu {

/// Where results go: output (n, y, x) is the pixel first + n * image + y * row + x * column.
struct OutputGrid {
  std::size_t first;
  std::size_t image;
  std::size_t row;
  std::size_t column;
};

/// A convolution as matrix products, with no im2col buffer.
///
/// The output is cut into blocks of pixels, and a unit of work is one block times one panel of
/// weights. The kernel reads each pixel's window where it lies, by offsets. Where a block needs
/// padding or wider integers, the patch of input under it is first staged in scratch memory: once,
/// and not once for each tap.
class GemmConvolution {
 public:
  /// `taps` are those of the weights that make up `image`'s window, row by row.
  GemmConvolution(const Lowering& lowering, const ImageWindow& image, const OutputGrid& grid,
                  std::size_t groups, std::vector<std::size_t> taps);

  const char* kernel_name() const { return gemm_.name; }
  std::size_t units() const;
  std::size_t scratch_bytes() const;
  double cycles() const { return cycles_; }
  void run(const Frame& frame, std::size_t first, std::size_t end) const;

 private:
  /// A rectangle of outputs: whole rows, or a part of one.
  struct Block {
    std::size_t image;
    std::size_t y;
    std::size_t x;
    std::size_t height;
    std::size_t width;
  };

  void choose_block(std::size_t threads);
  void list_offsets(bool has_row_segments);
  Block block_at(std::size_t index) const;
  std::size_t patch_rows(std::size_t block_height) const;
  std::size_t patch_columns(std::size_t block_width) const;
  const std::byte* pixel_at(const Frame& frame, std::size_t image, std::int64_t y,
                            std::int64_t x) const;
  const std::byte* find_patch(const Frame& frame, const Block& block) const;
  void stage_patch(const Frame& frame, const Block& block) const;
  void pad(std::byte* to, std::size_t pixels) const;

  ImageWindow image_;
  OutputGrid grid_;
  ValueId input_;
  ValueId output_;
  std::size_t group_channels_;
  std::size_t output_channels_;
  const PackedWeights& weights_;
  ChannelTerms terms_;
  Kernel<GemmJob> gemm_;
  Kernel<ConvertJob> stage_;

  std::size_t stored_bytes_;  ///< Of an input or output element.
  std::size_t staged_bytes_;  ///< Of an element as the kernel reads it.
  int zero_point_;
  bool is_staged_ = false;
  double cycles_ = 0;

  std::size_t block_height_ = 1;
  std::size_t block_width_ = 1;
  std::size_t row_pitch_ = 0;  ///< Elements from one row of a patch to the next.
  std::size_t row_step_ = 1;   ///< Input rows from one row of a patch to the next.
  std::vector<std::size_t> pixel_offsets_;
  std::vector<std::size_t> segment_offsets_;
};

}  // namespace pinnace::cpu
