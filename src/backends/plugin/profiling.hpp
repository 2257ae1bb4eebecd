#pragma once

#include <memory>

#include "backends/plugin/instance.hpp"

namespace pinnace::plugin_host {

/// The functions by which the plugin adds events. `backend` must outlive them.
pn_profiler profiler_for(const pn_backend& backend);

/// Null if it has no counters. Fails with `invalid_argument` if they are malformed.
std::shared_ptr<const tracing::CounterSet> counters_of(const Plugin& plugin);

}  // namespace pinnace::plugin_host
