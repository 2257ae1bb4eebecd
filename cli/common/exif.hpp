#pragma once

#include <string_view>

namespace pinnace::cli {

/// How stored pixels must be turned to show a photo upright: first the flips, then the transpose.
struct Orientation {
  bool flip_columns = false;  ///< Left for right.
  bool flip_rows = false;     ///< Top for bottom.
  bool transpose = false;
};

/// What a file's EXIF data asks for. As in a viewer, data that is absent or damaged asks nothing.
Orientation jpeg_orientation(std::string_view file);
Orientation png_orientation(std::string_view file);

}  // namespace pinnace::cli
