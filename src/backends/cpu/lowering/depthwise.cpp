#include "backends/cpu/lowering/depthwise.hpp"

#include <utility>

#include "backends/cpu/lowering/channel_terms.hpp"
#include "backends/cpu/lowering/strided_copy.hpp"

namespace pinnace::cpu {
namespace {

/// Repeats each input channel into a new value, which then has one channel for each output.
Step repeat_channels(const Lowering& lowering, std::int64_t times) {
  TensorType type = lowering.input_type();
  const StridedCopy copy(size_of(type.dtype), 0, 0,
                         {{type.shape.element_count(), 1, times}, {times, 0, 1}});
  type.shape[type.shape.rank() - 1] *= times;
  const auto repeated = static_cast<ValueId>(lowering.graph.values.size());
  lowering.graph.values.push_back({.type = std::move(type)});

  Step step = copy_step(lowering, {{lowering.input(), copy}}, repeated);
  step.info.multiply_adds = 0;
  return step;
}

}  // namespace

std::vector<Step> lower_depthwise(const Lowering& lowering, ImageWindow image) {
  std::vector<Step> steps;
  ValueId input = lowering.input();
  const std::size_t channels = to_size(lowering.output_type().shape.back());
  if (channels != image.channels) {
    steps.push_back(
        repeat_channels(lowering, static_cast<std::int64_t>(channels / image.channels)));
    input = steps.back().memory.writes.front();
    image.channels = channels;
  }

  const Kernels& kernels = lowering.kernels;
  const PackedWeights& weights = lowering.weights.get(
      lowering.graph, {.weights = lowering.input(1), .is_depthwise = true}, kernels);
  const auto kernel = lowering.pick(kernels.depthwise_f32, kernels.depthwise_i8);
  const std::size_t taps = to_size(image.y.kernel * image.x.kernel);
  const std::size_t width = to_size(image.x.output);
  const std::size_t bytes = size_of(lowering.input_type().dtype);
  const std::size_t weights_per_row = to_size(image.x.kernel) * kernels.lanes;
  const DepthwiseJob shared{.input_zero_point = zero_point_of(lowering.input_type()),
                            .channels = channels,
                            .weights = reinterpret_cast<const float*>(weights.data.data()),
                            .weights_stride = taps * kernels.lanes};

  Step& step = steps.emplace_back(convolution_step(lowering, kernel.name, input));
  step.units = image.output_rows();
  step.cycles = lowering.cycles(step.units * width * weights.slots, static_cast<double>(taps) + 3);
  step.run = [=, terms = ChannelTerms(lowering, weights), panel = weights.panels.front(),
              output = lowering.output()](const Frame& frame, std::size_t first, std::size_t end) {
    DepthwiseJob job = shared;
    job.bias = static_cast<const float*>(terms.bias(panel));
    for (std::size_t row = first; row < end; ++row) {
      const ImageWindow::Band band = image.band(row);
      job.input = frame.read(input) + band.offset * bytes;
      job.window = band.window;
      job.weights = shared.weights + band.first_tap * weights_per_row;
      job.epilogue = terms.epilogue(frame, panel, row * width, 1);
      job.output = frame.write(output) + row * width * channels * bytes;
      kernel.run(job);
    }
  };
  return steps;
}

}  // namespace pinnace::cpu
