#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace pinnace {

/// It differs in each process, so that a model's names cannot be chosen to collide.
std::uint32_t hash_name(std::string_view name);

/// A map from strings that outlive it, for those with an entry for each node of a graph. Its index
/// is small enough to stay in cache, where std::unordered_map chases pointers all over the heap.
template <class T>
class NameTable {
 public:
  /// Null if there is no such name. It lasts until the next is added.
  const T* find(std::string_view name) const {
    if (slots_.empty()) return nullptr;
    const Slot slot = slots_[place_of(name, hash_name(name))];
    return slot.entry == kEmpty ? nullptr : &entries_[slot.entry].second;
  }

  /// Adds the name unless it is there. Returns its value, and whether it was added.
  std::pair<T&, bool> add(std::string_view name, T value) {
    if (2 * entries_.size() >= slots_.size()) grow();
    const std::uint32_t hash = hash_name(name);
    Slot& slot = slots_[place_of(name, hash)];
    if (slot.entry != kEmpty) return {entries_[slot.entry].second, false};
    entries_.emplace_back(name, std::move(value));
    slot = {hash, static_cast<std::uint32_t>(entries_.size() - 1)};
    return {entries_.back().second, true};
  }

 private:
  static constexpr std::uint32_t kEmpty = UINT32_MAX;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t entry = kEmpty;
  };

  /// The slot of the name, or the empty one where it would go.
  std::size_t place_of(std::string_view name, std::uint32_t hash) const {
    for (std::size_t next = hash;; ++next) {
      const std::size_t place = next & (slots_.size() - 1);
      const Slot slot = slots_[place];
      if (slot.entry == kEmpty || (slot.hash == hash && entries_[slot.entry].first == name))
        return place;
    }
  }

  void grow() {
    const std::vector<Slot> old =
        std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(2 * slots_.size(), 16)));
    for (const Slot slot : old) {
      if (slot.entry == kEmpty) continue;
      std::size_t next = slot.hash;
      while (slots_[next & (slots_.size() - 1)].entry != kEmpty) ++next;
      slots_[next & (slots_.size() - 1)] = slot;
    }
  }

  std::vector<std::pair<std::string_view, T>> entries_;
  std::vector<Slot> slots_;  ///< A power of two of them, at most half in use.
};

}  // namespace pinnace
