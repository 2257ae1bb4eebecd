#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "backend_api/step_info.hpp"
#include "backend_api/step_timer.hpp"
#include "base/stopping.hpp"
#include "base/team.hpp"
#include "graph/graph.hpp"
#include "memory/location.hpp"
#include "pinnace/error.hpp"

namespace pinnace {

class DeviceMemory;
class WorkingMemory;

struct RunContext {
  Team& team;  ///< No larger than the `threads` that the plan was made for.
  StepTimer timer;

  // Only the runtime's steps touch these.
  std::byte* variables = nullptr;
  WorkingMemory* memory = nullptr;
  std::size_t depth = 0;  ///< How many of the plans around this one hold tensors on devices.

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
  if (!context.timer.is_on()) return work();
  const auto start = std::chrono::steady_clock::now();
  work();
  context.timer.note(index, start, std::chrono::steady_clock::now());
}

/// The memory that a plan works in if that is not the host's, and its workspace there.
struct DeviceNeeds {
  const DeviceMemory* memory = nullptr;
  std::size_t workspace_bytes = 0;
};

/// A partition for one set of input shapes. It is immutable: many threads run it at once, each with
/// its own buffers. It may refer to the CompiledPartition that made it, which outlives it.
class Plan {
 public:
  virtual ~Plan() = default;

  virtual std::size_t workspace_bytes() const = 0;
  virtual DeviceNeeds device() const { return {}; }

  /// The most threads that this plan gains from.
  virtual std::size_t useful_threads() const = 0;

  virtual std::vector<StepInfo> steps() const = 0;

  /// Every plan is asked for this, and few for the steps themselves.
  virtual std::size_t step_count() const { return steps().size(); }

  /// Whether a run is right if this input and this output, of one size, are the same bytes.
  virtual bool may_share(std::size_t /*input*/, std::size_t /*output*/) const { return false; }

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

  /// Whether a later program can load it from the cache.
  virtual bool is_cached() const { return false; }
};

/// How Backend::compile gives up the nodes at these indices, to be offered the others again.
struct HandedBack : Error {
  HandedBack(std::vector<std::size_t> indices, const std::string& reason)
      : Error(ErrorCode::unsupported, reason), nodes(std::move(indices)) {}

  std::vector<std::size_t> nodes;  ///< At least one, and each once.
};

enum class ProgramEvent { loaded, run_begins, run_ended, unloading };

/// Each program has instances of its own.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string_view name() const = 0;

  /// What it runs on here, for people.
  virtual std::string description() const = 0;

  /// Null if it works in the host's.
  virtual const DeviceMemory* memory() const { return nullptr; }

  /// Whether each of its partitions is to have one node.
  virtual bool takes_single_nodes() const { return false; }

  /// Why it cannot run `node`, or nothing if it can. Dimensions may be unknown.
  virtual std::optional<std::string> refusal(const Graph& graph, const Node& node) const = 0;

  /// Takes a graph of nodes that it accepted, and rewrites it as it likes. Each output is made by a
  /// node and listed once. Fails with `unsupported` to hand the partition to the next backend.
  virtual std::unique_ptr<const CompiledPartition> compile(Graph partition) const = 0;

  /// It must not throw.
  virtual void notify(ProgramEvent /*event*/) const {}
};

}  // namespace pinnace
