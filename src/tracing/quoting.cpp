#include "tracing/quoting.hpp"

#include <nlohmann/json.hpp>

namespace pinnace::tracing {

std::string in_quotes(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

}  // namespace pinnace::tracing
