#pragma once

#include "armnn/backends/Workload.hpp"
