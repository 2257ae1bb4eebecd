#include "backends/cpu/lowering/gemm_convolution.hpp"

#include <algorithm>
#include <cstdint>

#include "backends/cpu/kernels/half_kernels.hpp"
#include "backends/cpu/kernels/runs.hpp"
#include "backends/cpu/lowering/product_node.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// Blocks cut from a row are a multiple of this, which whole tiles cover.
constexpr std::size_t kBlockQuantum = 24;

/// Weights that stay in cache from one block to the next allow blocks whose inputs and outputs stay
/// in the first level. Others stream in again for each block, so blocks are larger.
constexpr std::size_t kSmallBlockBytes = 24 << 10;
constexpr std::size_t kSmallBlockPixels = 96;
constexpr std::size_t kLargeBlockPixels = 240;
constexpr std::size_t kLargestBlockPixels = 480;

/// A stage of a panel shares the cache with the next, and with the inputs.
constexpr std::size_t kStagesInCache = 5;

/// For more pixels, widening a panel once costs less than to do so in each tile.
constexpr std::size_t kMostNarrowPixels = 18;

bool stay_in_cache(const Lowering& lowering, std::size_t weight_bytes) {
  return weight_bytes <= lowering.cache_bytes / 4;
}

/// As int16, weights would take twice the memory, and twice as long to stream in.
bool has_narrow_weights(const Lowering& lowering, const ProductInput& input) {
  const TensorType& weights = lowering.input_type(1);
  return input.is_integer() && lowering.kernels.gemm_narrow.run != nullptr &&
         !stay_in_cache(lowering, byte_size(weights)) &&
         std::ranges::all_of(weights.quantization.zero_points, [](auto zero) { return zero == 0; });
}

WeightLayout layout_for(const Lowering& lowering, const Product& product, bool is_narrow) {
  return {.groups = product.groups,
          .taps = product.taps,
          .taps_per_segment = has_row_segments(product) ? to_size(product.image.x.kernel) : 1,
          .order = order_of(lowering.node()),
          .is_narrow = is_narrow};
}

Kernel<GemmJob> gemm_for(const Kernels& kernels, Numbers numbers) {
  switch (numbers) {
    case Numbers::real: return kernels.gemm_f32;
    case Numbers::halves: return kernels.half->gemm;
    case Numbers::bytes: return kernels.gemm_i8;
    default: return kernels.gemm_i32;
  }
}

const Kernel<RescaleJob>& rescale_for(const Kernels& kernels, Numbers numbers) {
  if (numbers == Numbers::halves) return kernels.half->rescale;
  return numbers == Numbers::hybrid ? kernels.rescale_hybrid : kernels.rescale_i16;
}

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

const std::byte* advance(const void* pointer, std::size_t bytes) {
  return static_cast<const std::byte*>(pointer) + bytes;
}

}  // namespace

