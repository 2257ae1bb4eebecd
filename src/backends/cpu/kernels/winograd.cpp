// Each transform is one along a line, applied to a tile's columns and then to its rows.

#include <cstddef>
#include <cstdint>

#include "backends/cpu/kernels/byte_epilogue.hpp"
#include "backends/cpu/kernels/winograd_jobs.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

template <std::size_t Side>
struct Line;

/// Across a window that is one line.
template <>
struct Line<1> {
  static constexpr std::size_t kTaps = 1;
  static constexpr std::size_t kSize = 1;

  static HWY_INLINE void weigh(const Floats (&x)[1], Floats (&y)[1]) { y[0] = x[0]; }
  static HWY_INLINE void spread(const Floats (&x)[1], Floats (&y)[1]) { y[0] = x[0]; }
  static HWY_INLINE void gather(const Floats (&x)[1], Floats (&y)[1]) { y[0] = x[0]; }
};

/// At 0, 1, -1 and infinity. It only adds, so integers stay exact.
template <>
struct Line<2> {
  static constexpr std::size_t kTaps = 3;
  static constexpr std::size_t kSize = 4;

  /// Integers are doubled, so that their halves are whole.
  template <class V>
  static HWY_INLINE void weigh(const V (&x)[3], V (&y)[4]) {
    const V ends = hn::Add(x[0], x[2]);
    if constexpr (hwy::IsSame<V, Floats>()) {
      y[0] = x[0];
      y[1] = hn::Mul(hn::Add(ends, x[1]), splat(0.5F));
      y[2] = hn::Mul(hn::Sub(ends, x[1]), splat(0.5F));
      y[3] = x[2];
    } else {
      y[0] = hn::Add(x[0], x[0]);
      y[1] = hn::Add(ends, x[1]);
      y[2] = hn::Sub(ends, x[1]);
      y[3] = hn::Add(x[2], x[2]);
    }
  }

  template <class V>
  static HWY_INLINE void spread(const V (&x)[4], V (&y)[4]) {
    y[0] = hn::Sub(x[0], x[2]);
    y[1] = hn::Add(x[1], x[2]);
    y[2] = hn::Sub(x[2], x[1]);
    y[3] = hn::Sub(x[3], x[1]);
  }

  template <class V>
  static HWY_INLINE void gather(const V (&x)[4], V (&y)[2]) {
    y[0] = hn::Add(x[0], hn::Add(x[1], x[2]));
    y[1] = hn::Add(x[3], hn::Sub(x[1], x[2]));
  }

  static HWY_INLINE Int32s true_sums(Int32s gathered) { return hn::ShiftRight<2>(gathered); }
};

/// At 0, a, -a, b, -b and infinity.
template <>
struct Line<4> {
  static constexpr std::size_t kTaps = 3;
  static constexpr std::size_t kSize = 6;
  static constexpr float kA = kNearPoint;
  static constexpr float kB = kFarPoint;

  static HWY_INLINE Floats plus(Floats x, float factor, Floats y) {
    return hn::MulAdd(splat(factor), y, x);
  }
  static HWY_INLINE Floats minus(Floats x, float factor, Floats y) {
    return hn::NegMulAdd(splat(factor), y, x);
  }

  /// The window's polynomial at each point, over the product of its distances to the others.
  static HWY_INLINE void weigh(const Floats (&x)[3], Floats (&y)[6]) {
    y[0] = hn::Mul(x[0], splat(1 / (kA * kA * kB * kB)));
    y[5] = x[2];
    const auto pair = [&](float point, float other, Floats* to) PINNACE_INLINE_LAMBDA {
      const float distances = 2 * point * point * (point * point - other * other);
      const Floats even = hn::Mul(plus(x[0], point * point, x[2]), splat(1 / distances));
      to[0] = plus(even, point / distances, x[1]);
      to[1] = minus(even, point / distances, x[1]);
    };
    pair(kA, kB, y + 1);
    pair(kB, kA, y + 3);
  }

  static HWY_INLINE void spread(const Floats (&x)[6], Floats (&y)[6]) {
    constexpr float kSum = kA * kA + kB * kB;
    constexpr float kProduct = kA * kA * kB * kB;
    y[0] = plus(minus(x[4], kSum, x[2]), kProduct, x[0]);
    y[5] = plus(minus(x[5], kSum, x[3]), kProduct, x[1]);
    const auto pair = [&](float point, float other, Floats* to) PINNACE_INLINE_LAMBDA {
      const Floats even = minus(x[4], other * other, x[2]);
      const Floats odd = minus(x[3], other * other, x[1]);
      to[0] = plus(even, point, odd);
      to[1] = minus(even, point, odd);
    };
    pair(kA, kB, y + 1);
    pair(kB, kA, y + 3);
  }

