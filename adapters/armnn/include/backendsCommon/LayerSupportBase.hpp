#pragma once

#include "armnn/backends/LayerSupportBase.hpp"
