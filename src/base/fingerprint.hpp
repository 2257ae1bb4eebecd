#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bytes.hpp"
#include "base/digest.hpp"

namespace pinnace {

/// Hashes weights at the speed of memory, which Hasher is ten times too slow for.
///
/// It shrinks each block by NH, the universal hash of UMAC and VMAC, and passes the rest to a
/// Hasher. Two blocks that were chosen without knowledge of the secret collide with a chance of at
/// most 2^-64.
class Fingerprinter {
 public:
  static constexpr std::size_t kBlockWords = 1024;

  /// Random words.
  using Secret = std::array<std::uint64_t, kBlockWords>;

  explicit Fingerprinter(const Secret& secret) : secret_(secret) {}

  void add(std::span<const std::byte> bytes, Hasher& hasher) const;

  /// The same without making deferred bytes, or leaving a mapped file's in memory.
  void add_constant(const Bytes& bytes, Hasher& hasher) const;

 private:
  std::array<std::uint64_t, 2> shrink(const std::byte* block) const;

  Secret secret_;
};

}  // namespace pinnace
