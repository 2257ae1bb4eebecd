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
        if constexpr (!kIsFloat<Sum>) result = hn::ShiftRight<2>(result);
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
  transform_weights<Line<2>, Line<2>, std::int16_t>(job);
}

void winograd_input_i8(const WinogradInputJob& job) {
  transform_input<Line<2>, Line<2>, std::int8_t, std::int16_t>(job);
}

void winograd_output_i8(const WinogradOutputJob& job) {
  transform_output<Line<2>, Line<2>, std::int32_t, std::int8_t>(job);
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
