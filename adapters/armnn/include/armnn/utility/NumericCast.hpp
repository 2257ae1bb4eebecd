#pragma once

#include <limits>

#include "armnn/utility/Assert.hpp"

namespace armnn {

/// A cast that asserts that the value is in range.
template <typename To, typename From>
To numeric_cast(From value) {
  ARMNN_ASSERT(static_cast<long double>(value) >= std::numeric_limits<To>::lowest() &&
               static_cast<long double>(value) <= std::numeric_limits<To>::max());
  return static_cast<To>(value);
}

}  // namespace armnn
