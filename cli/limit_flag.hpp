#pragma once

#include <string_view>

#include "arguments.hpp"

namespace pinnace::cli {

/// Sets the limit that a word of --limit names, such as "memory=512M". Throws a UsageError.
void set_limit(std::string_view word, Arguments& arguments);

}  // namespace pinnace::cli