GemmConvolution::GemmConvolution(const Lowering& lowering, const ProductInput& input,
                                 const Product& product, std::vector<Step>& steps)
    : kernels_(&lowering.kernels),
      image_(product.image),
      slices_(to_size(product.z.output)),
      grid_(product.grid),
      matrices_(product.matrices),
      input_(input),
      output_(lowering.output()),
      group_channels_(image_.channels / product.groups),
      output_channels_(to_size(lowering.output_type().shape.back())),
      output_bytes_(size_of(lowering.output_type().dtype)),
      scales_each_pixel_(input.has_pixel_scales || has_rows_of_pixels(lowering.node())),
      is_narrow_(has_narrow_weights(lowering, input)),
      parameters_(lowering, input, layout_for(lowering, product, is_narrow_), steps),
      terms_(lowering, input.numbers, weights()),
      gemm_(gemm_for(*kernels_, input.numbers)),
      largest_(choose_block(lowering)),
      streams_(choose_streams(lowering)),
      patches_(lowering, input, product, weights(), largest_),
      common_{.segments = weights().segments,
              .depth = weights().depth,
              .epilogue = terms_.common(),
              .output_stride = grid_.column * output_channels_} {
  list_stages(lowering.cache_bytes);

  // Where a second kernel follows, a few rows go at a time, so that it finds them in cache.
  const std::size_t pixels = largest_.height * largest_.width;
  const bool is_followed = input.has_bare_sums() || terms_.has_activation();
  rows_at_once_ = is_followed && stages_.size() == 1 ? kBlockQuantum : pixels;
  if (!weights().zero_points.empty()) {
    row_sums_bytes_ = round_up(pixels * sizeof(std::int32_t), kAlignment);
  }
  part_bytes_ = patches_.bytes() + row_sums_bytes_;
  if (input.has_bare_sums() || stages_.size() > 1 || is_narrow_ || streams_ != nullptr) {
    const std::size_t rows = streams_ != nullptr ? kStreams : std::min(pixels, 2 * rows_at_once_);
    part_bytes_ += round_up(rows * panel_width(*kernels_) * sizeof(std::int32_t), kAlignment);
  }
  if (is_narrow_ && !widens_in_tiles(largest_)) {
    widened_bytes_ =
        sizeof(std::int16_t) * std::ranges::max(weights().panels, {}, &Panel::bytes).bytes;
  }

  const std::size_t height = to_size(image_.y.output);
  const std::size_t width = to_size(image_.x.output);
  const std::size_t slices = image_.batch * slices_;
  blocks_ = slices * divide_up(height, largest_.height) * divide_up(width, largest_.width);
  const std::size_t steps_per_sum =
      weights().segments * weights().depth / (input.is_integer() ? kernels_->int8.group : 1);
  cycles_ = lowering.cycles(slices * height * width * weights().slots,
                            0.5 * static_cast<double>(steps_per_sum) + 3) +
            cycles_to_stream(parameters_.matrix_bytes()) / 4;
}

Block GemmConvolution::choose_block(const Lowering& lowering) const {
  const std::size_t height = to_size(image_.y.output);
  const std::size_t width = to_size(image_.x.output);
  const std::size_t all_pixels = image_.batch * slices_ * height * width;
  const std::size_t pixel_bytes =
      image_.channels * (input_.is_integer() ? kernels_->int8.element_bytes
                                             : size_of(lowering.graph.type(input_.values).dtype));
  const std::size_t touched =
      pixel_bytes * to_size(image_.x.stride * image_.y.stride) + output_channels_ * output_bytes_;
  std::size_t pixels =
      std::clamp(kSmallBlockBytes / touched, kSmallBlockPixels, kLargestBlockPixels);
  if (!stay_in_cache(lowering, parameters_.matrix_bytes())) {
    pixels =
        std::clamp(lowering.cache_bytes / 3 / pixel_bytes, kLargeBlockPixels, kLargestBlockPixels);
  }
  if (lowering.threads > 1) {
    // Threads that share a block each read all its input, and those that do not, all the weights.
    const bool shares_pixels = parameters_.matrix_bytes() < 2 * all_pixels * pixel_bytes;
    const std::size_t blocks = std::max(shares_pixels ? lowering.threads : 1,
                                        divide_up(2 * lowering.threads, weights().panels.size()));
    pixels = std::min(pixels, divide_up(all_pixels, blocks));
  }

  Block block{.height = 1, .width = even_piece(width, std::max(pixels, kBlockQuantum))};
  if (block.width > 2 * kBlockQuantum) {
    block.width = std::min(width, round_up(block.width, kBlockQuantum));
  }
  const bool can_span_rows = grid_.row == width * grid_.column && image_.y.dilation == 1;
  if (can_span_rows && width < pixels) block.height = even_piece(height, divide_up(pixels, width));
  return block;
}

void GemmConvolution::list_stages(std::size_t cache_bytes) {
  // A float sum's stages end where its runs do, and so change no bit. Those of integers only need
  // whole groups, for any instruction set.
  const bool has_runs = input_.numbers == Numbers::real;
  const std::size_t quantum = has_runs ? kRunTerms : 16;
  const std::size_t segments = weights().segments;
  const std::size_t depth = weights().depth;
  const std::size_t line_bytes = panel_width(*kernels_) * patches_.element_bytes();
  const std::size_t most = std::max(cache_bytes / kStagesInCache / line_bytes, quantum);
  // A single tile uses each weight once. Stages would move the ends of float16's runs.
  if (input_.numbers == Numbers::halves || segments * depth <= most ||
      largest_.height * largest_.width <= kBlockQuantum / 4) {
    stages_.push_back({0, segments, 0, depth});
  } else if (depth <= most) {
    const std::size_t in_a_run = has_runs ? std::max<std::size_t>(kRunTerms / depth, 1) : 1;
    const std::size_t each = round_up(even_piece(segments, most / depth), in_a_run);
    for (std::size_t first = 0; first < segments; first += each) {
      stages_.push_back({first, std::min(each, segments - first), 0, depth});
    }
  } else {
    const std::size_t each = round_up(even_piece(depth, most), quantum);
    for (std::size_t segment = 0; segment < segments; ++segment) {
      for (std::size_t first = 0; first < depth; first += each) {
        stages_.push_back({segment, 1, first, std::min(each, depth - first)});
      }
    }
  }
}

