#include "backends/cpu/lowering/row_product.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "backends/cpu/lowering/temporaries.hpp"
#include "backends/cpu/lowering/weight_cache.hpp"
#include "base/sizes.hpp"
#include "ops/elements.hpp"

namespace pinnace::cpu {

RowProduct::RowProduct(const Lowering& lowering, ValueId weights, Operand bias, const Rows& rows)
    : kernels_(lowering.kernels),
      weights_(lowering.weights.get({.weights = weights, .taps = {0}}, kernels_, lowering.threads)),
      rows_(rows),
      has_int8_weights_(lowering.graph.type(weights).dtype == DataType::int8),
      gemm_(has_int8_weights_ ? kernels_.gemm_i32 : kernels_.gemm_f32),
      columns_(to_size(lowering.graph.type(weights).shape[0])),
      depth_(to_size(lowering.graph.type(weights).shape[1])),
      cycles_per_row_(lowering.cycles(weights_.slots, static_cast<double>(depth_) + 3)) {
  for (std::size_t row = 0; row < kMostRows; ++row) row_offsets_.push_back(row * weights_.depth);
  if (!rows.are_float) {
    integer_bias_ = weights_.by_slot<std::uint32_t>([&](std::size_t column) {
      return static_cast<std::uint32_t>((bias ? bias.integer(column) : 0) -
                                        (rows.zero_point + kernels_.int8.offset) *
                                            weights_.sums[column]);
    });
    return;
  }
  float_bias_ = weights_.by_slot<float>(
      [&](std::size_t column) { return bias ? bias.as<float>()[column] : 0; });
  if (!has_int8_weights_) return;
  weight_sums_ = weights_.by_slot<std::int32_t>(
      [&](std::size_t column) { return static_cast<std::int32_t>(weights_.sums[column]); });
  weight_scales_ = weights_.by_slot<float>([&](std::size_t column) {
    return ops::affine_of(lowering.graph.type(weights).quantization,
                          static_cast<std::int64_t>(column))
        .scale;
  });
}

// One panel's bare sums, the staged rows, and one row of bytes on its way there from floats.
std::size_t RowProduct::scratch_bytes() const {
  if (!has_int8_weights_) return 0;
  return round_up(tile_bytes() + kMostRows * staged_pitch() + depth_, kAlignment);
}

RowScale RowProduct::stage(const std::byte* rows, std::size_t row, std::byte* staged) const {
  const void* bytes = rows + row * depth_;
  RowScale scale{};
  if (rows_.are_float) {
    const float* floats = reinterpret_cast<const float*>(rows) + row * depth_;
    std::array<float, 2> range{};
    kernels_.find_range.run({floats, depth_, range.data()});
    const auto found = ops::RowQuantization::of(range, rows_.quantization);
    scale = {found.scale, found.zero_point};
    std::byte* quantized = staged + kMostRows * staged_pitch();
    kernels_.quantize_row.run({floats, depth_, scale, found.inverse_scale, quantized});
    bytes = quantized;
  }
  kernels_.stage_i8.run({.input = bytes, .count = depth_, .output = staged + row * staged_pitch()});
  return scale;
}

GemmJob RowProduct::job_for(const Panel& panel, const std::byte* rows, std::size_t count) const {
  static constexpr std::size_t kOneSegment = 0;
  constexpr Bounds kAnyFloat;
  return {.input = rows,
          .row_offsets = row_offsets_.data(),
          .rows = count,
          .segment_offsets = &kOneSegment,
          .segments = 1,
          .depth = weights_.depth,
          .weights = weights_.data.data() + panel.byte_offset,
          .bias = has_int8_weights_ ? nullptr : &float_bias_[panel.slot],
          .columns = panel.columns,
          .epilogue = {.scales = weight_scales_.empty() ? nullptr : &weight_scales_[panel.slot],
                       .output = {kAnyFloat.min, kAnyFloat.max}}};
}

void RowProduct::finish(const Panel& panel, const GemmJob& job, const RowScale* scales,
                        std::byte* sums) const {
  if (rows_.are_float) {
    return kernels_.rescale_hybrid.run({.sums = static_cast<const std::int32_t*>(job.output),
                                        .sums_stride = job.output_stride,
                                        .rows = job.rows,
                                        .columns = job.columns,
                                        .bias = &float_bias_[panel.slot],
                                        .extra = &weight_sums_[panel.slot],
                                        .row_scales = scales,
                                        .row_scale_step = 1,
                                        .input_offset = kernels_.int8.offset,
                                        .epilogue = job.epilogue,
                                        .output = sums,
                                        .output_stride = columns_});
  }
  for (std::size_t row = 0; row < job.rows; ++row) {
    kernels_.offset_sums.run(
        {static_cast<const std::uint32_t*>(job.output) + row * job.output_stride,
         &integer_bias_[panel.slot], job.columns,
         reinterpret_cast<std::uint32_t*>(sums) + row * columns_});
  }
}

void RowProduct::multiply(const std::byte* rows, std::size_t count, std::byte* sums,
                          std::byte* scratch) const {
  multiply_panels(rows, count, sums, scratch, 0, weights_.panels.size());
}

void RowProduct::multiply_panels(const std::byte* rows, std::size_t count, std::byte* sums,
                                 std::byte* scratch, std::size_t first_panel,
                                 std::size_t end_panel) const {
  std::array<RowScale, kMostRows> scales;
  if (has_int8_weights_) {
    std::byte* staged = scratch + tile_bytes();
    for (std::size_t row = 0; row < count; ++row) scales[row] = stage(rows, row, staged);
    rows = staged;
  }
  for (const Panel& panel : std::span(weights_.panels).first(end_panel).subspan(first_panel)) {
    std::byte* output = sums + panel.channel * kSumBytes;
    GemmJob job = job_for(panel, rows, count);
    job.output = has_int8_weights_ ? scratch : output;
    job.output_stride = has_int8_weights_ ? tile_columns() : columns_;
    gemm_.run(job);
    if (has_int8_weights_) finish(panel, job, scales.data(), output);
  }
}

Step RowProduct::step_over(const Lowering& lowering, ValueId input) const {
  const std::size_t rows = count_of(lowering.graph.type(input)) / depth_;
  const std::size_t row_bytes = depth_ * size_of(lowering.graph.type(input).dtype);
  const std::size_t panels = weights_.panels.size();
  const TensorType type{rows_.are_float ? DataType::float32 : DataType::int32,
                        {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(columns_)}};
  byte_size(type);  // Fails past the size limit.
  const ValueId sums = add_temporary(lowering, type);

  Step step = preparing_step(lowering, gemm_.name, {input}, {sums});
  step.info.multiply_adds = static_cast<std::int64_t>(rows * columns_ * depth_);
  step.memory.scratch_bytes = scratch_bytes();
  step.units = divide_up(rows, kMostRows) * panels;
  step.cycles = static_cast<double>(rows) * cycles_per_row_;
  step.run = [=, self = *this](const Frame& frame, std::size_t first, std::size_t end) {
    for (std::size_t block = first / panels; block * panels < end; ++block) {
      const std::size_t row = block * kMostRows;
      const std::size_t unit = block * panels;
      self.multiply_panels(frame.read(input) + row * row_bytes, std::min(kMostRows, rows - row),
                           frame.write(sums) + row * self.columns_ * kSumBytes, frame.scratch,
                           std::max(first, unit) - unit, std::min(end - unit, panels));
    }
  };
  return step;
}

}  // namespace pinnace::cpu
