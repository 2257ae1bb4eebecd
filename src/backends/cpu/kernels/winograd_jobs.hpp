#pragma once

// The arguments of Winograd's transforms for windows of 3. As in jobs.hpp, no function is defined.
//
// A tile of side x side outputs comes from a square of side + 2 inputs. Each position of that
// square has a matrix product of its own, between the two transforms. For floats, a window that is
// one line of 3 has tiles that are one column.

#include <cstddef>
#include <cstdint>

#include "backends/cpu/kernels/jobs.hpp"

namespace pinnace::cpu {

inline constexpr std::size_t kLargestWinogradSide = 4;

/// A side of 4 evaluates its polynomials at 0, infinity, and these and their negatives. They lose
/// less to rounding than the usual 1 and 2, and every constant of the transforms is exact.
inline constexpr float kNearPoint = 0.625F;
inline constexpr float kFarPoint = 1.5F;

/// The sums of integers wrap around in 32 bits, and are this many times the true ones when they are
/// last seen. So the true ones must be smaller by as much.
inline constexpr std::int64_t kIntegerGainOfSideTwo = 4;
inline constexpr std::int64_t kIntegerGainOfSideFour = 64;

struct WinogradTile {
  std::size_t side;
  bool is_line;
};

/// Transforms `count` windows, in whole vectors. Those of int16 come out scaled, so that they are
/// whole.
struct WinogradWeightsJob {
  WinogradTile tile;
  const void* taps;
  std::size_t tap_stride;
  std::size_t count;
  void* output;
  std::size_t position_stride;
};

/// Transforms the inputs of one tile. int8 becomes int16.
struct WinogradInputJob {
  WinogradTile tile;
  const void* const* pixels;  ///< By position, row after row.
  std::size_t channels;
  void* output;  ///< Whole vectors of channels for each position.
  std::size_t position_stride;
};

/// Transforms the products of one tile and one panel, and finishes them.
struct WinogradOutputJob {
  WinogradTile tile;
  const void* products;  ///< Whole vectors of columns for each position: float or int32.
  std::size_t position_stride;
  std::size_t columns;
  const void* bias;

  std::size_t first_pixel;
  std::size_t rows;  ///< Those of the tile that are within the output.
  std::size_t width;
  std::size_t row_step;  ///< In pixels.
  std::size_t column_step;

  Epilogue epilogue;
  void* output;
  std::size_t output_stride;
};

}  // namespace pinnace::cpu
