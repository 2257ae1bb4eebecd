#pragma once

// The geometry of a Window over a tensor [batch, spatial..., channels].

#include "ops/window.hpp"

namespace pinnace::ops {

/// Checks the rank of `x`, and every entry of `window` against it. Returns the spatial rank.
std::size_t check_window(const Window& window, const Shape& x);

/// The spatial dimensions of an input, or the kernel of weights.
inline std::span<const std::int64_t> spatial_part(const Shape& shape) {
  return {shape.begin() + 1, shape.end() - 1};
}

/// For a window that has been checked. Where an input or a kernel is unknown, so is the output.
WindowAxes slide(const Window& window, const Shape& x, std::span<const std::int64_t> kernel);

/// As `slide`, for the window of a transposed convolution. `sizes` may be omitted or unknown.
WindowAxes spread(const Window& window, const Shape& x, std::span<const std::int64_t> kernel,
                  Operand sizes);

/// [batch, outputs..., channels]
Shape output_shape(const Shape& x, const WindowAxes& axes, std::int64_t channels);

/// The taps [first, end) of one window along one axis that fall on the input and not on padding.
struct Taps {
  std::int64_t origin;  ///< Where in the input tap 0 is.
  std::int64_t first;
  std::int64_t end;
};

Taps taps_of(const WindowAxis& axis, std::int64_t output);

/// An output pixel, found from its number in row-major order over the batch and the spatial axes.
struct Pixel {
  Pixel(const WindowAxes& axes, std::int64_t number);

  std::int64_t batch;
  std::array<std::int64_t, kMaxSpatialRank> at{};
};

/// The window of one output pixel.
class PlacedWindow {
 public:
  PlacedWindow(const WindowAxes& axes, const Pixel& pixel);

  /// Calls visit(input pixel, tap), both numbered in row-major order, for each tap on the input.
  template <class Visit>
  void for_each_tap(const Visit& visit) const {
    const auto& [depth, height, width] = axes_;
    const auto& [z, y, x] = taps_;
    for (std::int64_t kz = z.first; kz < z.end; ++kz) {
      const std::int64_t plane = batch_ * depth.input + z.origin + kz * depth.dilation;
      for (std::int64_t ky = y.first; ky < y.end; ++ky) {
        const std::int64_t row = plane * height.input + y.origin + ky * height.dilation;
        for (std::int64_t kx = x.first; kx < x.end; ++kx) {
          visit(row * width.input + x.origin + kx * width.dilation,
                (kz * height.kernel + ky) * width.kernel + kx);
        }
      }
    }
  }

 private:
  WindowAxes axes_;
  std::int64_t batch_;
  std::array<Taps, kMaxSpatialRank> taps_;
};

/// The pixels in a tensor [batch, spatial..., channels], or 0 if it has no channels.
inline std::int64_t pixel_count(const Shape& shape) {
  return shape.back() == 0 ? 0 : shape.element_count() / shape.back();
}

}  // namespace pinnace::ops
