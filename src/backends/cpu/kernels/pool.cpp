#include "backends/cpu/kernels/codec.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

template <PoolKind Kind>
HWY_INLINE Floats combine(Floats a, Floats b) {
  if constexpr (Kind == PoolKind::max) return larger(a, b);
  if constexpr (Kind == PoolKind::min) return smaller(a, b);
  return hn::Add(a, b);
}

template <class T, PoolKind Kind>
void pool_row(const PoolJob& job) {
  const RowWindow window = job.window;
  const std::size_t pixel_stride = job.pixel_stride;
  const Reader<T> read(job.decoding.zero_point);
  const Writer<T> write(job.encoding);
  for (std::size_t x = 0; x < window.output_width; ++x) {
    // In the coordinates of the padded row.
    const std::size_t begin = HWY_MAX(x * window.stride, window.pad);
    const std::size_t end =
        HWY_MIN(x * window.stride + window.taps, window.pad + window.input_width);
    const T* corner = static_cast<const T*>(job.input) + (begin - window.pad) * pixel_stride;
    T* output = static_cast<T*>(job.output) + x * pixel_stride;
    const auto count = static_cast<float>(window.rows * (end - begin));
    const Floats scale = splat(job.decoding.scale / (job.kind == PoolKind::average ? count : 1));

    for_each_vector(job.channels, [&](std::size_t channel, auto lanes) PINNACE_INLINE_LAMBDA {
      // Row by row, which overlaps the additions and keeps long sums accurate.
      const auto reduce_row = [&](std::size_t y) PINNACE_INLINE_LAMBDA {
        const T* row = corner + y * window.row_stride + channel;
        Floats result = read(row, lanes);
        for (std::size_t tap = 1; tap < end - begin; ++tap) {
          result = combine<Kind>(result, read(row + tap * pixel_stride, lanes));
        }
        return result;
      };
      Floats result = reduce_row(0);
      for (std::size_t y = 1; y < window.rows; ++y) result = combine<Kind>(result, reduce_row(y));
      write(hn::Mul(result, scale), output + channel, lanes);
    });
  }
}

template <class T>
void pool(const PoolJob& job) {
  switch (job.kind) {
    case PoolKind::max: return pool_row<T, PoolKind::max>(job);
    case PoolKind::min: return pool_row<T, PoolKind::min>(job);
    case PoolKind::sum:
    case PoolKind::average: return pool_row<T, PoolKind::sum>(job);
  }
}

template <class T>
void sum_rows(const SumRowsJob& job) {
  const Reader<T> read(job.decoding.zero_point);
  const Writer<T> write(job.encoding);
  for (std::size_t row = 0; row < job.rows; ++row) {
    const T* input = static_cast<const T*>(job.input) + row * job.columns;
    Floats sums = splat(0);
    for_each_vector(job.columns, [&](std::size_t i, auto lanes) PINNACE_INLINE_LAMBDA {
      sums = hn::Add(sums, fill_rest(read(input + i, lanes), lanes, 0));
    });
    T results[kLanes];
    write(hn::Mul(hn::SumOfLanes(FloatTag{}, sums), splat(job.decoding.scale)), results, Whole{});
    static_cast<T*>(job.output)[row] = results[0];
  }
}

}  // namespace

void pool_f32(const PoolJob& job) { pool<float>(job); }
void pool_i8(const PoolJob& job) { pool<std::int8_t>(job); }
void sum_rows_f32(const SumRowsJob& job) { sum_rows<float>(job); }
void sum_rows_i8(const SumRowsJob& job) { sum_rows<std::int8_t>(job); }

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
