#include "exif.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace pinnace::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kOrientationTag = 0x0112;

/// By the value of that tag, from 1.
constexpr std::array<Orientation, 8> kOrientations{{
    {},
    {.flip_columns = true},
    {.flip_columns = true, .flip_rows = true},
    {.flip_rows = true},
    {.transpose = true},
    {.flip_rows = true, .transpose = true},
    {.flip_columns = true, .flip_rows = true, .transpose = true},
    {.flip_columns = true, .transpose = true},
}};

/// As much of the range as `bytes` holds.
std::string_view slice(std::string_view bytes, std::size_t at, std::size_t size) {
  return bytes.substr(std::min(at, bytes.size()), size);
}

std::size_t number(std::string_view field, bool big_endian = true) {
  std::size_t value = 0;
  for (std::size_t i = 0; i < field.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(field[big_endian ? i : field.size() - 1 - i]);
  }
  return value;
}

/// EXIF data is a TIFF header, which points to a count and that many entries of 12 bytes.
Orientation tiff_orientation(std::string_view tiff) {
  const auto field = [tiff](std::size_t at, std::size_t size) {
    return number(slice(tiff, at, size), tiff.starts_with("MM"));
  };
  const std::size_t directory = field(4, 4);
  for (std::size_t i = 0; i < field(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (field(entry, 2) != kOrientationTag) continue;
    const std::size_t value = field(entry + 8, 2);
    if (value >= 1 && value <= kOrientations.size()) return kOrientations[value - 1];
  }
  return {};
}

}  // namespace

Orientation jpeg_orientation(std::string_view file) {
  constexpr auto kExif = "Exif\0\0"sv;
  // A segment is 0xFF, a marker, and a length that counts itself. The pixels start at marker 0xDA.
  for (std::size_t at = 2; slice(file, at, 1) == "\xFF" && slice(file, at + 1, 1) != "\xDA";) {
    if (slice(file, at + 1, 1) == "\xFF") {  // Any number of these may pad a marker.
      ++at;
      continue;
    }
    const std::size_t length = number(slice(file, at + 2, 2));
    const std::string_view body = slice(file, at + 4, length - 2);
    if (slice(file, at + 1, 1) == "\xE1" && body.starts_with(kExif)) {
      return tiff_orientation(body.substr(kExif.size()));
    }
    at += 2 + length;
  }
  return {};
}

Orientation png_orientation(std::string_view file) {
  // After the signature, a chunk is a length, a type, that many bytes and a checksum.
  for (std::size_t at = 8; at < file.size();) {
    const std::size_t length = number(slice(file, at, 4));
    if (slice(file, at + 4, 4) == "eXIf") return tiff_orientation(slice(file, at + 8, length));
    if (length > file.size() - at) break;  // A 32-bit sum could wrap around, to an earlier chunk.
    at += 12 + length;
  }
  return {};
}

}  // namespace pinnace::cli
