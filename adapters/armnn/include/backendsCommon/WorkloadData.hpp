#pragma once

#include "armnn/backends/WorkloadData.hpp"
