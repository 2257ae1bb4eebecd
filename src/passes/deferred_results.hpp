#pragma once

#include <optional>
#include <span>

#include "graph/graph.hpp"

namespace pinnace::passes {

/// The result of `node` on large constant weights, if it need not be made until it is read.
std::optional<Bytes> deferred_result(const Graph& graph, const Node& node);

/// The same for rows of float32, each times one of `factors`.
std::optional<Bytes> deferred_scaling(const Bytes& floats, std::span<const double> factors);

/// `bytes` with the top bit of each flipped, which turns uint8 into int8 that is 128 less.
Bytes with_signs_flipped(const Bytes& bytes);

}  // namespace pinnace::passes
