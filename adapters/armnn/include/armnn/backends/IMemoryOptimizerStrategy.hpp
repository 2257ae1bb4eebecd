#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "armnn/Types.hpp"

namespace armnn {

struct MemBlock {
  MemBlock(unsigned int startOfLife, unsigned int endOfLife, std::size_t size, std::size_t offset,
           unsigned int index)
      : m_StartOfLife(startOfLife),
        m_EndOfLife(endOfLife),
        m_MemSize(size),
        m_Offset(offset),
        m_Index(index) {}

  unsigned int m_StartOfLife;
  unsigned int m_EndOfLife;
  std::size_t m_MemSize;
  std::size_t m_Offset;
  unsigned int m_Index;
};

struct MemBin {
  std::vector<MemBlock> m_MemBlocks;
  std::size_t m_MemSize;
};

/// Pinnace lays out memory itself, and never calls one.
class IMemoryOptimizerStrategy {
 public:
  virtual ~IMemoryOptimizerStrategy() = default;

  virtual std::string GetName() const = 0;
  virtual MemBlockStrategyType GetMemBlockStrategyType() const = 0;
  virtual std::vector<MemBin> Optimize(std::vector<MemBlock>& blocks) = 0;
};

}  // namespace armnn
