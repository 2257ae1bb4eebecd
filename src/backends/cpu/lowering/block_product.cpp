// A unit of work is some rows times one panel. Up to eight rows, as in decoding, multiply the few
// bits as they stream in. More share floats that are made from those, a stage at a time, in cache.

#include "backends/cpu/lowering/block_product.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "backends/cpu/lowering/block_packing.hpp"
#include "backends/cpu/lowering/channel_terms.hpp"
#include "backends/cpu/lowering/parameters.hpp"
#include "ops/mat_mul.hpp"

namespace pinnace::cpu {
namespace {

class BlockProduct {
 public:
  BlockProduct(const Lowering& lowering, const ops::BlockWeights& blocks, std::vector<Step>& steps)
      : kernels_(&lowering.kernels),
        input_(lowering.input()),
        output_(lowering.output()),
        depth_(blocks.format().depth),
        columns_(blocks.format().rows),
        block_size_(blocks.format().block_size),
        rows_(count_of(lowering.input_type()) / depth_),
        rows_at_once_(even_piece(rows_, kMostRows)),
        stage_blocks_(divide_up(kStageTerms, block_size_)),
        common_(job_for_blocks(blocks)),
        parameters_(lowering, {Numbers::real, input_},
                    {.taps = {0}, .order = WeightOrder::rows, .is_in_blocks = true}, steps),
        terms_(lowering, Numbers::real, parameters_.arrangement()) {
    for (std::size_t row = 0; row < rows_at_once_; ++row) row_offsets_.push_back(row * depth_);
  }

  const char* kernel_name() const {
    return (streams() ? kernels_->dot_blocks : kernels_->expand_blocks).name;
  }
  const Parameters& parameters() const { return parameters_; }
  std::size_t units() const { return divide_up(rows_, rows_at_once_) * panels().size(); }
  std::size_t scratch_bytes() const {
    return (rows_at_once_ + (streams() ? 0 : stage_blocks_ * block_size_)) * width() *
           sizeof(float);
  }
  double cycles(const Lowering& lowering) const {
    return lowering.cycles(columns_ * depth_, 1 + 0.5 * static_cast<double>(rows_));
  }

  void operator()(const Frame& frame, std::size_t first, std::size_t end) const {
    auto* sums = reinterpret_cast<float*>(frame.scratch);
    for (std::size_t unit = first; unit < end; ++unit) {
      const std::size_t row = unit / panels().size() * rows_at_once_;
      const Panel& panel = panels()[unit % panels().size()];
      const Part part{panel, parameters_.weights(frame, panel),
                      reinterpret_cast<const float*>(frame.read(input_)) + row * depth_,
                      std::min(rows_at_once_, rows_ - row), sums};
      const auto* bias = reinterpret_cast<const float*>(parameters_.bias(frame, panel));
      for (std::size_t i = 0; i < part.rows; ++i) {
        std::copy_n(bias, round_up(panel.columns, kernels_->lanes), sums + i * width());
      }
      streams() ? stream(part) : multiply_in_stages(part, sums + rows_at_once_ * width());
      finish(frame, part, row);
    }
  }

 private:
  static constexpr std::size_t kMostRows = 240;
  static constexpr std::size_t kStageTerms = 128;  ///< Their floats fit the first level of cache.
  static constexpr std::size_t kOneSegment = 0;

  struct Part {
    const Panel& panel;
    const std::byte* weights;
    const float* input;
    std::size_t rows;
    float* sums;
  };

  bool streams() const { return rows_ <= 8; }
  std::size_t width() const { return panel_width(*kernels_); }
  const std::vector<Panel>& panels() const { return parameters_.arrangement().panels; }

  /// For the blocks from `block`.
  BlocksJob job_at(const Part& part, std::size_t block) const {
    const std::size_t block_words = vectors_in_block(common_) * kernels_->lanes;
    BlocksJob job = common_;
    job.weights = part.weights + block * block_words * sizeof(std::int32_t);
    job.weights_stride = common_.blocks * block_words;
    job.vectors = divide_up(part.panel.columns, kernels_->lanes);
    return job;
  }

  /// A product of no depth, which starts from the sums and leaves them there.
  GemmJob resuming(const Part& part) const {
    constexpr Bounds kAnyFloat;
    return {.input = part.input,
            .row_offsets = row_offsets_.data(),
            .rows = part.rows,
            .segment_offsets = &kOneSegment,
            .bias = part.sums,
            .bias_stride = width(),
            .columns = part.panel.columns,
            .epilogue = {.output = {kAnyFloat.min, kAnyFloat.max}},
            .output = part.sums,
            .output_stride = width()};
  }

  void stream(const Part& part) const {
    BlocksJob job = job_at(part, 0);
    job.input = part.input;
    job.rows = part.rows;
    job.output = part.sums;
    job.output_stride = width();
    kernels_->dot_blocks.run(job);
  }

  void multiply_in_stages(const Part& part, float* floats) const {
    GemmJob product = resuming(part);
    product.segments = 1;
    product.weights = floats;
    for (std::size_t block = 0; block < common_.blocks; block += stage_blocks_) {
      const std::size_t blocks = std::min(stage_blocks_, common_.blocks - block);
      BlocksJob job = job_at(part, block);
      job.blocks = blocks;
      job.output = floats;
      job.output_stride = job.vectors * kernels_->lanes;
      kernels_->expand_blocks.run(job);
      product.input = part.input + block * block_size_;
      product.depth = blocks * block_size_;
      kernels_->gemm_f32.run(product);
    }
  }

  void finish(const Frame& frame, const Part& part, std::size_t row) const {
    GemmJob job = resuming(part);
    job.epilogue = terms_.epilogue(frame, part.panel, row, 1);
    job.output = frame.write(output_) + (row * columns_ + part.panel.channel) * sizeof(float);
    job.output_stride = columns_;
    kernels_->gemm_f32.run(job);
    terms_.activate(job.output, job.rows, job.columns, columns_);
  }

  const Kernels* kernels_;
  ValueId input_;
  ValueId output_;
  std::size_t depth_;
  std::size_t columns_;
  std::size_t block_size_;
  std::size_t rows_;
  std::size_t rows_at_once_;
  std::size_t stage_blocks_;
  BlocksJob common_;
  Parameters parameters_;
  ChannelTerms terms_;
  std::vector<std::size_t> row_offsets_;
};

}  // namespace

std::optional<std::vector<Step>> lower_block_product(const Lowering& lowering) {
  const auto* product = lowering.node().op.as<ops::MatMul>();
  if (product != nullptr && (product->transpose_a || !product->transpose_b)) return {};
  const ops::BlockWeights* blocks = blocks_behind(lowering.graph.values[lowering.input(1)]);
  if (blocks == nullptr || !lowering.is_float()) return {};

  std::vector<Step> steps;
  BlockProduct work(lowering, *blocks, steps);
  std::vector<ValueId> reads = work.parameters().reads();
  reads.push_back(lowering.input());
  Step& step = steps.emplace_back(convolution_step(lowering, work.kernel_name(), reads));
  step.units = work.units();
  step.cycles = work.cycles(lowering);
  step.memory.scratch_bytes = work.scratch_bytes();
  step.run = std::move(work);
  return steps;
}

}  // namespace pinnace::cpu
