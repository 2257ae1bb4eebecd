#pragma once

#include <nanobind/nanobind.h>

#include "pinnace/watch.hpp"

namespace pinnace::python {

/// Calls a pinnace._watching.WatchAdapter. It holds no reference, which the garbage collector could
/// not see, so the Python side keeps `adapter` for as long as the program.
Watcher watcher_of(nanobind::handle adapter);

}  // namespace pinnace::python
