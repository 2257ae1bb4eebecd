#pragma once

// What a comparison needs to know of each operator. One that is not named here counts as costly
// and as rounding, which can only widen its bound.

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "pinnace/program.hpp"

namespace pinnace::cli::compare {

/// Nothing if the node's operator has no such attribute.
template <class T>
std::optional<T> attribute(const NodePlacement& node, std::string_view name) {
  const auto found = std::ranges::find(node.attributes, name, &Attribute::name);
  if (found == node.attributes.end()) return std::nullopt;
  return std::get<T>(found->value);
}

/// Each name is an operator, such as "Clamp", or one kind or mode of it, such as "Pool max".
bool is_one_of(const NodePlacement& node, std::initializer_list<std::string_view> names);

/// It moves, selects, clamps or casts stored values, so it may be off by nothing.
bool copies_elements(const NodePlacement& node);

/// It rounds nothing on floats, though it may rescale quantized values.
bool is_exact_on_floats(const NodePlacement& node);

/// An element of its result reads only the inputs at its own index.
bool is_elementwise(const NodePlacement& node);

/// An element of its result is a sum of products, or of inputs.
bool is_sum(const NodePlacement& node);

/// An element of its result is computed from many.
bool is_costly(const NodePlacement& node);

/// It quantizes float inputs as they arrive.
bool is_hybrid(const NodePlacement& node);

/// The least error in a real input may change its result by any amount, as with an index.
bool can_jump(const NodePlacement& node);

}  // namespace pinnace::cli::compare
