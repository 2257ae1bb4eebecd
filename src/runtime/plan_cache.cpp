#include "runtime/plan_cache.hpp"

#include <algorithm>
#include <utility>

namespace pinnace {

std::shared_ptr<const GraphPlan> PlanCache::find(const PlanKey& key) {
  const std::lock_guard lock(mutex_);
  return promote(key) ? entries_.front().plan : nullptr;
}

void PlanCache::add(const PlanKey& key, std::shared_ptr<const GraphPlan> plan) {
  std::list<Entry> evicted;  // To release a plugin's plan waits for the plugin, and no run should.
  const std::lock_guard lock(mutex_);
  if (promote(key)) return;
  entries_.push_front({{key.shapes.begin(), key.shapes.end()},
                       {key.elements.begin(), key.elements.end()},
                       std::move(plan)});
  if (entries_.size() > kCapacity) evicted.splice(evicted.end(), entries_, --entries_.end());
}

bool PlanCache::promote(const PlanKey& key) {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return std::ranges::equal(entry.shapes, key.shapes) &&
           std::ranges::equal(entry.elements, key.elements);
  });
  if (found == entries_.end()) return false;
  entries_.splice(entries_.begin(), entries_, found);
  return true;
}

}  // namespace pinnace
