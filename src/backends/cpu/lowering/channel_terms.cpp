#include "backends/cpu/lowering/channel_terms.hpp"

#include <algorithm>

namespace pinnace::cpu {

ChannelTerms::ChannelTerms(const Lowering& lowering, const PackedWeights& weights)
    : residual_(lowering.tail.residual),
      before_residual_(lowering.tail.before_residual),
      encoding_(lowering.encoding()) {
  const std::vector<Operand> operands = lowering.operands();
  const Operand bias = Operands(operands)[2];
  if (lowering.is_float()) {
    float_bias_ = weights.by_slot<float>(
        [&](std::size_t channel) { return bias ? bias.as<float>()[channel] : 0; });
    if (const std::vector<float>& slopes = lowering.tail.slopes; !slopes.empty()) {
      slopes_ = weights.by_slot<float>([&](std::size_t channel) { return slopes[channel]; });
    }
    if (residual_ != kNoValue)
      residual_channels_ = to_size(lowering.graph.type(residual_).shape.back());
    return;
  }

  const double ratio = scale_of(lowering.input_type()) / scale_of(lowering.output_type());
  scales_ = weights.by_slot<float>([&](std::size_t channel) {
    return to_multiplier(ratio * for_channel(operands[1].quantization().scales, channel));
  });
  const auto bias_of = [&](std::size_t channel) { return bias ? bias.integer(channel) : 0; };
  if (weights.sums.empty()) {
    float_bias_ = weights.by_slot<float>(
        [&](std::size_t channel) { return static_cast<float>(bias_of(channel)); });
  } else {
    const auto zero_point = static_cast<std::int64_t>(zero_point_of(lowering.input_type()));
    integer_bias_ = weights.by_slot<std::int32_t>([&](std::size_t channel) {
      return static_cast<std::int32_t>(bias_of(channel) - zero_point * weights.sums[channel]);
    });
  }
}

const void* ChannelTerms::bias(const Panel& panel) const {
  if (integer_bias_.empty()) return &float_bias_[panel.slot];
  return &integer_bias_[panel.slot];
}

Epilogue ChannelTerms::epilogue(const Frame& frame, const Panel& panel, std::size_t pixel,
                                std::size_t pixel_step) const {
  Epilogue epilogue{.scales = scales_.empty() ? nullptr : &scales_[panel.slot],
                    .min_before_residual = before_residual_.min,
                    .max_before_residual = before_residual_.max,
                    .slopes = slopes_.empty() ? nullptr : &slopes_[panel.slot],
                    .output = encoding_};
  if (residual_ != kNoValue) {
    const std::size_t first = std::min(panel.channel, residual_channels_);
    epilogue.residual =
        reinterpret_cast<const float*>(frame.read(residual_)) + pixel * residual_channels_ + first;
    epilogue.residual_stride = pixel_step * residual_channels_;
    epilogue.residual_channels = std::min(panel.columns, residual_channels_ - first);
  }
  return epilogue;
}

Step convolution_step(const Lowering& lowering, const char* kernel, ValueId input) {
  Step step = lowering.step(kernel, {input, lowering.tail.residual});
  step.memory.may_overwrite = {lowering.tail.residual};
  return step;
}

}  // namespace pinnace::cpu
