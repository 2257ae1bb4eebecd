#include "backends/cpu/kernels/codec.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

HWY_INLINE Floats interpolate(Floats lower, Floats upper, Floats weight) {
  return hn::Add(lower, hn::Mul(hn::Sub(upper, lower), weight));
}

template <class T>
void stretch(const StretchJob& job) {
  const Reader<T> read(job.zero_point);
  const std::size_t channels = job.channels;
  for (std::size_t x = 0; x < job.output_width; ++x) {
    const T* lower = static_cast<const T*>(job.input) + job.samples[x].lower * channels;
    const T* upper = static_cast<const T*>(job.input) + job.samples[x].upper * channels;
    const Floats weight = splat(job.samples[x].weight);
    float* output = job.output + x * channels;
    for_each_vector(channels, [&](std::size_t i, auto lanes) PINNACE_INLINE_LAMBDA {
      store(interpolate(read(lower + i, lanes), read(upper + i, lanes), weight), output + i, lanes);
    });
  }
}

template <class T>
void blend(const BlendJob& job) {
  const Writer<T> write(job.encoding);
  const Floats weight = splat(job.weight);
  const float* lower = job.lower;
  const float* upper = job.upper;
  T* output = static_cast<T*>(job.output);
  for_each_vector(job.count, [&](std::size_t i, auto lanes) PINNACE_INLINE_LAMBDA {
    write(interpolate(load(lower + i, lanes), load(upper + i, lanes), weight), output + i, lanes);
  });
}

}  // namespace

void stretch_f32(const StretchJob& job) { stretch<float>(job); }
void stretch_i8(const StretchJob& job) { stretch<std::int8_t>(job); }
void blend_f32(const BlendJob& job) { blend<float>(job); }
void blend_i8(const BlendJob& job) { blend<std::int8_t>(job); }

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
