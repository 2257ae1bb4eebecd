#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include "pinnace/types.hpp"
namespace pinnace {
inline constexpr std::size_t kMaxNesting = 32;
struct Limits {
  std::optional<std::uint64_t> memory;
  std::size_t rank = kMaxRank;
  std::size_t nodes = std::size_t{1} << 20;
  std::size_t nesting = kMaxNesting;
  std::optional<std::uint64_t> folding_work;
  std::uint64_t node_work = std::uint64_t{1} << 46;
  std::uint64_t loop_iterations = std::uint64_t{1} << 24;
  bool operator==(const Limits&) const = default;
};
}  // namespace pinnace
