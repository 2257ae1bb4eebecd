#pragma once

// Pinnace lets every node fall to "reference". Arm NN runs a layer only on a listed backend.

#include <optional>
#include <string>

#include "pinnace/program.hpp"

namespace armnn::adapter {

/// Why `backend` would refuse the node, or nothing.
std::optional<std::string> refusal_by(const std::string& backend,
                                      const pinnace::NodePlacement& node,
                                      const pinnace::CompileOptions& options);

/// Whether it may run on "reference" although that is not listed: it computes nothing, or it is
/// small and "cpu" lacks it.
bool may_fall_back(const pinnace::NodePlacement& node, const pinnace::CompileOptions& options);

/// Throws, with each backend's reason, if any other node did.
void check_fallback(const std::vector<pinnace::NodePlacement>& nodes,
                    const pinnace::CompileOptions& options);

}  // namespace armnn::adapter
