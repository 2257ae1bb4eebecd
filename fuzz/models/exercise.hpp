#pragma once

#include <string_view>

namespace pinnace::fuzz {

/// Loads `file` under small limits, and goes on to compile, run and save it. An Error is a fine end
/// for any step. The bytes settle every choice, so a file does the same each time.
void exercise(std::string_view file);

}  // namespace pinnace::fuzz
