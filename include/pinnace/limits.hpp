#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "pinnace/types.hpp"

namespace pinnace {

/// The deepest that bodies may nest. Code that walks them recurses, so no caller can raise it.
inline constexpr std::size_t kMaxNesting = 32;

/// What a model may ask of the machine. The call that would pass one throws `limit_exceeded`,
/// except as `folding_work` says. The defaults are above what real models need.
struct Limits {
  /// The bytes of tensors and packed weights that the model, its programs and their runners hold on
  /// the host, all together. A mapped file does not count. The default is the memory of the
  /// machine, or of the process's control group if that has less.
  std::optional<std::uint64_t> memory;

  /// The dimensions of a tensor, up to kMaxRank.
  std::size_t rank = kMaxRank;

  /// The nodes of an entry point as it is imported. A body counts at each use.
  std::size_t nodes = std::size_t{1} << 20;

  /// The levels of If and While within each other, up to kMaxNesting. 0 allows neither.
  std::size_t nesting = kMaxNesting;

  /// The bytes moved and the multiply-adds of constant folding in a compile. What is past it is
  /// computed in each run. The default is 2^24, and 64 for each byte of the model's constants.
  std::optional<std::uint64_t> folding_work;

  /// The multiply-adds or comparisons of one node, which bounds how long a run takes to stop.
  std::uint64_t node_work = std::uint64_t{1} << 46;

  /// The iterations of all the loops of one run together.
  std::uint64_t loop_iterations = std::uint64_t{1} << 24;

  bool operator==(const Limits&) const = default;
};

}  // namespace pinnace
