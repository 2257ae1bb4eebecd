#pragma once

// Walking the lines of a LineBlock, so that a kernel is written once for any axis.
//
//   Row: one line lies along the lanes.       Columns: each lane has a line of its own.
//
//     [a0 a1 a2 a3] [a4 a5 a6 .]                [a0 b0 c0 d0]
//                                               [a1 b1 c1 d1]
//
// In both, `fold` gives each lane the result for the line that the lane reads.

#include "backends/cpu/kernels/line_jobs.hpp"
#include "backends/cpu/kernels/simd.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {

struct Summing {
  static constexpr float kIdentity = 0;
  static HWY_INLINE Floats combine(Floats a, Floats b) { return hn::Add(a, b); }
  static HWY_INLINE Floats across_lanes(Floats x) { return hn::SumOfLanes(FloatTag{}, x); }
};

/// It keeps NaN.
struct Maximizing {
  static constexpr float kIdentity = -kInfinity;
  static HWY_INLINE Floats combine(Floats a, Floats b) { return larger(a, b); }
  static HWY_INLINE Floats across_lanes(Floats x) {
    const bool has_nan = !hn::AllTrue(FloatTag{}, hn::Eq(x, x));
    return has_nan ? splat(__builtin_nanf("")) : hn::MaxOfLanes(FloatTag{}, x);
  }
};

struct Row {
  const LineBlock& block;
  std::size_t line;

  std::size_t first() const { return line * block.size; }
  std::size_t line_count() const { return 1; }

  /// Calls `body(offset, lanes)` for each vector of a segment.
  template <class Body>
  HWY_INLINE void walk(std::size_t segment, const Body& body) const {
    const std::size_t start = first() + block.segments[segment];
    for_each_vector(block.size, [&](std::size_t i, auto lanes)
                                    PINNACE_INLINE_LAMBDA { body(start + i, lanes); });
  }

  template <class Lanes>
  static HWY_INLINE Floats pad(Floats x, Lanes lanes, float filler) {
    return fill_rest(x, lanes, filler);
  }

  template <class Folding>
  static HWY_INLINE Floats finish(Floats x) {
    return Folding::across_lanes(x);
  }
};

template <class Lanes>
struct Columns {
  const LineBlock& block;
  std::size_t line;
  Lanes lanes;

  std::size_t first() const { return line; }
  std::size_t line_count() const { return HWY_MIN(kLanes, block.count - line); }

  template <class Body>
  HWY_INLINE void walk(std::size_t segment, const Body& body) const {
    const std::size_t start = first() + block.segments[segment];
    for (std::size_t i = 0; i < block.size; ++i) body(start + i * block.stride, lanes);
  }

  static HWY_INLINE Floats pad(Floats x, Lanes /*lanes*/, float /*filler*/) { return x; }

  template <class Folding>
  static HWY_INLINE Floats finish(Floats x) {
    return x;
  }
};

/// Calls `body(lines)` with each Row, or with each vector of Columns.
template <class Body>
HWY_INLINE void for_each_line(const LineBlock& block, const Body& body) {
  if (block.is_rows) {
    for (std::size_t line = 0; line < block.count; ++line) body(Row{block, line});
    return;
  }
  for_each_vector(block.count, [&](std::size_t line, auto lanes) PINNACE_INLINE_LAMBDA {
    body(Columns<decltype(lanes)>{block, line, lanes});
  });
}

/// Calls `body(offset, lanes)` for each vector of `lines`.
template <class Lines, class Body>
HWY_INLINE void walk(const Lines& lines, const Body& body) {
  for (std::size_t s = 0; s < lines.block.segment_count; ++s) lines.walk(s, body);
}

/// Folds `term(offset, lanes)` segment by segment, which keeps long sums accurate. Terms are dealt
/// among `Chains`, for a caller that has no other work to do while each waits for the one before.
template <class Folding, std::size_t Chains = 1, class Lines, class Term>
HWY_INLINE Floats fold(const Lines& lines, const Term& term) {
  Floats whole = splat(Folding::kIdentity);
  for (std::size_t s = 0; s < lines.block.segment_count; ++s) {
    Floats parts[Chains];
    PINNACE_UNROLL
    for (Floats& part : parts) part = splat(Folding::kIdentity);
    lines.walk(s, [&](std::size_t at, auto lanes) PINNACE_INLINE_LAMBDA {
      const Floats last =
          Folding::combine(parts[0], Lines::pad(term(at, lanes), lanes, Folding::kIdentity));
      PINNACE_UNROLL
      for (std::size_t i = 1; i < Chains; ++i) parts[i - 1] = parts[i];
      parts[Chains - 1] = last;
    });
    PINNACE_UNROLL
    for (const Floats& part : parts) whole = Folding::combine(whole, part);
  }
  return Lines::template finish<Folding>(whole);
}

/// Stores an element for each of `lines` from `results`, which has one for each lane.
template <class Lines, class T, class Output>
HWY_INLINE void store_for_lines(const Lines& lines, const T* results, Output* output) {
  for (std::size_t i = 0; i < lines.line_count(); ++i) output[lines.line + i] = results[i];
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
