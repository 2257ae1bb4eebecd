#pragma once

#include "pinnace/pinnace.h"
#include "pinnace/program.hpp"

namespace pinnace::c_api {

/// Makes the watcher of `options` call the C function of `given`.
void set_watcher(const pn_watcher& given, CompileOptions& options);

}  // namespace pinnace::c_api
