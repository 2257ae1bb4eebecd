#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>

#include "tree.hpp"

namespace pinnace::fuzz {

/// Random choices, which lean to the numbers at which code tends to break.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t end) { return engine_() % end; }
  bool one_in(std::uint64_t count) { return below(count) == 0; }

  template <class List>
  auto& pick(List& list) {
    return list[below(list.size())];
  }

  /// The bits of a number of `width` bytes, which is near `old`, small or extreme.
  std::uint64_t integer(std::uint64_t old, std::size_t width);
  std::uint64_t real(std::uint64_t old, std::size_t width);

 private:
  std::mt19937_64 engine_;
};

/// Changes, adds, drops, repeats or moves one item.
void mutate(Item& root, Dice& dice);

/// Puts an item of `donor` where its field may be. This is how names of operators and attributes
/// get from one model into another.
void graft(Item& root, Item& donor, Dice& dice);

/// Sets an aligned number, or else lets libFuzzer change the bytes.
void damage(std::string& bytes, Dice& dice);

}  // namespace pinnace::fuzz
