#pragma once

#include "armnn/backends/TensorHandleFactoryRegistry.hpp"
