#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/cpu/lowering/channel_terms.hpp"
#include "backends/cpu/lowering/parameters.hpp"
#include "backends/cpu/lowering/patches.hpp"

namespace pinnace::cpu {

/// A convolution as matrix products, with no im2col buffer.
///
/// The output is cut into blocks of pixels, and a unit of work is one block times one panel of
/// weights. A panel that is too deep for the cache goes in stages, each of which starts from the
/// sums that the one before has left.
class GemmConvolution {
 public:
  /// Appends to `steps` what must run before it.
  GemmConvolution(const Lowering& lowering, const ProductInput& input, const Product& product,
                  std::vector<Step>& steps);

  const char* kernel_name() const { return gemm_.name; }
  const Parameters& parameters() const { return parameters_; }
  std::size_t units() const { return blocks_ * weights().panels.size(); }
  std::size_t scratch_bytes() const { return parts() * part_bytes_ + widened_bytes_; }
  double cycles() const { return cycles_; }
  void run(const Frame& frame, std::size_t first, std::size_t end) const;

  /// Makes any of the output's pixels instead, if it has two spatial axes: whole rows of one image.
  void run_pixels(const Frame& frame, std::size_t first, std::size_t end) const;

 private:
  /// Whole segments of a panel, or a part of one.
  struct Stage {
    std::size_t segment;
    std::size_t segments;
    std::size_t first;  ///< Along the depth.
    std::size_t depth;
  };

  /// The memory for the input's values, or for its high bytes if it has them apart.
  struct Part {
    const std::byte* patch;
    std::int32_t* row_sums;
    std::byte* sums;
  };
  using Parts = std::array<Part, 2>;

  /// Does a job, and may keep sums at `sums` meanwhile.
  using Method = void (GemmConvolution::*)(const GemmJob& job, std::byte* sums) const;

  const PackedWeights& weights() const { return parameters_.arrangement(); }
  std::size_t parts() const { return input_.high_bytes == kNoValue ? 1 : 2; }
  Block choose_block(const Lowering& lowering) const;
  void list_stages(std::size_t cache_bytes);
  Block block_at(std::size_t index) const;
  Parts prepare(const Frame& frame, std::size_t index, const Block& block) const;
  /// `index` tells a block from the others.
  void run_block(const Frame& frame, const Block& block, std::size_t index,
                 std::span<const Panel> panels) const;
  void sum_rows(const Block& block, const Parts& parts, std::size_t group) const;
  const Kernel<GemmJob>* choose_streams(const Lowering& lowering) const;
  bool can_stream(std::span<const Panel> panels) const;
  void stream(const Frame& frame, const Block& block, Parts parts,
              std::span<const Panel, kStreams> panels, GemmJob& job) const;
  void multiply(Method method, const Frame& frame, const Block& block, const Parts& parts,
                const Panel& panel, bool starts_again, GemmJob& job) const;
  bool widens_in_tiles(const Block& block) const;
  void multiply_narrow(const GemmJob& whole, std::byte* sums) const;
  void finish_sums(const GemmJob& whole, std::byte* sums) const;
  void multiply_in_stages(const GemmJob& whole, std::byte* sums) const;
  /// Does `job`, whose rows start at `row` of the block, by way of bare sums.
  void multiply_and_rescale(Method method, GemmJob job, const Parts& parts, std::size_t row,
                            const RowScale* row_scales) const;

  const Kernels* kernels_;
  ImageWindow image_;
  std::size_t slices_;  ///< Of the output, in each image.
  OutputGrid grid_;
  std::vector<std::size_t> matrices_;
  ProductInput input_;
  ValueId output_;
  std::size_t group_channels_;
  std::size_t output_channels_;
  std::size_t output_bytes_;
  bool scales_each_pixel_;  ///< Whether a hybrid input's rows are its pixels, or its images.
  bool is_narrow_;          ///< As in WeightLayout.
  Parameters parameters_;
  ChannelTerms terms_;
  Kernel<GemmJob> gemm_;
  Block largest_;
  const Kernel<GemmJob>* streams_;  ///< Null, unless a block is one pixel and waits for memory.
  Patches patches_;
  GemmJob common_;  ///< What all its jobs share.

  std::vector<Stage> stages_;
  std::size_t rows_at_once_ = 0;
  std::size_t row_sums_bytes_ = 0;
  std::size_t part_bytes_ = 0;     ///< Of scratch memory: a patch, its rows' sums, and bare sums.
  std::size_t widened_bytes_ = 0;  ///< Of a narrow panel as int16, which follows the parts.
  std::size_t blocks_ = 0;
  double cycles_ = 0;
};

}  // namespace pinnace::cpu