Block GemmConvolution::block_at(std::size_t index) const {
  if (index == 0) return largest_;  // In a small layer, even divisions show.
  const std::size_t height = to_size(image_.y.output);
  const std::size_t width = to_size(image_.x.output);
  const std::size_t across = divide_up(width, largest_.width);
  const std::size_t down = divide_up(height, largest_.height);
  const std::size_t slice = index / across / down;
  const std::size_t y = index / across % down * largest_.height;
  const std::size_t x = index % across * largest_.width;
  return {slice / slices_,
          slice % slices_,
          y,
          x,
          std::min(largest_.height, height - y),
          std::min(largest_.width, width - x)};
}

GemmConvolution::Parts GemmConvolution::prepare(const Frame& frame, std::size_t index,
                                                const Block& block) const {
  // Pixels that are scaled one by one have no padding.
  const auto* scales = reinterpret_cast<const RowScale*>(frame.read(input_.row_scales));
  const int zero_point = scales == nullptr ? input_.zero_point : scales[block.image].zero_point;
  const bool is_new = frame.held.change_to(this, index);
  Parts found{};
  for (std::size_t part = 0; part < parts(); ++part) {
    const std::byte* input = frame.read(part == 0 ? input_.values : input_.high_bytes);
    std::byte* scratch = frame.scratch + part * part_bytes_;
    if (is_new) patches_.stage(input, part == 0 ? zero_point : 0, block, scratch);
    std::byte* rest = scratch + patches_.bytes();
    found[part] = {patches_.find(input, block, scratch), reinterpret_cast<std::int32_t*>(rest),
                   rest + row_sums_bytes_};
  }
  return found;
}

void GemmConvolution::sum_rows(const Block& block, const Parts& parts, std::size_t group) const {
  for (std::size_t part = 0; part < this->parts(); ++part) {
    kernels_->sum_rows.run({.input = parts[part].patch + group * group_channels_,
                            .row_offsets = patches_.pixel_offsets(),
                            .rows = block.height * block.width,
                            .segment_offsets = patches_.segment_offsets(),
                            .segments = weights().segments,
                            .depth = weights().depth,
                            .sums = parts[part].row_sums});
  }
}

bool GemmConvolution::widens_in_tiles(const Block& block) const {
  return is_narrow_ && block.height * block.width <= kMostNarrowPixels;
}

void GemmConvolution::multiply_narrow(const GemmJob& whole, std::byte* sums) const {
  GemmJob job = whole;
  job.output = sums;
  job.output_stride = panel_width(*kernels_);
  kernels_->gemm_narrow.run(job);
  if (!input_.has_bare_sums()) finish_sums(whole, sums);
}

/// With no segments, the usual kernel is only its epilogue.
void GemmConvolution::finish_sums(const GemmJob& whole, std::byte* sums) const {
  GemmJob job = whole;
  job.segments = 0;
  job.bias = sums;
  job.bias_stride = panel_width(*kernels_);
  gemm_.run(job);
}