  static HWY_INLINE void gather(const Floats (&x)[6], Floats (&y)[4]) {
    const Floats near_sum = hn::Add(x[1], x[2]);
    const Floats near_gap = hn::Sub(x[1], x[2]);
    const Floats far_sum = hn::Add(x[3], x[4]);
    const Floats far_gap = hn::Sub(x[3], x[4]);
    y[0] = hn::Add(x[0], hn::Add(near_sum, far_sum));
    y[1] = plus(hn::Mul(splat(kA), near_gap), kB, far_gap);
    y[2] = plus(hn::Mul(splat(kA * kA), near_sum), kB * kB, far_sum);
    y[3] = plus(plus(x[5], kA * kA * kA, near_gap), kB * kB * kB, far_gap);
  }
};

/// A side of 4 for integers, at 0, 1, -1, 2, -2 and infinity. Along a line the results are 24 times
/// too large. That factor is spread so that inputs grow at most 10 times and weights 7 times, and
/// so both fit 16 bits after two lines.
struct WholeLine {
  static constexpr std::size_t kTaps = 3;
  static constexpr std::size_t kSize = 6;

  template <int Factor, class V>
  static HWY_INLINE V times(V x) {
    if constexpr (Factor == 2) return hn::Add(x, x);
    return hn::ShiftLeft<__builtin_ctz(Factor)>(x);
  }

  template <class V>
  static HWY_INLINE void weigh(const V (&x)[3], V (&y)[6]) {
    const V near = hn::Add(x[0], x[2]);
    const V far = hn::Add(x[0], times<4>(x[2]));
    y[0] = hn::Add(times<4>(x[0]), times<2>(x[0]));
    y[1] = hn::Add(near, x[1]);
    y[2] = hn::Sub(near, x[1]);
    y[3] = hn::Add(far, times<2>(x[1]));
    y[4] = hn::Sub(far, times<2>(x[1]));
    y[5] = hn::Add(times<4>(x[2]), times<2>(x[2]));
  }

  template <class V>
  static HWY_INLINE void spread(const V (&x)[6], V (&y)[6]) {
    const V even = hn::Sub(x[4], x[2]);
    const V odd = hn::Sub(x[3], x[1]);
    const V near_even = hn::Sub(x[4], times<4>(x[2]));
    const V near_odd = hn::Sub(x[3], times<4>(x[1]));
    y[0] = hn::Add(even, times<4>(hn::Sub(x[0], x[2])));
    y[1] = hn::Add(near_even, near_odd);
    y[2] = hn::Sub(near_even, near_odd);
    y[3] = hn::Add(even, times<2>(odd));
    y[4] = hn::Sub(even, times<2>(odd));
    y[5] = hn::Sub(hn::Sub(x[5], x[3]), times<4>(odd));
  }

  static HWY_INLINE void gather(const Int32s (&x)[6], Int32s (&y)[4]) {
    const Int32s near_sum = hn::Add(x[1], x[2]);
    const Int32s near_gap = hn::Sub(x[1], x[2]);
    const Int32s far_sum = hn::Add(x[3], x[4]);
    const Int32s far_gap = times<2>(hn::Sub(x[3], x[4]));
    y[0] = hn::Sub(hn::Add(x[0], far_sum), times<4>(near_sum));
    y[1] = hn::Sub(far_gap, times<4>(near_gap));
    y[2] = times<4>(hn::Sub(far_sum, near_sum));
    y[3] = times<4>(hn::Add(hn::Sub(far_gap, near_gap), x[5]));
  }

  /// Divides by 24 x 24. Modulo 2^32, to divide by 9 is to multiply.
  static HWY_INLINE Int32s true_sums(Int32s gathered) {
    constexpr std::int32_t kNinth = 0x38E3'8E39;
    return hn::ShiftRight<6>(hn::Mul(gathered, hn::Set(TagOf<std::int32_t>{}, kNinth)));
  }
};

template <class Down, class Across, class T>
void transform_weights(const WinogradWeightsJob& given) {
  const WinogradWeightsJob job = given;  // A store could otherwise have changed its fields.
  using V = hn::Vec<TagOf<T>>;
  for (std::size_t first = 0; first < job.count; first += kLanes) {
    V columns[Across::kTaps][Down::kSize];
    PINNACE_UNROLL
    for (std::size_t x = 0; x < Across::kTaps; ++x) {
      V column[Down::kTaps];
      PINNACE_UNROLL
      for (std::size_t y = 0; y < Down::kTaps; ++y) {
        column[y] = load(static_cast<const T*>(job.taps) +
                         (y * Across::kTaps + x) * job.tap_stride + first);
      }
      Down::weigh(column, columns[x]);
    }
    T* to = static_cast<T*>(job.output) + first;
    PINNACE_UNROLL
    for (std::size_t y = 0; y < Down::kSize; ++y) {
      V row[Across::kTaps];
      V weighed[Across::kSize];
      PINNACE_UNROLL
      for (std::size_t x = 0; x < Across::kTaps; ++x) row[x] = columns[x][y];
      Across::weigh(row, weighed);
      PINNACE_UNROLL
      for (const V& position : weighed) {
        store(position, to);
        to = forget(to + job.position_stride);
      }
    }
  }
}

