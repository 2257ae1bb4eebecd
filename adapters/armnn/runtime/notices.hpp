#pragma once

#include <string>
#include <vector>

#include "armnn/Logging.hpp"
#include "armnn/Optional.hpp"
#include "basics/errors.hpp"

namespace armnn::adapter {

/// Logs warnings, and adds them to the caller's list if there is one.
struct Notices {
  Optional<std::vector<std::string>&> messages;

  void add(const auto&... parts) const {
    const std::string line = text(parts...);
    ARMNN_LOG(warning) << line;
    if (messages) messages.value().push_back("WARNING: " + line);
  }
};

}  // namespace armnn::adapter
