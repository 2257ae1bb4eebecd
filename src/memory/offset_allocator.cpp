#include "memory/offset_allocator.hpp"

#include <iterator>
#include <limits>

#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace {
namespace {

/// Half of the address space, so that a sum of two checked sizes cannot wrap.
constexpr std::size_t kMaxArenaBytes = std::numeric_limits<std::ptrdiff_t>::max();

std::size_t checked(std::size_t bytes) {
  if (bytes > kMaxArenaBytes) {
    fail(ErrorCode::limit_exceeded, "{} bytes of working memory are more than can be addressed",
         bytes);
  }
  return bytes;
}

}  // namespace

std::size_t OffsetAllocator::take(std::size_t bytes) {
  if (bytes == 0) return 0;
  bytes = round_up(checked(bytes), kAlignment);
  const auto best = by_preference_.lower_bound({bytes, coldness_, 0});
  if (best == by_preference_.end()) return grow(bytes);
  const Hole hole = extract(*best);
  if (hole.bytes > bytes) insert({hole.bytes - bytes, hole.coldness, hole.offset + bytes});
  return hole.offset;
}

void OffsetAllocator::give_back(std::size_t offset, std::size_t bytes) {
  if (bytes == 0) return;
  std::size_t end = offset + round_up(bytes, kAlignment);
  if (const auto after = by_offset_.find(end); after != by_offset_.end()) {
    end = extract(after->second).end();
  }
  const auto next = by_offset_.lower_bound(offset);
  if (next != by_offset_.begin() && std::prev(next)->second.end() == offset) {
    offset = extract(std::prev(next)->second).offset;
  }
  insert({end - offset, --coldness_, offset});
}

std::size_t OffsetAllocator::grow(std::size_t bytes) {
  const bool ends_in_hole = !by_offset_.empty() && by_offset_.rbegin()->second.end() == end_;
  const std::size_t offset = ends_in_hole ? extract(by_offset_.rbegin()->second).offset : end_;
  end_ = checked(offset + bytes);
  return offset;
}

void OffsetAllocator::insert(const Hole& hole) {
  by_preference_.insert(hole);
  by_offset_.emplace(hole.offset, hole);
}

OffsetAllocator::Hole OffsetAllocator::extract(Hole hole) {
  by_preference_.erase(hole);
  by_offset_.erase(hole.offset);
  return hole;
}

}  // namespace pinnace