template <class Down, class Across, class Stored, class Spread>
void transform_input(const WinogradInputJob& job) {
  using V = hn::Vec<TagOf<Spread>>;
  const void* const* const pixels = job.pixels;
  const std::size_t stride = job.position_stride;
  auto* const output = static_cast<Spread*>(job.output);
  for_each_vector(job.channels, [&](std::size_t channel, auto lanes) PINNACE_INLINE_LAMBDA {
    V columns[Across::kSize][Down::kSize];
    PINNACE_UNROLL
    for (std::size_t x = 0; x < Across::kSize; ++x) {
      V column[Down::kSize];
      PINNACE_UNROLL
      for (std::size_t y = 0; y < Down::kSize; ++y) {
        const auto stored =
            load(static_cast<const Stored*>(pixels[y * Across::kSize + x]) + channel, lanes);
        if constexpr (kIsFloat<Stored>) {
          column[y] = stored;
        } else {
          column[y] = hn::PromoteTo(TagOf<Spread>{}, stored);
        }
      }
      Down::spread(column, columns[x]);
    }
    Spread* to = output + channel;
    PINNACE_UNROLL
    for (std::size_t y = 0; y < Down::kSize; ++y) {
      V row[Across::kSize];
      V spread[Across::kSize];
      PINNACE_UNROLL
      for (std::size_t x = 0; x < Across::kSize; ++x) row[x] = columns[x][y];
      Across::spread(row, spread);
      PINNACE_UNROLL
      for (const V& position : spread) {
        store(position, to);
        to = forget(to + stride);
      }
    }
  });
}

template <class Down, class Across, class Sum, class Output>
void transform_output(const WinogradOutputJob& given) {
  const WinogradOutputJob job = given;
  constexpr std::size_t kHeight = Down::kSize + 1 - Down::kTaps;
  constexpr std::size_t kWidth = Across::kSize + 1 - Across::kTaps;
  using V = hn::Vec<TagOf<Sum>>;
  for_each_vector(job.columns, [&](std::size_t channel, auto lanes) PINNACE_INLINE_LAMBDA {
    const Sum* from = static_cast<const Sum*>(job.products) + channel;
    V rows[Down::kSize][kWidth];
    PINNACE_UNROLL
    for (auto& gathered : rows) {
      V row[Across::kSize];
      PINNACE_UNROLL
      for (V& position : row) {
        position = load(from);
        from = forget(from + job.position_stride);
      }
      Across::gather(row, gathered);
    }
    const V bias = load(static_cast<const Sum*>(job.bias) + channel);
    PINNACE_UNROLL
    for (std::size_t x = 0; x < kWidth; ++x) {
      if (x >= job.width) break;
      V column[Down::kSize];
      V results[1][kHeight];
      PINNACE_UNROLL
      for (std::size_t y = 0; y < Down::kSize; ++y) column[y] = rows[y][x];
      Down::gather(column, results[0]);
      PINNACE_UNROLL
      for (V& result : results[0]) {
        if constexpr (!kIsFloat<Sum>) result = Down::true_sums(result);
        result = hn::Add(result, bias);
      }
      const Destination<Output> to{static_cast<Output*>(job.output), job.output_stride, channel,
                                   job.first_pixel + x * job.column_step, job.row_step};
      finish(job.epilogue, results, job.rows, to, lanes);
    }
  });
}

/// Calls `body` with the lines down and across a tile of floats. A line has a side of 4.
template <class Body>
HWY_INLINE void with_lines(const WinogradTile& tile, const Body& body) {
  if (tile.is_line) return body(Line<4>{}, Line<1>{});
  tile.side == 4 ? body(Line<4>{}, Line<4>{}) : body(Line<2>{}, Line<2>{});
}

}  // namespace

void winograd_weights_f32(const WinogradWeightsJob& job) {
  with_lines(job.tile, [&]<class Down, class Across>(Down, Across) {
    transform_weights<Down, Across, float>(job);
  });
}

void winograd_input_f32(const WinogradInputJob& job) {
  with_lines(job.tile, [&]<class Down, class Across>(Down, Across) {
    transform_input<Down, Across, float, float>(job);
  });
}

void winograd_output_f32(const WinogradOutputJob& job) {
  with_lines(job.tile, [&]<class Down, class Across>(Down, Across) {
    transform_output<Down, Across, float, float>(job);
  });
}

void winograd_weights_i16(const WinogradWeightsJob& job) {
  if (job.tile.side == 4) return transform_weights<WholeLine, WholeLine, std::int16_t>(job);
  transform_weights<Line<2>, Line<2>, std::int16_t>(job);
}

void winograd_input_i8(const WinogradInputJob& job) {
  if (job.tile.side == 4)
    return transform_input<WholeLine, WholeLine, std::int8_t, std::int16_t>(job);
  transform_input<Line<2>, Line<2>, std::int8_t, std::int16_t>(job);
}

void winograd_output_i8(const WinogradOutputJob& job) {
  if (job.tile.side == 4)
    return transform_output<WholeLine, WholeLine, std::int32_t, std::int8_t>(job);
  transform_output<Line<2>, Line<2>, std::int32_t, std::int8_t>(job);
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
