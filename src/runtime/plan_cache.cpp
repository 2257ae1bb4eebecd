#include "runtime/plan_cache.hpp"

#include <algorithm>
#include <utility>

namespace pinnace {

std::shared_ptr<const GraphPlan> PlanCache::find(std::span<const Shape> shapes) {
  const std::lock_guard lock(mutex_);
  return promote(shapes) ? entries_.front().plan : nullptr;
}

void PlanCache::add(std::span<const Shape> shapes, std::shared_ptr<const GraphPlan> plan) {
  const std::lock_guard lock(mutex_);
  if (promote(shapes)) return;
  entries_.push_front({{shapes.begin(), shapes.end()}, std::move(plan)});
  if (entries_.size() > kCapacity) entries_.pop_back();
}

bool PlanCache::promote(std::span<const Shape> shapes) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return std::ranges::equal(entry.shapes, shapes); });
  if (found == entries_.end()) return false;
  entries_.splice(entries_.begin(), entries_, found);
  return true;
}

}  // namespace pinnace
