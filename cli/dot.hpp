#pragma once

#include <string>

#include "pinnace/program.hpp"

namespace pinnace::cli {

/// The program's graphs in Graphviz's language, with a colour for each backend and a cluster for
/// each body.
std::string program_dot(const Program& program);

}  // namespace pinnace::cli
