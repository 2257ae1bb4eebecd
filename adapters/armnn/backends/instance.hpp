#pragma once

#include "pinnace/backend.h"

namespace armnn::adapter {

/// The functions by which a program uses a bridged backend. Their context is its Bridge.
pn_backend instance_functions(const char* name);

}  // namespace armnn::adapter
