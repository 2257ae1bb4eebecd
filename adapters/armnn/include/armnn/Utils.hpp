#pragma once

#include <string>

#include "armnn/TypesUtils.hpp"

namespace armnn {

enum class LogSeverity { Trace, Debug, Info, Warning, Error, Fatal };

/// Until logging is configured, warnings and worse go to the standard error stream.
void ConfigureLogging(bool toStandardOutput, bool toDebugOutput, LogSeverity least);

/// ARMNN_VERSION.
std::string GetVersion();

bool NeonDetected();

#define ARMNN_FALLTHROUGH __attribute__((fallthrough))

}  // namespace armnn
