#pragma once

#include "pinnace/run_options.hpp"

namespace pinnace {

/// Fails with `cancelled` or `deadline_exceeded` if `options` say that the run is to stop.
void check_run_may_go_on(const RunOptions& options);

}  // namespace pinnace
