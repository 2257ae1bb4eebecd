#pragma once

#include <Half.hpp>
#include <cstdint>
#include <mapbox/variant.hpp>  // Programs call its visitors, so no other variant will do.
#include <vector>

#include "armnn/TypesUtils.hpp"

namespace armnnUtils {

template <typename... Elements>
using VectorOfOneOf = mapbox::util::variant<std::vector<Elements>...>;

/// The elements of a tensor.
using TContainer = VectorOfOneOf<float, int, std::uint8_t, std::int8_t, armnn::Half>;

}  // namespace armnnUtils
