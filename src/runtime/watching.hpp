#pragma once

// A watched tensor gets one more reader: a node that the runtime executes by calling the watcher.
// So backends, devices and control flow hand it over as they would any other, and a program that
// has no watcher has nothing to skip.

#include <memory>

#include "runtime/stage.hpp"

namespace pinnace {

/// Adds the nodes for `options.watcher`, if there is one. The tensors' names must be unique.
void add_watches(Graph& graph, const CompileOptions& options);

bool is_watch(const Node& node);

/// `node` is a watch, and outlives the result.
std::unique_ptr<const Stage> compile_watch(const Node& node);

}  // namespace pinnace
