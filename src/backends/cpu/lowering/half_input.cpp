#include "backends/cpu/lowering/half_input.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backends/cpu/lowering/half_weights.hpp"
#include "backends/cpu/lowering/packer.hpp"
#include "backends/cpu/lowering/product_node.hpp"
#include "backends/cpu/lowering/temporaries.hpp"
#include "backends/cpu/lowering/weight_cache.hpp"

namespace pinnace::cpu {
namespace {

// Rough cycles, beside those of the multiplications.
constexpr double kCyclesToNarrow = 1.25;  // An input, with the search for its peak.
constexpr double kCyclesToRescale = 1;    // An output.
constexpr double kCyclesForAScale = 40;

bool reads_own_pixel(const std::vector<Product>& products) {
  const auto is_pointwise = [](const ops::WindowAxis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.pad_before == 0 &&
           axis.input == axis.output;
  };
  const Product& only = products.front();
  return products.size() == 1 && is_pointwise(only.z) && is_pointwise(only.image.y) &&
         is_pointwise(only.image.x);
}

/// Runs of pixels that share a scale, each cut into pieces that different threads can take.
struct PixelPieces {
  ValueId x;
  const float* factors;
  std::size_t channels;
  std::size_t run_pixels;
  std::size_t per_run;
  std::size_t count;

  std::size_t first_pixel(std::size_t piece) const {
    if (per_run == 1) return piece * run_pixels;
    return piece / per_run * run_pixels + share_start(run_pixels, piece % per_run, per_run);
  }

  FactoredPixels at(const Frame& frame, std::size_t piece) const {
    const std::size_t first = first_pixel(piece);
    return {reinterpret_cast<const float*>(frame.read(x)) + first * channels,
            first_pixel(piece + 1) - first, channels, factors};
  }
};

ValueId find_peaks(const Lowering& lowering, const PixelPieces& pieces, std::vector<Step>& steps) {
  const ValueId peaks = add_buffer(lowering, pieces.count * sizeof(float));
  const Kernel<PeakJob> kernel = lowering.kernels.half->find_peak;
  Step& step = steps.emplace_back(preparing_step(lowering, kernel.name, {pieces.x}, {peaks}));
  step.units = pieces.count;
  step.cycles = lowering.cycles(count_of(lowering.graph.type(pieces.x)), 3);
  step.run = [=](const Frame& frame, std::size_t first, std::size_t end) {
    for (std::size_t piece = first; piece < end; ++piece) {
      kernel.run({pieces.at(frame, piece), reinterpret_cast<float*>(frame.write(peaks)) + piece});
    }
  };
  return peaks;
}

}  // namespace

bool suits_halves(const Lowering& lowering, const std::vector<Product>& products) {
  const HalfKernels* kernels = lowering.kernels.half;
  const TensorType& weights = lowering.input_type(1);
  if (kernels == nullptr || !lowering.is_float() || weights.dtype != DataType::float32 ||
      !lowering.weights.can_hold(lowering.input(1)) || products.front().groups != 1 ||
      Filters::of(weights.shape, order_of(lowering.node())).matrices != 1) {
    return false;
  }
  const auto columns = static_cast<double>(lowering.output_type().shape.back());
  const auto outputs = static_cast<double>(count_of(lowering.output_type()));
  double multiply_adds = 0;
  for (const Product& product : products) {
    const ImageWindow& image = product.image;
    const std::size_t pixels =
        image.batch * to_size(product.z.output * image.y.output * image.x.output);
    multiply_adds += static_cast<double>(pixels) * columns *
                     static_cast<double>(product.taps.size() * image.channels);
  }
  return multiply_adds * kernels->cycles_saved >
         kCyclesToNarrow * static_cast<double>(count_of(lowering.input_type())) +
             kCyclesToRescale * outputs +
             (reads_own_pixel(products) ? kCyclesForAScale * outputs / columns : 0);
}

ProductInput narrow_to_halves(const Lowering& lowering, ValueId x,
                              const std::vector<Product>& products, std::vector<Step>& steps) {
  const ImageWindow& image = products.front().image;
  const bool has_pixel_scales = reads_own_pixel(products);
  const std::size_t pixels = count_of(lowering.graph.type(x)) / image.channels;
  const std::size_t runs = has_pixel_scales ? pixels : image.batch;
  const std::size_t per_run =
      lowering.threads == 1 ? 1 : std::min(divide_up(2 * lowering.threads, runs), pixels / runs);
  const HalfScales& of_weights =
      lowering.weights.half_scales(lowering.input(1), order_of(lowering.node()));
  const PixelPieces pieces{
      x, of_weights.inputs.data(), image.channels, pixels / runs, per_run, runs * per_run};

  const ValueId peaks = per_run == 1 ? kNoValue : find_peaks(lowering, pieces, steps);
  const ValueId values = add_temporary(lowering, {DataType::float16, lowering.graph.type(x).shape});
  const ValueId scales = add_buffer(lowering, runs * sizeof(RowScale));
  const HalfKernels* kernels = lowering.kernels.half;
  Step& step = steps.emplace_back(
      preparing_step(lowering, kernels->narrow.name, {x, peaks}, {values, scales}));
  step.units = pieces.count;
  step.cycles = kCyclesToNarrow * static_cast<double>(pixels * image.channels);
  step.run = [=](const Frame& frame, std::size_t first, std::size_t end) {
    auto* row_scales = reinterpret_cast<RowScale*>(frame.write(scales));
    auto* output = reinterpret_cast<std::uint16_t*>(frame.write(values));
    for (std::size_t piece = first; piece < end; ++piece) {
      const FactoredPixels input = pieces.at(frame, piece);
      std::size_t run = piece;
      float peak = 0;
      if (peaks == kNoValue) {
        kernels->find_peak.run({input, &peak});
      } else {
        run /= per_run;
        const auto* found = reinterpret_cast<const float*>(frame.read(peaks)) + run * per_run;
        peak = *std::max_element(found, found + per_run);
      }
      const float scale = scale_to_fit(peak, kHalfInputLimit);
      if (piece == run * per_run) row_scales[run] = {scale, 0};
      kernels->narrow.run({input, 1 / scale, output + pieces.first_pixel(piece) * pieces.channels});
    }
  };
  return {.numbers = Numbers::halves,
          .values = values,
          .row_scales = scales,
          .has_pixel_scales = has_pixel_scales};
}

}  // namespace pinnace::cpu