void GemmConvolution::multiply_in_stages(const GemmJob& whole, std::byte* sums) const {
  if (stages_.size() == 1) return gemm_.run(whole);
  constexpr Bounds kAnyFloat;
  GemmJob job = whole;
  const std::size_t line_bytes = round_up(job.columns, kernels_->lanes) * patches_.element_bytes();
  const Kernel<GemmJob>& keep_sums =
      input_.numbers == Numbers::real ? kernels_->gemm_f32 : kernels_->gemm_i32;
  job.epilogue = {.output = {kAnyFloat.min, kAnyFloat.max}};
  job.output = sums;
  job.output_stride = panel_width(*kernels_);
  for (const Stage& stage : stages_) {
    job.input = advance(whole.input, stage.first * patches_.element_bytes());
    job.segment_offsets = whole.segment_offsets + stage.segment;
    job.segments = stage.segments;
    job.depth = stage.depth;
    job.upcoming_bytes = stage.segments * stage.depth * line_bytes;
    if (&stage == &stages_.back()) break;
    const std::byte* next = advance(job.weights, job.upcoming_bytes);
    job.upcoming = address_of(next);
    keep_sums.run(job);
    job.weights = next;
    job.bias = sums;
    job.bias_stride = job.output_stride;
    job.weight_zero_points = nullptr;
  }
  job.upcoming = whole.upcoming;
  job.epilogue = whole.epilogue;
  job.output = whole.output;
  job.output_stride = whole.output_stride;
  gemm_.run(job);
}

void GemmConvolution::multiply_and_rescale(Method method, GemmJob job, const Parts& parts,
                                           std::size_t row, const RowScale* row_scales) const {
  const RescaleJob rescaling{.sums = reinterpret_cast<const std::int32_t*>(parts[0].sums),
                             .high_sums = reinterpret_cast<const std::int32_t*>(parts[1].sums),
                             .sums_stride = panel_width(*kernels_),
                             .rows = job.rows,
                             .columns = job.columns,
                             .bias = job.bias,
                             .extra = static_cast<const std::int32_t*>(job.bias) + weights().slots,
                             .row_scales = row_scales,
                             .row_scale_step = scales_each_pixel_ ? 1U : 0U,
                             .input_offset = kernels_->int8.offset,
                             .epilogue = job.epilogue,
                             .output = job.output,
                             .output_stride = job.output_stride};
  const auto group_offset = static_cast<const std::byte*>(job.input) - parts[0].patch;
  job.bias = nullptr;
  job.output_stride = rescaling.sums_stride;
  for (std::size_t part = 0; part < this->parts(); ++part) {
    job.input = parts[part].patch + group_offset;
    if (row_sums_bytes_ != 0) job.row_sums = parts[part].row_sums + row;
    job.output = parts[part].sums;
    (this->*method)(job, parts[part].sums);
  }
  rescale_for(*kernels_, input_.numbers).run(rescaling);
}

void GemmConvolution::multiply(Method method, const Frame& frame, const Block& block,
                               const Parts& parts, const Panel& panel, bool starts_again,
                               GemmJob& job) const {
  const std::size_t matrix = matrices_.empty() ? 0 : matrices_[block.image];
  const std::size_t first_pixel = grid_.first + block.image * grid_.image + block.z * grid_.slice +
                                  block.y * grid_.row + block.x * grid_.column;
  const std::size_t pixels = block.height * block.width;
  job.input = parts[0].patch + panel.group * group_channels_ * patches_.element_bytes();
  job.weights = parameters_.weights(frame, panel, matrix);
  job.bias = parameters_.bias(frame, panel, matrix);
  job.columns = panel.columns;
  if (row_sums_bytes_ != 0) job.weight_zero_points = &weights().zero_points[panel.slot];
  // After the very last panel lie the weights of the next layer.
  job.upcoming = address_of(job.weights) + (starts_again ? -panel.byte_offset : panel.bytes);

  if (is_narrow_ && !widens_in_tiles(block)) {
    std::byte* widened = frame.scratch + this->parts() * part_bytes_;
    kernels_->stage_i8.run({.input = job.weights, .count = panel.bytes, .output = widened});
    job.weights = widened;
  }

  for (std::size_t row = 0; row < pixels; row += job.rows, job.upcoming += job.upcoming_bytes) {
    const std::size_t pixel = first_pixel + row * grid_.column;
    job.row_offsets = patches_.pixel_offsets() + row;
    job.rows = pixels - row < 2 * rows_at_once_ ? pixels - row : rows_at_once_;
    if (row_sums_bytes_ != 0) job.row_sums = parts[0].row_sums + row;
    job.upcoming_bytes = job.rows == pixels ? panel.bytes : panel.bytes * job.rows / pixels;
    terms_.aim(frame, panel, pixel, grid_.column, job.epilogue);
    job.output = frame.write(output_) + (pixel * output_channels_ + panel.channel) * output_bytes_;
    if (input_.has_bare_sums()) {
      const auto* scales = reinterpret_cast<const RowScale*>(frame.read(input_.row_scales));
      const std::size_t scale = scales_each_pixel_ ? pixel : block.image;
      multiply_and_rescale(method, job, parts, row, scales == nullptr ? nullptr : scales + scale);
    } else {
      (this->*method)(job, parts[0].sums);
    }
    if (terms_.has_activation())
      terms_.activate(job.output, job.rows, job.columns, job.output_stride);
  }
}

