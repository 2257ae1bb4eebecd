#pragma once

#include "armnn/backends/ILayerSupport.hpp"
