#pragma once

#include "graph/operator.hpp"

namespace pinnace::ops {

/// Every operator, with its default attributes.
std::span<const Operator> all_operators();

/// The operator of this name with these attributes. Fails with `invalid_argument` on an unknown
/// name.
Operator make_operator(std::string_view name, std::span<const Attribute> attributes);

}  // namespace pinnace::ops
