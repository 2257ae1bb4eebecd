#include "base/name_table.hpp"

#include <cstring>
#include <random>

namespace pinnace {
namespace {

/// The last step of SplitMix64.
std::uint64_t scrambled(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58'476D'1CE4'E5B9;
  x = (x ^ (x >> 27)) * 0x94D0'49BB'1331'11EB;
  return x ^ (x >> 31);
}

}  // namespace

// Each four bytes have a random factor of their own.
std::uint32_t hash_name(std::string_view name) {
  static const std::uint64_t seed = [] {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>()(device);
  }();
  std::uint64_t sum = scrambled(~seed) * name.size();
  for (std::size_t at = 0; at < name.size(); at += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    std::memcpy(&word, &name[at], std::min(sizeof word, name.size() - at));
    sum += scrambled(seed + at) * word;
  }
  return static_cast<std::uint32_t>(scrambled(sum));
}

}  // namespace pinnace
