#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/stopping.hpp"
#include "base/team.hpp"
#include "graph/graph.hpp"
#include "memory/location.hpp"

namespace pinnace {

/// One unit of a plan's work, for reports: a node, or several that were fused.
struct StepInfo {
  std::string name;
  std::string op;
  std::string kernel;
  std::int64_t multiply_adds = 0;
  std::string_view backend;  ///< The runtime fills this in.
};

struct RunContext {
  Team& team;  ///< No larger than the `threads` that the plan was made for.

  /// Empty, or an entry for each of the plan's steps, to which the run adds that step's time.
  std::span<std::chrono::nanoseconds> step_times;

  std::byte* variables = nullptr;  ///< The runner's state, which only the runtime's steps touch.

  const RunOptions* limits = nullptr;  ///< Null if nothing can stop the run.

  /// Fails if the run has been cancelled, or its deadline has passed.
  void stop_if_asked() const {
    if (limits != nullptr) check_run_may_go_on(*limits);
  }
};

/// Calls `work`, the step at `index`, and times it if `context` asks for that.
template <class Work>
void run_step(const RunContext& context, std::size_t index, const Work& work) {
  context.stop_if_asked();
  if (context.step_times.empty()) return work();
  const auto start = std::chrono::steady_clock::now();
  work();
  context.step_times[index] += std::chrono::steady_clock::now() - start;
}

/// A partition for one set of input shapes. It is immutable: many threads run it at once, each with
/// its own buffers. It may refer to the CompiledPartition that made it, which outlives it.
class Plan {
 public:
  virtual ~Plan() = default;

  virtual std::size_t workspace_bytes() const = 0;

  /// The most threads that this plan gains from.
  virtual std::size_t useful_threads() const = 0;

  virtual std::vector<StepInfo> steps() const = 0;

  /// Allocates nothing, and touches no memory outside `buffers` and its own constants.
  virtual void run(const Buffers& buffers, const RunContext& context) const = 0;
};

class CompiledPartition {
 public:
  virtual ~CompiledPartition() = default;

  /// `inputs` have known shapes, and elements too where shape arithmetic made them; they last only
  /// for this call. Fails with `unsupported` to refuse these shapes. Several threads may call it.
  virtual std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                           std::size_t threads) const = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string_view name() const = 0;

  /// What it runs on here, for people.
  virtual std::string description() const = 0;

  /// Why it cannot run `node`, or nothing if it can. Dimensions may be unknown.
  virtual std::optional<std::string> refusal(const Graph& graph, const Node& node) const = 0;

  /// Takes a graph of nodes that it accepted, and rewrites it as it likes. Each output is made by a
  /// node and listed once. Fails with `unsupported` to hand the partition to the next backend.
  virtual std::unique_ptr<const CompiledPartition> compile(Graph partition) const = 0;
};

}  // namespace pinnace
