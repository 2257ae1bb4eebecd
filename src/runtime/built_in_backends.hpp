#pragma once

// What this build has of src/backends. To ask for a part that it leaves out fails with
// `unsupported`.

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend_api/known_backend.hpp"
#include "base/function_ref.hpp"

namespace pinnace {

/// One that is left out has no `make`, and its description says why.
std::vector<KnownBackend> built_in_backends();

/// As plugin_host::adopt.
KnownBackend adopt_plugin(const pn_backend& backend, std::shared_ptr<const void> owner);

/// As plugin_host::discover. Without plugins, it fails only if there are `folders`.
std::vector<SkippedFile> discover_plugins(std::span<const std::filesystem::path> folders,
                                          FunctionRef<void(KnownBackend)> add);

/// A clause for the error that a backend is unknown. It is empty in a build with plugins.
std::string hint_on_plugins();

}  // namespace pinnace
