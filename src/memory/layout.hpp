#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "memory/location.hpp"

namespace pinnace {

/// How one step of a schedule uses memory.
struct StepMemory {
  std::vector<ValueId> reads;  ///< kNoValue is ignored.
  std::vector<ValueId> writes;

  /// writes[0] is the bytes of reads[0]. Where the layout gives both one location the step has
  /// nothing to do; elsewhere it must copy.
  bool is_view = false;

  /// Reads whose memory the step can reuse for writes[0], if nothing later needs them and the size
  /// is the same. List a value once for each of its reads that allows this: any other read of the
  /// same bytes, as in convolution(x) + x, forbids it.
  std::vector<ValueId> may_overwrite;

  std::size_t scratch_bytes = 0;
};

struct Layout {
  std::vector<Location> values;   ///< By ValueId. `nowhere` unless it is touched or an output.
  std::vector<Location> scratch;  ///< By step.
  std::size_t workspace_bytes = 0;
};

/// Places the values of `graph`, whose shapes are known, for running `steps` in order. Values whose
/// lifetimes do not meet share workspace. A graph's output that a step writes lies in the caller's
/// buffer (the first, if it is listed twice), and so does what it is a view of, where it can.
/// Inputs and constants are never overwritten.
Layout lay_out(const Graph& graph, std::span<const StepMemory> steps);

}  // namespace pinnace
