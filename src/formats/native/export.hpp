#pragma once

#include <vector>

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace::native {

/// The `.pinnace` file of a valid module, in pieces that share its constants. It fails on a module
/// that import_module would find past its limits.
std::vector<Bytes> export_module(const Module& module);

}  // namespace pinnace::native
