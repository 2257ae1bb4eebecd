#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "memory/layout.hpp"
#include "runtime/crossing.hpp"
#include "runtime/stage.hpp"
#include "tracing/events.hpp"

namespace pinnace {

/// The part of a plan's steps that a plan within it makes up.
class StepRange {
 public:
  StepRange() = default;

  /// `count` steps, which come straight after those of `before`.
  StepRange(const StepRange& before, std::size_t count) : first_(before.end()), count_(count) {}

  /// `outer`, with the times of these steps alone.
  RunContext narrow(const RunContext& outer) const {
    RunContext inner = outer;
    inner.timer = outer.timer.part(first_, count_);
    return inner;
  }

  std::size_t end() const { return first_ + count_; }

 private:
  std::size_t first_ = 0;
  std::size_t count_ = 0;
};

/// The stages of a graph, planned for one set of input shapes. Its workspace holds the values that
/// pass between them, and the workspace of each for as long as that one runs. Its own inputs and
/// outputs are on the host.
class GraphPlan final : public Plan {
 public:
  /// `graph` has the values of the one that `groups` were cut from, specialized for the shapes.
  GraphPlan(const Graph& graph, std::span<const CompiledGroup> groups, std::size_t threads);

  std::size_t workspace_bytes() const override { return workspace_bytes_; }
  std::size_t useful_threads() const override;
  std::vector<StepInfo> steps() const override;
  std::size_t step_count() const override;
  bool may_share(std::size_t input, std::size_t output) const override;
  void run(const Buffers& buffers, const RunContext& context) const override;

  const std::vector<Shape>& output_shapes() const { return output_shapes_; }

  /// What traces say of its steps.
  tracing::Labels labels() const;

 private:
  /// Its scratch starts with the pointers to its inputs and outputs, and what its crossing needs.
  /// Its workspace follows.
  struct Call {
    std::unique_ptr<const Plan> plan;
    std::string_view backend;
    const Crossing* crossing = nullptr;
    StepRange steps;
    std::size_t own_bytes = 0;
    std::size_t scratch_offset = 0;
    std::vector<Location> inputs;
    std::vector<Location> outputs;
    std::vector<StepTensor> ports;  ///< Its inputs and then its outputs, for reports.

    std::vector<StepInfo> list_steps() const;

    /// Puts a tensor of one of its steps in the terms of the plan around it.
    void translate(StepTensor& tensor) const;
  };

  /// For an output that no stage writes: an input, a constant, or a value that is listed twice.
  struct Copy {
    Location source;
    std::size_t output;
    std::size_t bytes;
  };

  /// If any stage is on a device. It takes what lies only there out of `memory`.
  void add_crossings(const Graph& graph, std::span<const CompiledGroup> groups,
                     std::span<StepMemory> memory);
  void locate_values(const Graph& graph, std::span<const CompiledGroup> groups,
                     const Layout& layout);

  std::vector<Call> calls_;
  std::deque<DeviceBlock> blocks_;
  std::vector<Crossing> crossings_;
  std::vector<Copy> copies_;
  PortUses ports_;
  std::vector<Bytes> constants_;  ///< Keeps the results of shape arithmetic alive.
  std::vector<Shape> output_shapes_;
  std::size_t workspace_bytes_ = 0;

  mutable std::once_flag has_labels_;
  mutable tracing::Labels labels_;
};

}  // namespace pinnace
