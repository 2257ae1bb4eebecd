// What the operations on images share: their two layouts, and their two ways to give a window.
#pragma once

#include <cstddef>
#include <cstdint>

#include "layer.hpp"

namespace pinnace::nnapi {

/// Pinnace's spatial operators are channels-last.
class ImageLayout {
 public:
  /// `flag` is the input that says NCHW.
  ImageLayout(Layer& layer, std::size_t flag) : layer_(layer), is_nchw_(layer.flag(flag)) {}

  bool is_nchw() const { return is_nchw_; }

  /// Input 0, as NHWC.
  Value input() const {
    const Value image = layer_.input(0, 4);
    return is_nchw_ ? layer_.add("Transpose", {image}, {{"permutation", {0, 2, 3, 1}}}) : image;
  }

  void output(Value image) const {
    layer_.output(is_nchw_ ? layer_.add("Transpose", {image}, {{"permutation", {0, 3, 1, 2}}})
                           : image);
  }

 private:
  Layer& layer_;
  bool is_nchw_;
};

/// The inputs from `first` on: four pads or a padding code, two strides, `own_count` scalars of the
/// operation's own, a fused activation, and optionally the layout and two dilations.
struct Window {
  Window(const Layer& layer, std::size_t first, std::size_t own_count);

  /// Inputs give the width before the height.
  static Ints height_and_width(const Layer& layer, std::size_t width) {
    return {layer.integer(width + 1), layer.integer(width)};
  }

  Attributes attributes;
  Ints strides;
  bool is_same = false;

  // Positions among the inputs.
  std::size_t own = 0;
  std::size_t activation = 0;
  std::size_t layout = 0;
};

/// The two forms of what a Window reads, up to the activation.
inline Slots explicit_window(std::size_t own_count) { return (7 + own_count) * kInt; }
inline Slots implicit_window(std::size_t own_count) { return (4 + own_count) * kInt; }

}  // namespace pinnace::nnapi
