#pragma once

#include <cassert>

#define ARMNN_ASSERT(holds) assert(holds)
#define ARMNN_ASSERT_MSG(holds, message) assert((holds) && (message))
