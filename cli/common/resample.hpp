#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "photo.hpp"

namespace pinnace::cli {

enum class Filter {
  bilinear,    ///< Pillow's: a triangle that widens as a photo shrinks, so no pixel is skipped.
  bicubic,     ///< Pillow's, which widens too.
  half_pixel,  ///< Between the two nearest pixels, as in OpenCV and TensorFlow 2.
  top_left,    ///< The same with pixels aligned by their corners, as in TensorFlow 1 and Arm NN.
};

/// From a word of the command line.
std::optional<Filter> filter_named(std::string_view name);

/// A run of rows or columns.
struct Pixels {
  std::int64_t first = 0;
  std::int64_t size = 0;
};

/// Along one axis, `source` is scaled to `resized` pixels, of which only `kept` are computed.
struct Side {
  Pixels source;
  std::int64_t resized = 0;
  Pixels kept;
};

/// The kept pixels, row by row.
std::vector<Color> resample(const Photo& photo, const Side& rows, const Side& columns,
                            Filter filter);

}  // namespace pinnace::cli
