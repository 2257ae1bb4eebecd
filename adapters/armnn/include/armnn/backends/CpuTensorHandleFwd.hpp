#pragma once

#include "armnn/backends/TensorHandle.hpp"
