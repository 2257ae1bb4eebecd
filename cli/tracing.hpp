#pragma once

#include <string>

#include "arguments.hpp"

namespace pinnace::cli {

/// Does the command, inside a trace if the arguments ask for one.
std::string call_traced(const Arguments& arguments);

}  // namespace pinnace::cli
