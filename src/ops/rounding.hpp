#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// How a quantized operator rounds its real result to a stored integer.
enum class Rounding {
  nearest_even,
  nearest_away,
  fixed_point,  ///< As TFLite's reference kernel for the operator does, mostly in integers.
};

constexpr auto names_of(Rounding /*tag*/) {
  return std::to_array<std::string_view>({"nearest_even", "nearest_away", "fixed_point"});
}

}  // namespace pinnace::ops
