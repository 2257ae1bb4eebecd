#pragma once

#include <cstddef>
#include <optional>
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

/// When the steps use the caller's buffers, and so which of those could be one.
struct PortUses {
  struct Output {
    std::size_t first_step;                         ///< That writes it, or else the count of steps.
    std::optional<std::size_t> overwritable_input;  ///< By that step.
  };

  std::vector<std::size_t> input_ends;  ///< The step after the last that reads each.
  std::vector<Output> outputs;

  bool may_share(std::size_t input, std::size_t output) const {
    const auto& [first_step, overwritable] = outputs[output];
    return input_ends[input] <= first_step + (overwritable == input ? 1 : 0);
  }
};

struct Layout {
  std::vector<Location> values;   ///< By ValueId. `nowhere` unless it is touched or an output.
  std::vector<Location> scratch;  ///< By step.
  std::size_t workspace_bytes = 0;
  PortUses ports;
};

/// Places the values of `graph`, whose shapes are known, for running `steps` in order. Values whose
/// lifetimes do not meet share workspace. A graph's output that a step writes lies in the caller's
/// buffer (the first, if it is listed twice), and so does what it is a view of, where it can.
/// Inputs and constants are never overwritten.
Layout lay_out(const Graph& graph, std::span<const StepMemory> steps);

}  // namespace pinnace
