#pragma once

// The core infers any shape that is left out, and overlooks dimensions of 1. Arm NN does each only
// if it is asked to. These throw LayerValidationException.

#include "network/network.hpp"

namespace armnn::adapter {

void check_shapes_are_given(const Network& network, const ShapeRules& rules);

/// For a network that the core has accepted.
void check_shapes_are_exact(const Network& network);

}  // namespace armnn::adapter
