#pragma once

#include <filesystem>
#include <vector>

#include "armnn/IRuntime.hpp"
#include "pinnace/backend_registry.hpp"

namespace armnn::adapter {

/// As `BackendRegistry::discover`, with the backends of Arm NN's registry too. Those and the
/// dynamic ones are started with `options`, and end with the last copy of the result or program of
/// it.
pinnace::BackendRegistry discover_backends(const std::vector<std::filesystem::path>& folders,
                                           const IRuntime::CreationOptions& options);

}  // namespace armnn::adapter
