#pragma once

#include "armnn/Types.hpp"

namespace armnn {

using MemorySourceFlags = unsigned int;

constexpr MemorySourceFlags Combine(MemorySource source) {
  return static_cast<MemorySourceFlags>(source);
}

template <typename... Rest>
constexpr MemorySourceFlags Combine(MemorySource first, Rest... rest) {
  return Combine(first) | Combine(rest...);
}

constexpr bool CheckFlag(MemorySourceFlags flags, MemorySource source) {
  return (flags & Combine(source)) != 0;
}

}  // namespace armnn
