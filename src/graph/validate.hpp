#pragma once

#include "graph/module.hpp"

namespace pinnace {

/// Checks a graph and its bodies, whatever made them: indices, order (and so cycles), that each
/// value has one source, arity, types, attributes, buffer sizes and quantization. Passes and
/// backends rely on all of it.
void validate(const Graph& graph);

/// Checks every graph, the entry points and the variables.
void validate(const Module& module);

}  // namespace pinnace
