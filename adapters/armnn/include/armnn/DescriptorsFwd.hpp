#pragma once

#include "armnn/Descriptors.hpp"
