#pragma once

#include "armnn/backends/WorkloadFactory.hpp"
