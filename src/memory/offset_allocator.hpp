#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

namespace pinnace {

/// Hands out ranges of an arena that does not exist yet, each aligned to kAlignment. A request gets
/// the smallest hole that fits and, of equal holes, the one freed last, which is still in cache.
/// Each call takes logarithmic time.
class OffsetAllocator {
 public:
  /// Returns an offset. Fails with `limit_exceeded` if the arena outgrows the address space.
  std::size_t take(std::size_t bytes);

  /// Frees what take(`bytes`) returned.
  void give_back(std::size_t offset, std::size_t bytes);

  /// The size that the arena needs to have.
  std::size_t peak_bytes() const { return end_; }

 private:
  /// Ordered by preference.
  struct Hole {
    std::size_t bytes;
    std::int64_t coldness;  ///< Lower for each hole that is freed later.
    std::size_t offset;

    std::size_t end() const { return offset + bytes; }
    auto operator<=>(const Hole&) const = default;
  };

  std::size_t grow(std::size_t bytes);
  void insert(const Hole& hole);
  Hole extract(Hole hole);

  std::set<Hole> by_preference_;
  std::map<std::size_t, Hole> by_offset_;
  std::size_t end_ = 0;
  std::int64_t coldness_ = 0;
};

}  // namespace pinnace
