#pragma once

#include <exception>

#include "armnn/Logging.hpp"

namespace armnn::adapter {

/// For a call into a backend whose failure no caller can be told of.
void logging_failure(const char* function, const auto& work) noexcept try {
  work();
} catch (const std::exception& error) {
  ARMNN_LOG(error) << "a backend's " << function << " failed: " << error.what();
}

}  // namespace armnn::adapter
