#pragma once

// The table of kernels. Like the headers of their jobs, it defines no function.

#include <cstddef>

#include "backends/cpu/kernels/attention_job.hpp"
#include "backends/cpu/kernels/blocks_job.hpp"
#include "backends/cpu/kernels/depthwise_jobs.hpp"
#include "backends/cpu/kernels/elementwise_jobs.hpp"
#include "backends/cpu/kernels/jobs.hpp"
#include "backends/cpu/kernels/line_jobs.hpp"
#include "backends/cpu/kernels/product_jobs.hpp"
#include "backends/cpu/kernels/recurrent_jobs.hpp"
#include "backends/cpu/kernels/transpose_job.hpp"
#include "backends/cpu/kernels/winograd_jobs.hpp"

namespace pinnace::cpu {

/// The one list of kernels. Declarations, dispatch and tests all expand it.
#define PINNACE_CPU_KERNELS(KERNEL) PINNACE_INT8_KERNELS(KERNEL) PINNACE_OTHER_KERNELS(KERNEL)

/// Those that depend on how int8 is multiplied. A set that differs only in that has only these.
#define PINNACE_INT8_KERNELS(KERNEL)   \
  KERNEL(gemm_i8, GemmJob)             \
  KERNEL(gemm_i32, GemmJob)            \
  KERNEL(streams_i8, GemmJob)          \
  KERNEL(stage_i8, ConvertJob)         \
  KERNEL(sum_rows, RowSumsJob)         \
  KERNEL(interleave_i8, InterleaveJob) \
  KERNEL(depthwise_i8, ByteDepthwiseJob)

#define PINNACE_OTHER_KERNELS(KERNEL)              \
  KERNEL(gemm_f32, GemmJob)                        \
  KERNEL(streams_f32, GemmJob)                     \
  KERNEL(dot_blocks, BlocksJob)                    \
  KERNEL(expand_blocks, BlocksJob)                 \
  KERNEL(winograd_weights_f32, WinogradWeightsJob) \
  KERNEL(winograd_weights_i16, WinogradWeightsJob) \
  KERNEL(winograd_input_f32, WinogradInputJob)     \
  KERNEL(winograd_output_f32, WinogradOutputJob)   \
  KERNEL(winograd_input_i8, WinogradInputJob)      \
  KERNEL(winograd_output_i8, WinogradOutputJob)    \
  KERNEL(depthwise_tile_f32, DepthwiseTileJob)     \
  KERNEL(depthwise_f32, DepthwiseJob)              \
  KERNEL(depthwise_i16, DepthwiseJob)              \
  KERNEL(find_range, RangeJob)                     \
  KERNEL(quantize_row, QuantizeRowJob)             \
  KERNEL(round_row, QuantizeRowJob)                \
  KERNEL(split_i16, SplitJob)                      \
  KERNEL(rescale_hybrid, RescaleJob)               \
  KERNEL(rescale_i16, RescaleJob)                  \
  KERNEL(pool_f32, PoolJob)                        \
  KERNEL(pool_i8, PoolJob)                         \
  KERNEL(pool_i16, PoolJob)                        \
  KERNEL(reduce_f32, ReduceJob)                    \
  KERNEL(reduce_i8, ReduceJob)                     \
  KERNEL(arg_max_f32, ArgMaxJob)                   \
  KERNEL(arg_max_i8, ArgMaxJob)                    \
  KERNEL(normalize_f32, NormalizeJob)              \
  KERNEL(local_normalize_f32, LocalNormalizeJob)   \
  KERNEL(real_fft_f32, FftJob)                     \
  KERNEL(binary_f32, BinaryJob)                    \
  KERNEL(binary_i8, BinaryJob)                     \
  KERNEL(binary_i16, BinaryJob)                    \
  KERNEL(binary_plain, PlainBinaryJob)             \
  KERNEL(compare, CompareJob)                      \
  KERNEL(choose, SelectJob)                        \
  KERNEL(cast, CastJob)                            \
  KERNEL(curve_f32, CurveJob)                      \
  KERNEL(lookup_wide, WideLookupJob)               \
  KERNEL(unary_f32, UnaryJob)                      \
  KERNEL(softmax_f32, SoftmaxJob)                  \
  KERNEL(attend_block, AttentionJob)               \
  KERNEL(attend_rows, AttentionJob)                \
  KERNEL(stretch_f32, StretchJob)                  \
  KERNEL(stretch_i8, StretchJob)                   \
  KERNEL(blend_f32, BlendJob)                      \
  KERNEL(blend_i8, BlendJob)                       \
  KERNEL(offset_sums, OffsetSumsJob)               \
  KERNEL(requantize_i8, RequantizeJob)             \
  KERNEL(requantize_i16, RequantizeJob)            \
  KERNEL(lstm_f32, LstmJob)                        \
  KERNEL(gru_f32, GruJob)                          \
  KERNEL(reset_gru_f32, ResetGruJob)               \
  KERNEL(update_cell_i16, UpdateCellJob)           \
  KERNEL(cell_output_i16, CellOutputJob)           \
  KERNEL(dot_rows_f32, DotRowsJob)                 \
  KERNEL(dot_rows_i16, DotRowsJob)                 \
  KERNEL(quantize, ConvertJob)                     \
  KERNEL(dequantize_i8, ConvertJob)                \
  KERNEL(dequantize_u8, ConvertJob)                \
  KERNEL(transpose_8, TransposeJob)                \
  KERNEL(transpose_16, TransposeJob)               \
  KERNEL(transpose_32, TransposeJob)               \
  KERNEL(flip_sign, ConvertJob)                    \
  KERNEL(lookup, LookupJob)

template <class Job>
struct Kernel {
  const char* name;
  void (*run)(const Job&);
};

/// The operands that gemm_i8 takes. stage_i8 converts inputs to them. gemm_i32 takes the same, and
/// like depthwise_i16 stores bare int32 sums, in whole vectors.
struct Int8Packing {
  std::size_t element_bytes;  ///< 1, or 2 where both operands are widened to int16.
  std::size_t group;          ///< The neighbours along the depth that one lane multiplies at once.
  std::size_t rows;           ///< The same for depthwise_i8, whose neighbours are rows.
  int offset;                 ///< What staging adds to each input.
};

/// streams_f32 and streams_i8 take one row through so many whole panels, which lie one after
/// another, and store the sums with no epilogue. The weights of the latter are bytes on every set.
inline constexpr std::size_t kStreams = 3;

struct HalfKernels;

/// The kernels for one instruction set.
struct Kernels {
  const char* isa;
  std::size_t lanes;          ///< The 32-bit values in a vector.
  std::size_t panel_vectors;  ///< The most vectors of columns in a panel of weights.
  Int8Packing int8;
  DepthwiseTile tile_of_3_taps;
  DepthwiseTile tile_of_5_taps;

#define PINNACE_KERNEL_ENTRY(name, Job) Kernel<Job> name;
  PINNACE_CPU_KERNELS(PINNACE_KERNEL_ENTRY)
#undef PINNACE_KERNEL_ENTRY

  /// As gemm_i32 for pairs of int16. Only VNNI has it, where that takes bytes.
  Kernel<GemmJob> gemm_pairs;

  /// As gemm_i32 for weights that are still bytes. Only the sets where that takes int16 have it.
  Kernel<GemmJob> gemm_narrow;

  const HalfKernels* half = nullptr;  ///< Only where reduced precision is permitted.
  bool permits_float_winograd = true;
};

}  // namespace pinnace::cpu
