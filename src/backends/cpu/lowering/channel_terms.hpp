#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/lowering/lowering.hpp"
#include "backends/cpu/lowering/packed_weights.hpp"

namespace pinnace::cpu {

/// What a convolution applies to each output channel besides its weights: the bias, and the
/// epilogue.
class ChannelTerms {
 public:
  ChannelTerms(const Lowering& lowering, const PackedWeights& weights);

  /// Floats, but int32 for the int8 matrix kernel: there it also cancels the input's zero point.
  const void* bias(const Panel& panel) const;

  /// For outputs that start at `pixel` and lie `pixel_step` apart.
  Epilogue epilogue(const Frame& frame, const Panel& panel, std::size_t pixel,
                    std::size_t pixel_step) const;

 private:
  std::vector<float> float_bias_;
  std::vector<std::int32_t> integer_bias_;
  std::vector<float> scales_;
  std::vector<float> slopes_;
  ValueId residual_;
  std::size_t residual_channels_ = 0;
  Bounds before_residual_;
  Encoding encoding_;
};

/// The step of a convolution of `input`, which may write over its residual. It has no work yet.
Step convolution_step(const Lowering& lowering, const char* kernel, ValueId input);

}  // namespace pinnace::cpu
