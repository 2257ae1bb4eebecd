#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "photo.hpp"
#include "pinnace/model.hpp"
#include "pinnace/tensor.hpp"
#include "resample.hpp"

namespace pinnace::cli {

/// Turns a pixel from 0 to 255 into (pixel - mean) / deviation. Each list has no value, one for all
/// channels, or one for each.
struct Normalization {
  std::vector<double> mean;
  std::vector<double> deviation;

  bool empty() const { return mean.empty() && deviation.empty(); }
  bool operator==(const Normalization&) const = default;
};

/// The steps from a photo to an input, in their order.
struct Preprocessing {
  /// The central share of each side to keep.
  double crop = 1;

  /// The size to which the shorter side is scaled, before the input is cut from the middle. Without
  /// one, the photo is stretched to the input's size.
  std::optional<std::int64_t> shorter_side;

  Filter filter = Filter::bilinear;
  bool bgr = false;
  Normalization normalization;        ///< If it is empty, the input's metadata or type decides.
  std::optional<bool> channels_last;  ///< By default, the input's shape decides.

  std::int64_t most_pixels = Photo::kUsualLimit;  ///< Of the photo, and of the input.

  bool operator==(const Preprocessing&) const = default;
};

/// `photo` as a tensor for `input`. Sizes that are unknown are the photo's.
Tensor photo_input(const Photo& photo, const TensorInfo& input, const Preprocessing& preprocessing);

}  // namespace pinnace::cli
