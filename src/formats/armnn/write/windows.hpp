#pragma once

#include <algorithm>
#include <cstdint>

#include "ops/window.hpp"

namespace pinnace::armnn_file {

/// The least padding after an axis at which all its windows fit.
inline std::int64_t pad_after(const ops::WindowAxis& axis) {
  const std::int64_t reach =
      (axis.output - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
  return std::max<std::int64_t>(reach - axis.pad_before - axis.input, 0);
}

/// Arm NN has nothing for one spatial axis, so [n, w, c] goes as [n, 1, w, c].
inline Shape as_image(const Shape& shape) {
  return shape.rank() == 3 ? Shape{shape[0], 1, shape[1], shape[2]} : shape;
}

}  // namespace pinnace::armnn_file