const Kernel<GemmJob>* GemmConvolution::choose_streams(const Lowering& lowering) const {
  if (largest_.height * largest_.width != 1 || weights().panels.back().group != 0 ||
      !matrices_.empty() || parts() != 1 || stay_in_cache(lowering, parameters_.matrix_bytes())) {
    return nullptr;
  }
  if (input_.numbers == Numbers::real) return &kernels_->streams_f32;
  const bool has_bytes = input_.is_integer() && (is_narrow_ || kernels_->int8.element_bytes == 1);
  return has_bytes ? &kernels_->streams_i8 : nullptr;
}

bool GemmConvolution::can_stream(std::span<const Panel> panels) const {
  return streams_ != nullptr && panels.size() >= kStreams &&
         std::ranges::all_of(panels.first<kStreams>(), [&](const Panel& panel) {
           return panel.columns == panel_width(*kernels_);
         });
}

void GemmConvolution::stream(const Frame& frame, const Block& block, Parts parts,
                             std::span<const Panel, kStreams> panels, GemmJob& job) const {
  job.input = parts[0].patch;
  job.row_offsets = patches_.pixel_offsets();
  job.weights = parameters_.weights(frame, panels.front());
  job.bias = input_.has_bare_sums() ? nullptr : parameters_.bias(frame, panels.front());
  job.output = parts[0].sums;
  streams_->run(job);
  for (const Panel& panel : panels) {
    multiply(&GemmConvolution::finish_sums, frame, block, parts, panel, false, job);
    parts[0].sums += panel.columns * sizeof(std::int32_t);
  }
}

void GemmConvolution::run_block(const Frame& frame, const Block& block, std::size_t index,
                                std::span<const Panel> panels) const {
  GemmJob job = common_;
  job.segment_offsets = patches_.segment_offsets();
  const Parts parts = prepare(frame, index, block);
  const Method method = widens_in_tiles(block) ? &GemmConvolution::multiply_narrow
                                               : &GemmConvolution::multiply_in_stages;
  if (row_sums_bytes_ != 0) sum_rows(block, parts, panels.front().group);
  while (!panels.empty()) {
    if (can_stream(panels)) {
      stream(frame, block, parts, panels.first<kStreams>(), job);
      panels = panels.subspan(kStreams);
      continue;
    }
    const Panel& panel = panels.front();
    const bool starts_again =
        &panel == &weights().panels.back() && index + 1 != blocks_ && matrices_.empty();
    multiply(method, frame, block, parts, panel, starts_again, job);
    panels = panels.subspan(1);
    if (row_sums_bytes_ != 0 && !panels.empty() && panels.front().group != panel.group) {
      sum_rows(block, parts, panels.front().group);
    }
  }
}

void GemmConvolution::run(const Frame& frame, std::size_t first, std::size_t end) const {
  const std::span panels(weights().panels);
  for (std::size_t index = first / panels.size(); first < end; ++index) {
    const std::size_t panel = first - index * panels.size();
    const std::size_t count = std::min(end - first, panels.size() - panel);
    run_block(frame, block_at(index), index, panels.subspan(panel, count));
    first += count;
  }
}

void GemmConvolution::run_pixels(const Frame& frame, std::size_t first, std::size_t end) const {
  const std::size_t height = to_size(image_.y.output);
  const std::size_t width = to_size(image_.x.output);
  while (first < end) {
    const std::size_t row = first / width;
    Block block{
        row / height,  0, row % height,
        first % width, 1, even_piece(std::min(end - first, width - first % width), largest_.width)};
    if (block.width == width) block.height = even_piece((end - first) / width, largest_.height);
    run_block(frame, block, blocks_ + first, weights().panels);
    first += block.height * block.width;
  }
}

}  // namespace pinnace::cpu
