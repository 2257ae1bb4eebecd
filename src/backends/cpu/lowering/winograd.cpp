// Whether a convolution takes Winograd's method, and in which tiles.

#include "backends/cpu/lowering/winograd.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "backends/cpu/lowering/product_node.hpp"
#include "backends/cpu/lowering/weight_cache.hpp"
#include "backends/cpu/lowering/winograd_convolution.hpp"
#include "base/deferred_bytes.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// Whole or equal weights count or average, as in a mask's update. What follows may then rely on an
/// exact 0 or whole number, which only a direct sum gives.
bool counts_or_averages(const Bytes& weights) {
  SlabReader reader(weights, sizeof(float));
  float first = 0;
  bool are_same = true;
  bool are_whole = true;
  for (std::size_t at = 0; at < weights.size() && (are_same || are_whole); at += sizeof(float)) {
    float weight = 0;
    std::memcpy(&weight, reader.read(at, sizeof weight), sizeof weight);
    if (first == 0) first = weight;
    are_same = are_same && (weight == 0 || weight == first);
    are_whole = are_whole && weight == std::trunc(weight);
  }
  return are_same || are_whole;
}

bool suits_winograd(const Lowering& lowering, const ImageWindow& image) {
  const auto suits = [](const ops::WindowAxis& axis) {
    return axis.stride == 1 &&
           (axis.kernel == 1 || (axis.kernel == 3 && axis.dilation <= axis.output));
  };
  const DataType dtype = lowering.input_type().dtype;
  const std::int64_t taps = image.y.kernel * image.x.kernel;
  if (!suits(image.y) || !suits(image.x) || taps == 1 || lowering.input_type().shape.rank() > 4 ||
      lowering.input_type(1).dtype != dtype || !lowering.weights.can_hold(lowering.input(1))) {
    return false;
  }
  if (dtype == DataType::float32) {
    // float16 gains as much as a line does.
    return lowering.kernels.permits_float_winograd &&
           (taps == 9 || lowering.kernels.half == nullptr);
  }
  const Kernels& kernels = lowering.kernels;
  return dtype == DataType::int8 && taps == 9 &&
         (kernels.int8.element_bytes == 2 || kernels.gemm_pairs.run != nullptr);
}

/// Transformed bytes need 16 bits.
Kernels with_wide_products(Kernels kernels) {
  if (kernels.gemm_pairs.run == nullptr) return kernels;
  kernels.gemm_i32 = kernels.gemm_pairs;
  kernels.int8 = {.element_bytes = 2, .group = 2, .rows = 2, .offset = 0};
  return kernels;
}

/// Whether sums of bytes stay exact. For a side of 4 it does not look at the weights, which takes
/// long, and so it allows about 200 channels.
bool has_room(const Lowering& lowering, std::size_t side) {
  constexpr std::int64_t kLargestInput = 128;
  if (side == 2) {
    return !can_overflow(lowering.graph, lowering.node(), kIntegerGainOfSideTwo * kLargestInput);
  }
  const TensorType& weights = lowering.input_type(1);
  const auto [lowest, highest] = std::ranges::minmax(weights.quantization.zero_points);
  const std::int64_t largest_weight = std::max(127 - lowest, 128 + highest);
  return extent(weights.shape, 1, weights.shape.rank()) * largest_weight * kLargestInput <=
         std::numeric_limits<std::int32_t>::max() / kIntegerGainOfSideFour;
}

/// The cycles for the whole batch. Tiles with a side of 1 stand for the direct method.
double estimate_cycles(const Lowering& lowering, std::size_t channels,
                       const WinogradTiling& tiling) {
  const Kernels& kernels = lowering.kernels;
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double columns =
      real(divide_up(to_size(lowering.output_type().shape.back()), kernels.lanes));
  const double steps = real(divide_up(channels, lowering.is_float() ? 1 : kernels.int8.group));
  const double products = real(tiling.tiles) * real(tiling.positions());
  double computing = products * columns * steps / 2;
  std::size_t matrices = tiling.positions();
  if (tiling.tile.side > 1) {
    computing += products * (5 * columns + 4 * real(divide_up(channels, kernels.lanes)));
    if (tiling.keeps_plain_weights) {
      const double blocks = real(divide_up(tiling.tiles, WinogradTiling::kMostTilesInBlock));
      computing += blocks * real(tiling.positions()) * columns * steps * 3;
      matrices = tiling.taps();
    }
  }
  const double loading =
      columns * cycles_to_stream(matrices * kernels.lanes * channels * tiling.operand_bytes);
  return std::max(computing, loading) + std::min(computing, loading) / 3;
}

}  // namespace

std::optional<std::vector<Step>> lower_winograd(const Lowering& lowering,
                                                const ImageWindow& image) {
  if (!suits_winograd(lowering, image)) return {};
  const Kernels kernels = with_wide_products(lowering.kernels);
  const Lowering wide{lowering.graph,       kernels,        lowering.weights, lowering.threads,
                      lowering.cache_bytes, lowering.chain, lowering.tail};
  const WinogradTiling direct(lowering, image, 1);
  std::optional<WinogradTiling> best;
  // It rounds more and needs more memory, so it must win clearly.
  double cycles = 0.9 * estimate_cycles(lowering, image.channels, direct);
  for (std::size_t side = direct.tile.is_line ? 4 : 2; side <= kLargestWinogradSide; side += 2) {
    const WinogradTiling tried(wide, image, side);
    const double estimate = estimate_cycles(wide, image.channels, tried);
    if (estimate >= cycles || !(wide.is_float() || has_room(wide, side))) continue;
    best = tried;
    cycles = estimate;
  }
  if (!best) return {};
  if (wide.is_float() && counts_or_averages(wide.graph.values[wide.input(1)].constant)) {
    return {};
  }

  std::vector<Step> steps;
  const ProductInput input = input_for_gemm(wide, wide.input(), steps);
  WinogradConvolution convolution(wide, image, *best, input, steps);
  std::vector<ValueId> reads = convolution.parameters().reads();
  reads.push_back(input.values);
  Step& step = steps.emplace_back(convolution_step(wide, convolution.kernel_name(), reads));
  step.units = convolution.units();
  step.cycles = cycles;
  step.memory.scratch_bytes = convolution.scratch_bytes();
  step.run = std::move(convolution);
  return steps;
}

}  // namespace pinnace::cpu
