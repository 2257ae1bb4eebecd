#pragma once

#include <set>
#include <string>

#include "pinnace/backend.h"
#include "pinnace/model.hpp"

namespace pinnace::testkit {

inline constexpr const char* kSpoiler = "Spoil";

/// The model that computes what `graph` does. It takes those inputs whose elements are not known.
/// The first output of each of `wrong_nodes` passes through the custom operator kSpoiler.
Model rebuild(const pn_graph& graph, const std::set<std::string>& wrong_nodes);

}  // namespace pinnace::testkit
