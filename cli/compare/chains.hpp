#pragma once

// The runs of nodes that a backend is likely to fuse.

#include <span>
#include <vector>

#include "pinnace/program.hpp"

namespace pinnace::cli::compare {

/// Nodes of one backend, each but the last of which is read by the next alone.
using Chain = std::vector<const NodePlacement*>;

/// For each node, the chains that end at it. A chain has one costly node with the cheap ones around
/// it, or is two of those in a row. None holds a node that can jump.
std::vector<std::vector<Chain>> find_chains(std::span<const NodePlacement> nodes,
                                            std::span<const GraphInfo> graphs);

}  // namespace pinnace::cli::compare
