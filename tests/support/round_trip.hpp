#pragma once

#include <string>
#include <vector>

#include "graph/module.hpp"

namespace pinnace::test {

/// The module that runs `graph`, with made-up names and 1 as the default of each unknown dimension.
Module module_of(Graph graph);

/// Such as "axis=-1". A real number is exact, and a NaN shows its bits.
std::string spell(const Attribute& attribute);

/// The pieces of a file as one.
Bytes joined(const std::vector<Bytes>& pieces);

/// Writes `module` in the `.pinnace` format and reads it back. Expects all of it to be the same,
/// down to which graphs are shared.
Module round_trip(const Module& module);

}  // namespace pinnace::test
