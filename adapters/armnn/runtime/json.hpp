#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace armnn::adapter {

using Json = nlohmann::ordered_json;

/// A model's names need not be UTF-8.
inline std::string to_text(const Json& value, int indent = -1) {
  return value.dump(indent, '\t', false, Json::error_handler_t::replace);
}

}  // namespace armnn::adapter
