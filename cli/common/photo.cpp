#include "photo.hpp"

#include <stb_image.h>

#include <algorithm>
#include <utility>

#include "text.hpp"

namespace pinnace::cli {
namespace {

constexpr int kRgba = 4;

bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8\xFF"); }
bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG\r\n\x1A\n"); }
bool is_bmp(std::string_view bytes) { return bytes.starts_with("BM"); }

/// Feeds stb_image, and notes if it reads past the end: it would make up the missing pixels.
struct Source {
  std::string_view rest;
  bool ran_out = false;
};

constexpr stbi_io_callbacks kReadSource{
    .read =
        [](void* user, char* to, int size) {
          auto& source = *static_cast<Source*>(user);
          source.ran_out |= source.rest.empty();
          const std::size_t count = source.rest.copy(to, size);
          source.rest.remove_prefix(count);
          return static_cast<int>(count);
        },
    .skip =
        [](void* user, int size) {
          std::string_view& rest = static_cast<Source*>(user)->rest;
          rest.remove_prefix(std::min<std::size_t>(size, rest.size()));
        },
    .eof = [](void* user) { return static_cast<Source*>(user)->rest.empty() ? 1 : 0; },
};

std::string_view last_fault() {
  const char* reason = stbi_failure_reason();
  return reason != nullptr ? reason : "it is damaged";
}

void check_size(std::string_view bytes, std::int64_t most_pixels) {
  Source source{bytes};
  int width = 0;
  int height = 0;
  if (stbi_info_from_callbacks(&kReadSource, &source, &width, &height, nullptr) == 0) return;
  // The height of a BMP is negative if its top row comes first.
  const std::int64_t rows = std::abs(std::int64_t{height});
  if (width * rows > most_pixels) {
    fail("the photo has {} x {} pixels, past the limit of {}", width, rows, most_pixels);
  }
}

}  // namespace

bool is_photo(std::string_view bytes) { return is_jpeg(bytes) || is_png(bytes) || is_bmp(bytes); }

Photo::Photo(std::string_view bytes, std::int64_t most_pixels) {
  check_size(bytes, most_pixels);
  Source source{bytes};
  int channels = 0;
  rgba_.reset(stbi_load_from_callbacks(&kReadSource, &source, &stored_width_, &stored_height_,
                                       &channels, kRgba),
              stbi_image_free);
  const std::string_view fault = rgba_ ? "" : last_fault();
  if (source.ran_out || fault == "outofdata") fail("the photo is cut off");
  if (!rgba_) fail("cannot decode the photo: {}", fault);
  if (stored_width_ <= 0 || stored_height_ <= 0) fail("the photo has no pixels");
  if (is_jpeg(bytes)) orientation_ = jpeg_orientation(bytes);
  if (is_png(bytes)) orientation_ = png_orientation(bytes);
}

Color Photo::pixel(std::int64_t row, std::int64_t column) const {
  if (orientation_.transpose) std::swap(row, column);
  if (orientation_.flip_rows) row = stored_height_ - 1 - row;
  if (orientation_.flip_columns) column = stored_width_ - 1 - column;
  const std::uint8_t* stored = rgba_.get() + (row * stored_width_ + column) * kRgba;
  const float opacity = static_cast<float>(stored[3]) / 255;
  const auto over_white = [opacity](float value) { return 255 + (value - 255) * opacity; };
  return {over_white(stored[0]), over_white(stored[1]), over_white(stored[2])};
}

}  // namespace pinnace::cli
