#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "exif.hpp"

namespace pinnace::cli {

/// Red, green and blue, from 0 to 255.
using Color = std::array<float, 3>;

/// Whether the bytes start as a JPEG, PNG or BMP file does.
bool is_photo(std::string_view bytes);

/// A photo as a viewer shows it: upright, and over white where it is transparent.
class Photo {
 public:
  static constexpr std::int64_t kUsualLimit = 128'000'000;

  /// Refuses more than `most_pixels` before it decodes any.
  explicit Photo(std::string_view bytes, std::int64_t most_pixels = kUsualLimit);

  std::int64_t width() const { return orientation_.transpose ? stored_height_ : stored_width_; }
  std::int64_t height() const { return orientation_.transpose ? stored_width_ : stored_height_; }
  Color pixel(std::int64_t row, std::int64_t column) const;

 private:
  std::shared_ptr<const std::uint8_t> rgba_;
  int stored_width_ = 0;
  int stored_height_ = 0;
  Orientation orientation_;
};

}  // namespace pinnace::cli
