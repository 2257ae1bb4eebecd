#include "backends/cpu/kernels/codec.hpp"
#include "backends/cpu/kernels/lines.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

template <class T, class Folding>
void reduce_lines(const ReduceJob& job) {
  const Reader<T> read(job.decoding.zero_point);
  const Writer<T> write(job.encoding);
  const T* input = static_cast<const T*>(job.input);
  const Floats sign = splat(job.sign);
  for_each_line(job.lines, [&](const auto& lines) PINNACE_INLINE_LAMBDA {
    const Floats result =
        fold<Folding, 2>(lines, [&](std::size_t at, auto lanes) PINNACE_INLINE_LAMBDA {
          const Floats x = read(input + at, lanes);
          return hwy::IsSame<Folding, Summing>() ? x : hn::Mul(x, sign);
        });
    T results[kLanes];
    write(hn::Mul(result, splat(job.decoding.scale)), results, Whole{});
    store_for_lines(lines, results, static_cast<T*>(job.output));
  });
}

template <class T>
void reduce(const ReduceJob& job) {
  job.is_sum ? reduce_lines<T, Summing>(job) : reduce_lines<T, Maximizing>(job);
}

/// The largest so far in each lane, and its index. NaN takes no lead, and loses none.
struct Leaders {
  Floats values;
  Floats indices = splat(0);

  HWY_INLINE void challenge(Floats rivals, Floats their_indices) {
    const auto wins = hn::Gt(rivals, values);
    values = hn::IfThenElse(wins, rivals, values);
    indices = hn::IfThenElse(wins, their_indices, indices);
  }
};

template <class Read>
HWY_INLINE Floats find_largest(const Row& row, const Read& read) {
  const std::size_t size = row.block.size;
  const Floats lane_numbers = hn::Iota(FloatTag{}, 0);
  const Floats start = size < kLanes
                           ? fill_rest(read(row.first(), Part{size}), Part{size}, -kInfinity)
                           : read(row.first(), Whole{});
  Leaders leaders{splat(hn::GetLane(start))};
  leaders.challenge(start, lane_numbers);
  for (std::size_t next = kLanes; next < size; next += kLanes) {
    // The last vector overlaps the one before, which is quicker than loading a part of one.
    const std::size_t i = HWY_MIN(next, size - kLanes);
    leaders.challenge(read(row.first() + i, Whole{}),
                      hn::Add(lane_numbers, splat(static_cast<float>(static_cast<int>(i)))));
  }
  const auto is_beaten = hn::Lt(leaders.values, hn::MaxOfLanes(FloatTag{}, leaders.values));
  return hn::MinOfLanes(FloatTag{}, hn::IfThenElse(is_beaten, splat(kInfinity), leaders.indices));
}

template <class Lanes, class Read>
HWY_INLINE Floats find_largest(const Columns<Lanes>& columns, const Read& read) {
  Leaders leaders{read(columns.first(), columns.lanes)};
  Floats index = splat(0);
  columns.walk(0, [&](std::size_t at, Lanes lanes) PINNACE_INLINE_LAMBDA {
    leaders.challenge(read(at, lanes), index);
    index = hn::Add(index, splat(1));
  });
  return leaders.indices;
}

template <class T>
void arg_max(const ArgMaxJob& job) {
  const Reader<T> read_stored(0);
  const T* input = static_cast<const T*>(job.input);
  const Floats sign = splat(job.sign);
  const auto read = [&](std::size_t at, auto lanes) PINNACE_INLINE_LAMBDA {
    return hn::Mul(read_stored(input + at, lanes), sign);
  };
  for_each_line(job.lines, [&](const auto& lines) PINNACE_INLINE_LAMBDA {
    std::int32_t results[kLanes];
    store(hn::ConvertTo(TagOf<std::int32_t>{}, find_largest(lines, read)), results);
    if (job.is_wide) return store_for_lines(lines, results, static_cast<std::int64_t*>(job.output));
    store_for_lines(lines, results, static_cast<std::int32_t*>(job.output));
  });
}

}  // namespace

void reduce_f32(const ReduceJob& job) { reduce<float>(job); }
void reduce_i8(const ReduceJob& job) { reduce<std::int8_t>(job); }
void arg_max_f32(const ArgMaxJob& job) { arg_max<float>(job); }
void arg_max_i8(const ArgMaxJob& job) { arg_max<std::int8_t>(job); }

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
