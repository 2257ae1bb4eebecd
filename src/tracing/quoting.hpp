#pragma once

#include <string>
#include <string_view>

namespace pinnace::tracing {

/// `text` as a JSON string of ASCII alone, with U+FFFD for invalid UTF-8.
std::string in_quotes(std::string_view text);

}  // namespace pinnace::tracing
