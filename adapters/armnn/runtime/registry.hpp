#pragma once

#include <string>

#include "armnn/IRuntime.hpp"
#include "pinnace/backend_registry.hpp"

namespace armnn::adapter {

/// The backends of a runtime that is made with `options`. Layer support queries use the defaults.
pinnace::BackendRegistry make_registry(const IRuntime::CreationOptions& options);

/// Pinnace's name for a backend, and back. A plugin's is the same in both.
std::string backend_name(const BackendId& id);
BackendId backend_id(const std::string& name);

}  // namespace armnn::adapter
