#include "photo_input.hpp"

#include <algorithm>
#include <cmath>

#include "elements.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

/// Where the axes of a picture are in a tensor.
struct Layout {
  Shape shape;
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t channels = 0;
  bool channels_last = true;
};

/// Each side of `photo`, cropped and resized as asked, before the input has any say.
std::array<Side, 2> framed_sides(const Photo& photo, const Preprocessing& preprocessing) {
  std::array<Side, 2> sides{{{.source = {0, photo.height()}}, {.source = {0, photo.width()}}}};
  for (Side& side : sides) {
    const auto whole = static_cast<double>(side.source.size);
    const auto margin = static_cast<std::int64_t>((whole - whole * preprocessing.crop) / 2);
    side.source = {margin, std::max<std::int64_t>(side.source.size - 2 * margin, 1)};
  }
  const std::int64_t shorter = std::min(sides[0].source.size, sides[1].source.size);
  for (Side& side : sides) {
    side.resized = side.source.size * preprocessing.shorter_side.value_or(shorter) / shorter;
  }
  return sides;
}

/// Stretches `side` to `size` pixels or, if its scale is already chosen, keeps that many.
Side fitted(Side side, std::int64_t size, const Preprocessing& preprocessing) {
  if (!preprocessing.shorter_side) side.resized = size;
  if (side.resized < size) {
    fail("--resize {} leaves {} pixels on a side where the input needs {}",
         *preprocessing.shorter_side, side.resized, size);
  }
  // A half goes to the even neighbour, as in torchvision.
  const double margin = std::nearbyint(static_cast<double>(side.resized - size) / 2);
  side.kept = {static_cast<std::int64_t>(margin), size};
  return side;
}

/// Dimensions that `type` leaves unknown take the sizes of `sides`.
Layout layout_for(const TensorType& type, const std::array<Side, 2>& sides,
                  const Preprocessing& preprocessing) {
  const std::optional<bool> channels_last = preprocessing.channels_last;
  Shape shape = type.shape;
  const auto settle = [&shape](std::size_t axis, std::int64_t size) {
    if (shape[axis] == kUnknown) shape[axis] = size;
    return shape[axis];
  };
  if (shape.rank() == 3 || (shape.rank() == 4 && settle(0, 1) == 1)) {
    const std::size_t first = shape.rank() - 3;
    for (const bool last : {true, false}) {
      const std::int64_t channels = shape[last ? first + 2 : first];
      if ((channels != 1 && channels != 3) || channels_last == !last) continue;
      const std::size_t rows_axis = last ? first : first + 1;
      const std::int64_t height = settle(rows_axis, sides[0].resized);
      const std::int64_t width = settle(rows_axis + 1, sides[1].resized);
      if (height * width > preprocessing.most_pixels) {
        fail("{} is too large a picture for the limit of {} pixels", to_string(shape),
             preprocessing.most_pixels);
      }
      return {shape, height, width, channels, last};
    }
  }
  const std::string_view order = !channels_last ? "" : *channels_last ? ", last" : ", first";
  fail("expected {}, given a photo, which fits only one picture of 1 or 3 channels{}",
       to_string(type), order);
}

/// Luma as ITU-R BT.601 defines it.
double grey(const Color& color) { return 0.299 * color[0] + 0.587 * color[1] + 0.114 * color[2]; }

double for_channel(const std::vector<double>& values, std::size_t channel, double otherwise) {
  return values.empty() ? otherwise : values[channel % values.size()];
}

Tensor to_tensor(const std::vector<Color>& pixels, const Layout& layout, const TensorType& type,
                 const Normalization& normalization) {
  const auto channels = static_cast<std::size_t>(layout.channels);
  if (std::max(normalization.mean.size(), normalization.deviation.size()) > channels) {
    fail("--mean or --std has three values, but {} has one channel", to_string(type));
  }
  std::vector<double> reals(pixels.size() * channels);
  for (std::size_t c = 0; c < channels; ++c) {
    const double mean = for_channel(normalization.mean, c, 0);
    const double deviation = for_channel(normalization.deviation, c, 1);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      const double value = channels == 1 ? grey(pixels[i]) : pixels[i][c];
      reals[layout.channels_last ? i * channels + c : c * pixels.size() + i] =
          (value - mean) / deviation;
    }
  }
  return nearest_tensor(type, reals);
}

bool holds_floats(DataType dtype) {
  using enum DataType;
  return dtype == float32 || dtype == float16 || dtype == bfloat16 || dtype == float64;
}

bool is_per_channel(const std::vector<float>& values, const Layout& layout) {
  return values.size() == 1 || std::ssize(values) == layout.channels;
}

}  // namespace

Tensor photo_input(const Photo& photo, const TensorInfo& input,
                   const Preprocessing& preprocessing) {
  const TensorType& type = input.type;
  const std::array<Side, 2> sides = framed_sides(photo, preprocessing);
  const Layout layout = layout_for(type, sides, preprocessing);
  std::vector<Color> pixels =
      resample(photo, fitted(sides[0], layout.height, preprocessing),
               fitted(sides[1], layout.width, preprocessing), preprocessing.filter);
  if (preprocessing.bgr && layout.channels == 3) {
    for (Color& color : pixels) std::ranges::reverse(color);
  }
  const auto store = [&](const Quantization& quantization, const Normalization& scaling) {
    return to_tensor(pixels, layout, {type.dtype, layout.shape, quantization}, scaling);
  };
  const Normalization& given = preprocessing.normalization;
  if (!given.empty()) return store(type.quantization, given);

  const bool holds_reals = holds_floats(type.dtype) || !type.quantization.empty();
  const auto& [labels, mean, deviation, dimension_names] = input.metadata;
  if (holds_reals && is_per_channel(mean, layout) && is_per_channel(deviation, layout)) {
    return store(type.quantization,
                 {{mean.begin(), mean.end()}, {deviation.begin(), deviation.end()}});
  }

  // An 8-bit input was calibrated on whole pictures, so its range stands for 0 to 255 whichever
  // scaling the model was trained with.
  if (type.dtype == DataType::uint8) return store({}, {});
  if (type.dtype == DataType::int8) return store({}, {.mean = {128}});
  if (!holds_reals) return store({}, {});
  return store(type.quantization, {.mean = {127.5}, .deviation = {127.5}});
}

}  // namespace pinnace::cli
