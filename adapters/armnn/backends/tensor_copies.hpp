#pragma once

#include <cstddef>

#include "armnn/backends/ITensorHandle.hpp"

namespace armnn::adapter {

// These map a tensor, whose rows may be padded, and copy between it and dense memory.

void write_mapped(ITensorHandle& tensor, const void* from, std::size_t bytes);
void read_mapped(const ITensorHandle& tensor, void* to, std::size_t bytes);

}  // namespace armnn::adapter
