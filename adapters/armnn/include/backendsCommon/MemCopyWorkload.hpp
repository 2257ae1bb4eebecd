#pragma once

#include "armnn/backends/MemCopyWorkload.hpp"
