#include "backends/cpu/lowering/parameters.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "backends/cpu/lowering/packer.hpp"
#include "backends/cpu/lowering/temporaries.hpp"
#include "backends/cpu/lowering/weight_cache.hpp"
#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// Makes the two arrays by slot that Parameters::bias describes.
struct BiasWriter {
  Numbers numbers;
  std::int64_t zero_point;  ///< Of the input as the kernel reads it.
  bool is_long;             ///< Whether the bias is int64.
  std::size_t slots;
  std::size_t lanes;

  std::size_t bytes() const { return 2 * slots * sizeof(std::int32_t); }

  std::pair<std::int32_t, std::int32_t> terms(const std::byte* bias, std::int64_t weight_sum,
                                              std::size_t channel) const {
    // The bits of an int32 or of a float.
    const std::int32_t word =
        bias == nullptr || is_long ? 0 : reinterpret_cast<const std::int32_t*>(bias)[channel];
    if (numbers == Numbers::real || numbers == Numbers::halves || numbers == Numbers::hybrid) {
      return {word, static_cast<std::int32_t>(weight_sum)};
    }
    const std::int64_t total =
        (is_long ? reinterpret_cast<const std::int64_t*>(bias)[channel] : word) -
        zero_point * weight_sum;
    if (numbers == Numbers::words) {
      return {static_cast<std::int32_t>(total & 0xFFFF), static_cast<std::int32_t>(total >> 16)};
    }
    return {static_cast<std::int32_t>(total), 0};
  }

  /// `bias` and `sums` are by channel, and either may be null.
  void write(const std::byte* bias, const std::int64_t* sums, const Panel& panel,
             std::byte* memory) const {
    std::int32_t* to = reinterpret_cast<std::int32_t*>(memory) + panel.slot;
    for (std::size_t i = 0; i < round_up(panel.columns, lanes); ++i) {
      const std::size_t channel = panel.channel + i;
      std::tie(to[i], to[slots + i]) =
          i < panel.columns ? terms(bias, sums == nullptr ? 0 : sums[channel], channel)
                            : std::pair{0, 0};
    }
  }

  void write_all(const std::byte* bias, const PackedWeights& weights, std::byte* memory) const {
    const std::int64_t* sums = weights.sums.empty() ? nullptr : weights.sums.data();
    for (const Panel& panel : weights.panels) write(bias, sums, panel, memory);
  }
};

/// The bias that goes with constant weights.
ValueId pack_bias(const Lowering& lowering, const BiasWriter& writer, const PackedWeights& weights,
                  std::vector<Step>& steps) {
  const ValueId bias = lowering.input(2);
  if (bias == kNoValue || lowering.graph.values[bias].is_constant()) {
    const auto pack = [&] {
      const std::shared_ptr<std::byte> memory = allocate(writer.bytes());
      writer.write_all(bias == kNoValue ? nullptr : lowering.graph.values[bias].constant.data(),
                       weights, memory.get());
      return Bytes(memory, writer.bytes());
    };
    const WeightCache::BiasKey key{&weights, bias, writer.zero_point,
                                   static_cast<int>(writer.numbers)};
    const bool is_shared = bias == kNoValue || lowering.weights.can_hold(bias);
    return add_constant_buffer(lowering, is_shared ? lowering.weights.get_bias(key, pack) : pack());
  }
  const ValueId packed = add_buffer(lowering, writer.bytes());
  Step& step = steps.emplace_back(preparing_step(lowering, "pack", {bias}, {packed}));
  step.units = 1;
  step.run = [=, &weights](const Frame& frame, std::size_t /*first*/, std::size_t /*end*/) {
    writer.write_all(frame.read(bias), weights, frame.write(packed));
  };
  return packed;
}

/// A unit is one panel of one matrix.
Step packing_step(const Lowering& lowering, const std::shared_ptr<const Packer>& packer,
                  const BiasWriter& writer, ValueId packed_weights, ValueId packed_bias) {
  const ValueId weights = lowering.input(1);
  const ValueId bias = lowering.input(2);
  Step step = preparing_step(lowering, "pack", {weights, bias}, {packed_weights, packed_bias});
  step.units = packer->filters().matrices * packer->arrangement().panels.size();
  step.cycles = 2 * static_cast<double>(count_of(lowering.input_type(1)));
  step.memory.scratch_bytes =
      packer->scratch_bytes() + packer->filters().channels * sizeof(std::int64_t);
  step.run = [=](const Frame& frame, std::size_t first, std::size_t end) {
    const std::vector<Panel>& panels = packer->arrangement().panels;
    auto* sums = packer->has_sums()
                     ? reinterpret_cast<std::int64_t*>(frame.scratch + packer->scratch_bytes())
                     : nullptr;
    for (std::size_t unit = first; unit < end; ++unit) {
      const std::size_t matrix = unit / panels.size();
      const Panel& panel = panels[unit % panels.size()];
      if (sums != nullptr) std::fill_n(sums + panel.channel, panel.columns, 0);
      packer->pack(
          frame.read(weights), matrix, panel,
          frame.write(packed_weights) + matrix * packer->packed_bytes() + panel.byte_offset, sums,
          frame.scratch);
      writer.write(frame.read(bias), sums, panel,
                   frame.write(packed_bias) + matrix * writer.bytes());
    }
  };
  return step;
}

}  // namespace

Parameters::Parameters(const Lowering& lowering, const ProductInput& input, WeightLayout layout,
                       std::vector<Step>& steps) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): new values move the graph's.
  const TensorType type = lowering.input_type(1);
  layout.weights = lowering.input(1);
  layout.is_real = input.numbers == Numbers::real && !type.quantization.empty();
  layout.is_half = input.numbers == Numbers::halves;
  const std::size_t matrices = Filters::of(type.shape, layout.order).matrices;
  const auto writer_for = [&](std::size_t slots) {
    const bool is_long =
        lowering.input(2) != kNoValue && lowering.input_type(2).dtype == DataType::int64;
    // Staging adds its offset to the high bytes too.
    const int offset = lowering.kernels.int8.offset * (input.high_bytes == kNoValue ? 1 : 1 + 256);
    return BiasWriter{input.numbers, input.zero_point + offset, is_long, slots,
                      lowering.kernels.lanes};
  };

  if (matrices == 1 && lowering.weights.can_hold(layout.weights)) {
    const PackedWeights& cached = lowering.weights.get(layout, lowering.kernels, lowering.threads);
    arrangement_ = {std::shared_ptr<void>(), &cached};  // The cache outlives every plan.
    matrix_bytes_ = cached.data.size();
    weights_ = add_constant_buffer(lowering, cached.data);
    bias_ = pack_bias(lowering, writer_for(cached.slots), cached, steps);
    return;
  }
  const auto packer = std::make_shared<const Packer>(type, layout, lowering.kernels);
  arrangement_ = {packer, &packer->arrangement()};
  const BiasWriter writer = writer_for(arrangement_->slots);
  matrix_bytes_ = packer->packed_bytes();
  weights_ = add_buffer(lowering, matrices * matrix_bytes_);
  bias_ = add_buffer(lowering, matrices * writer.bytes());
  steps.push_back(packing_step(lowering, packer, writer, weights_, bias_));
}

}  // namespace pinnace::cpu
