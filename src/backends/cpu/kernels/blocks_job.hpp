#pragma once

#include <cstddef>

namespace pinnace::cpu {

/// Blocks of weights of a few bits, for some vectors of columns. Each block of each is these
/// vectors:
///
///     [scales][zero points, if it has them][words...]
///
/// A word has 32 bits of one column's unsigned codes, the first in the lowest.
struct BlocksJob {
  const void* weights;
  std::size_t weights_stride;  ///< In words, from one vector of columns to the next.
  std::size_t vectors;
  std::size_t blocks;
  std::size_t words;  ///< In a block.
  std::size_t bits;   ///< 4 or 8.
  bool has_zero_points;
  float usual_zero_point;  ///< Zero points are whole, and at most 256.

  /// dot_blocks adds its product with each row of `input` to a row here. expand_blocks writes a
  /// row of floats for each step of the depth.
  float* output;
  std::size_t output_stride;
  const float* input;
  std::size_t rows;  ///< Each as long as the blocks.
};

}  // namespace pinnace::cpu
