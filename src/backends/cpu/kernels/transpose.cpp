#include <cstdint>

#include "backends/cpu/kernels/simd.hpp"
#include "backends/cpu/kernels/transpose_job.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

/// Interleaving does not cross 16 bytes on any instruction set, so that is the side of a square.
template <class T>
using SideTag = hn::CappedTag<T, 16 / sizeof(T)>;

template <class T>
constexpr std::size_t kSide = hn::MaxLanes(SideTag<T>{});

/// Each round interleaves row i with row i + side / 2. That rotates the bits of an element's
/// (row, column) by one place, so log2(side) rounds exchange the two.
template <class T>
HWY_INLINE void transpose_square(const T* input, std::size_t input_stride, T* output,
                                 std::size_t output_stride) {
  constexpr std::size_t kCount = kSide<T>;
  const SideTag<T> tag;
  hn::Vec<SideTag<T>> rows[kCount];
  PINNACE_UNROLL for (std::size_t i = 0; i < kCount; ++i) {
    rows[i] = hn::LoadU(tag, input + i * input_stride);
  }
#if HWY_TARGET != HWY_SCALAR
  PINNACE_UNROLL for (std::size_t round = 1; round < kCount; round *= 2) {
    hn::Vec<SideTag<T>> mixed[kCount];
    PINNACE_UNROLL for (std::size_t i = 0; i < kCount / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + kCount / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + kCount / 2]);
    }
    PINNACE_UNROLL for (std::size_t i = 0; i < kCount; ++i) rows[i] = mixed[i];
  }
#endif
  PINNACE_UNROLL for (std::size_t i = 0; i < kCount; ++i) {
    hn::StoreU(rows[i], tag, output + i * output_stride);
  }
}

/// Calls `body(first)` for runs of a side that cover `count`, which is at least one side. The last
/// may overlap the one before it.
template <class T, class Body>
HWY_INLINE void for_each_side(std::size_t count, const Body& body) {
  for (std::size_t first = 0; first < count; first += kSide<T>) {
    body(HWY_MIN(first, count - kSide<T>));
  }
}

template <class T>
void transpose(const TransposeJob& job) {
  const T* input = static_cast<const T*>(job.input);
  T* output = static_cast<T*>(job.output);
  const std::size_t rows = job.rows;
  const std::size_t columns = job.columns;
  const std::size_t from = job.input_stride;
  const std::size_t to = job.output_stride;
  const SideTag<T> tag;
  if (rows >= kSide<T> && columns >= kSide<T>) {
    for_each_side<T>(columns, [&](std::size_t column) PINNACE_INLINE_LAMBDA {
      for_each_side<T>(rows, [&](std::size_t row) PINNACE_INLINE_LAMBDA {
        transpose_square(input + row * from + column, from, output + column * to + row, to);
      });
    });
  } else if (rows >= kSide<T> && columns == 3 && from == 3) {  // Pixels to planes of colour.
    for_each_side<T>(rows, [&](std::size_t row) PINNACE_INLINE_LAMBDA {
      hn::Vec<SideTag<T>> planes[3];
      hn::LoadInterleaved3(tag, input + 3 * row, planes[0], planes[1], planes[2]);
      for (std::size_t i = 0; i < 3; ++i) hn::StoreU(planes[i], tag, output + i * to + row);
    });
  } else if (columns >= kSide<T> && rows == 3 && to == 3) {  // And back.
    for_each_side<T>(columns, [&](std::size_t column) PINNACE_INLINE_LAMBDA {
      const T* first = input + column;
      hn::StoreInterleaved3(hn::LoadU(tag, first), hn::LoadU(tag, first + from),
                            hn::LoadU(tag, first + 2 * from), tag, output + 3 * column);
    });
  } else if (columns >= kSide<T> && rows == 2 && to == 2) {  // A shuffle of two groups of channels.
    for_each_side<T>(columns, [&](std::size_t column) PINNACE_INLINE_LAMBDA {
      hn::StoreInterleaved2(hn::LoadU(tag, input + column), hn::LoadU(tag, input + from + column),
                            tag, output + 2 * column);
    });
  } else {
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = 0; row < rows; ++row) {
        std::memcpy(output + column * to + row, input + row * from + column, sizeof(T));
      }
    }
  }
}

}  // namespace

void transpose_8(const TransposeJob& job) { transpose<std::uint8_t>(job); }
void transpose_16(const TransposeJob& job) { transpose<std::uint16_t>(job); }
void transpose_32(const TransposeJob& job) { transpose<std::uint32_t>(job); }

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
