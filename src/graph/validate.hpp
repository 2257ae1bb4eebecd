#pragma once

#include <string>

#include "graph/module.hpp"

namespace pinnace {

/// Checks a graph and its bodies, whatever made them: indices, order (and so cycles), that each
/// value has one source, arity, types, attributes, buffer sizes and quantization. Passes and
/// backends rely on all of it.
void validate(const Graph& graph);

/// Checks every graph, the entry points and the variables.
void validate(const Module& module);

/// The variable that an operator of Role::state reads or writes.
std::string variable_of(const Operator& op);

/// Checks that the input of `node`, which reads or writes `variable`, has that variable's type.
void check_variable_access(const Graph& graph, const Node& node, const Value& variable);

}  // namespace pinnace
