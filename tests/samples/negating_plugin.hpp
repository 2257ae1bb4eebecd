#pragma once

#include <cstddef>
#include <filesystem>

#include "pinnace/backend.h"
#include "pinnace/program.hpp"

namespace pinnace::test {

/// A plugin that negates float32, and takes concurrent calls. It multiplies by a table that is
/// several pages long, which it saves as its blob and then uses where the library has put it.
pn_backend negating_plugin(const char* name = "negating");

/// How many partitions it has loaded from a cache.
std::size_t negating_plugin_loads();

/// Puts negation on that plugin, with its cache in `folder`, and the node "sum" on the example
/// plugin, which has memory of its own and a counter.
CompileOptions on_both_plugins(const std::filesystem::path& folder);

}  // namespace pinnace::test
