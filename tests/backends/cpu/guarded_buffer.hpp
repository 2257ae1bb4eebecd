#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace pinnace::test {

/// Memory between two pages that fault. It touches one of them, so that a stray access on that side
/// crashes at once. It starts out as bytes of 0xFF, which are NaN as floats.
class GuardedBuffer {
 public:
  enum class Side { start, end };

  GuardedBuffer(std::size_t size, Side touching);

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> mapping_;
  std::span<std::byte> bytes_;
};

}  // namespace pinnace::test
