#pragma once

#include "backends/cpu/kernels/codec.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {

/// Where one vector of channels goes, for each of several pixels.
template <class T>
struct Destination {
  T* output;
  std::size_t pixel_stride;
  std::size_t channel;
  std::size_t first_pixel;
  std::size_t pixel_step = 1;
};

template <std::size_t Pixels>
HWY_INLINE void add_residual(const Epilogue& epilogue, Floats (&sums)[Pixels], std::size_t count,
                             const Destination<float>& to) {
  const Floats low = splat(epilogue.min_before_residual);
  const Floats high = splat(epilogue.max_before_residual);
  PINNACE_UNROLL
  for (Floats& sum : sums) sum = clamp(sum, low, high);
  if (to.channel >= epilogue.residual_channels) return;

  const float* residual =
      epilogue.residual + to.first_pixel * epilogue.residual_stride + to.channel;
  const std::size_t step = to.pixel_step * epilogue.residual_stride;
  const auto add = [&](auto lanes) PINNACE_INLINE_LAMBDA {
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Pixels; ++i) {
      if (i < count) sums[i] = hn::Add(sums[i], load(residual + i * step, lanes));
    }
  };
  const std::size_t channels_left = epilogue.residual_channels - to.channel;
  if (channels_left >= kLanes) {
    add(Whole{});
  } else {
    add(Part{channels_left});
  }
}

/// Applies an epilogue to one vector of channels, and stores the first `count` pixels.
template <class T, std::size_t Pixels, class Lanes>
HWY_INLINE void finish(const Epilogue& epilogue, Floats (&sums)[Pixels], std::size_t count,
                       const Destination<T>& to, Lanes lanes) {
  if constexpr (kIsFloat<T>) {
    if (epilogue.residual != nullptr) add_residual(epilogue, sums, count, to);
    if (epilogue.slopes != nullptr) {
      const Floats slope = load(epilogue.slopes + to.channel);
      PINNACE_UNROLL
      for (Floats& sum : sums) sum = scale_negatives(sum, slope);
    }
  } else {
    const Floats scale = load(epilogue.scales + to.channel);
    PINNACE_UNROLL
    for (Floats& sum : sums) sum = hn::Mul(sum, scale);
  }

  const Writer<T> write(epilogue.output);
  T* output = to.output + to.first_pixel * to.pixel_stride + to.channel;
  const std::size_t step = to.pixel_step * to.pixel_stride;
  PINNACE_UNROLL
  for (std::size_t i = 0; i < Pixels; ++i) {
    if (i < count) write(sums[i], output + i * step, lanes);
  }
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
