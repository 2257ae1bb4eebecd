#pragma once

#include <string>

#include "armnn/BackendOptions.hpp"

namespace armnn::adapter {

/// Marks a plugin as a bridged backend, among its capabilities.
inline constexpr const char* kBridgedCapability = "armnn";

/// A plugin must list its options, and a backend of Arm NN's does not. So it has this one, whose
/// value is text such as `Fast=true Level=-1 Cores=2u Gain=0.5 File="a b.bin"`.
inline constexpr const char* kModelOptions = "options";

/// That text for the options of `backend`.
std::string model_options_text(const ModelOptions& options, const BackendId& backend);

/// Throws InvalidArgumentException.
BackendOptions parse_model_options(const std::string& words, const BackendId& backend);

}  // namespace armnn::adapter
