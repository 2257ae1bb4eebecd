#include "runtime/control_flow.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <iterator>
#include <utility>

#include "base/allowance.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "memory/offset_allocator.hpp"
#include "ops/control_flow.hpp"
#include "runtime/placed_graph.hpp"

namespace pinnace {
namespace {

template <class T>
void append(std::vector<T>& list, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(list));
}

bool is_true(const void* flag) { return *static_cast<const std::uint8_t*>(flag) != 0; }

/// Two bodies that take the same arguments. They never run at once, so they share a workspace.
class TwoBodyPlan : public Plan {
 public:
  TwoBodyPlan(const std::array<PlacedGraph, 2>& bodies, std::span<const Operand> arguments,
              std::size_t threads)
      : plans_{bodies[0].plan(arguments, threads), bodies[1].plan(arguments, threads)} {
    steps_[0] = StepRange({}, plans_[0]->step_count());
    steps_[1] = StepRange(steps_[0], plans_[1]->step_count());
  }

  std::size_t workspace_bytes() const override {
    return std::max(plans_[0]->workspace_bytes(), plans_[1]->workspace_bytes());
  }

  std::size_t useful_threads() const override {
    return std::max(plans_[0]->useful_threads(), plans_[1]->useful_threads());
  }

  std::vector<StepInfo> steps() const override {
    std::vector<StepInfo> all = plans_[0]->steps();
    append(all, plans_[1]->steps());
    return all;
  }

  std::size_t step_count() const override { return steps_[1].end(); }

 protected:
  void run_body(std::size_t index, const Buffers& buffers, const RunContext& context) const {
    plans_[index]->run(buffers, steps_[index].narrow(context));
  }

 private:
  std::array<std::unique_ptr<const GraphPlan>, 2> plans_;
  std::array<StepRange, 2> steps_;
};

class IfPlan final : public TwoBodyPlan {
 public:
  using TwoBodyPlan::TwoBodyPlan;

  std::vector<StepInfo> steps() const override {
    std::vector<StepInfo> all = TwoBodyPlan::steps();
    const auto skip_condition = [](StepTensor& tensor) {
      if (tensor.location.space == Location::Space::input) ++tensor.location.position;
    };
    for (StepInfo& step : all) {
      std::ranges::for_each(step.reads, skip_condition);
      std::ranges::for_each(step.writes, skip_condition);
    }
    return all;
  }

  void run(const Buffers& buffers, const RunContext& context) const override {
    run_body(is_true(buffers.inputs[0]) ? 0 : 1,
             {buffers.inputs.subspan(1), buffers.outputs, buffers.workspace}, context);
  }
};

/// Iterations write to the outputs and to a spare set of buffers in turn.
class WhilePlan final : public TwoBodyPlan {
 public:
  WhilePlan(const std::array<PlacedGraph, 2>& bodies, std::span<const Operand> arguments,
            std::size_t threads)
      : TwoBodyPlan(bodies, arguments, threads) {
    OffsetAllocator allocator;
    allocator.take(TwoBodyPlan::workspace_bytes());
    pointers_offset_ = allocator.take(arguments.size() * sizeof(void*));
    for (const Operand& argument : arguments) {
      const std::size_t bytes = byte_size(*argument.type);
      spares_.push_back({allocator.take(bytes), bytes});
    }
    workspace_bytes_ = allocator.peak_bytes();
  }

  std::size_t workspace_bytes() const override { return workspace_bytes_; }

  void run(const Buffers& buffers, const RunContext& context) const override {
    auto* pointers = reinterpret_cast<void**>(buffers.workspace + pointers_offset_);
    for (std::size_t i = 0; i < spares_.size(); ++i) {
      pointers[i] = buffers.workspace + spares_[i].offset;
    }
    std::span<const void* const> carried = buffers.inputs;
    std::span<void* const> next = buffers.outputs;
    std::span<void* const> after_next(pointers, spares_.size());
    while (goes_on(carried, buffers.workspace, context)) {
      count_loop_iteration();
      run_body(1, {carried, next, buffers.workspace}, context);
      carried = next;
      std::swap(next, after_next);
    }
    if (carried.data() == buffers.outputs.data()) return;
    for (std::size_t i = 0; i < spares_.size(); ++i) {
      std::memcpy(buffers.outputs[i], carried[i], spares_[i].bytes);
    }
  }

 private:
  struct Spare {
    std::size_t offset;
    std::size_t bytes;
  };

  bool goes_on(std::span<const void* const> carried, std::byte* workspace,
               const RunContext& context) const {
    context.stop_if_asked();  // The bodies may have no step that would ask.
    bool flag = false;
    void* const output = &flag;
    run_body(0, {carried, {&output, 1}, workspace}, context);
    return is_true(output);
  }

  std::vector<Spare> spares_;
  std::size_t pointers_offset_ = 0;
  std::size_t workspace_bytes_ = 0;
};

class ControlFlow final : public Stage {
 public:
  ControlFlow(const Node& node, const Target& target)
      : node_(node),
        bodies_{PlacedGraph(node.bodies[0], target), PlacedGraph(node.bodies[1], target)} {}

  std::string_view backend() const override { return kRuntimeName; }

  std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                   std::size_t threads) const override {
    // A constant is only the first value of what a loop carries, so bodies see types alone.
    std::vector<Operand> types;
    for (const Operand& input : inputs) types.push_back({input.type});
    const auto describe = [&] { return node_.describe(); };
    return with_context(describe, [&]() -> std::unique_ptr<const Plan> {
      if (node_.op.as<ops::While>()) return std::make_unique<WhilePlan>(bodies_, types, threads);
      return std::make_unique<IfPlan>(bodies_, std::span(types).subspan(1), threads);
    });
  }

  std::vector<NodePlacement> placement() const override {
    std::vector<NodePlacement> entries{placed_in_runtime(node_)};
    for (const PlacedGraph& body : bodies_) append(entries, body.placement());
    return entries;
  }

  void add_to(Survey& survey) const override {
    for (const PlacedGraph& body : bodies_) body.add_to(survey);
  }

 private:
  const Node& node_;
  std::array<PlacedGraph, 2> bodies_;
};

}  // namespace

std::unique_ptr<const Stage> compile_control_flow(const Node& node, const Target& target) {
  return std::make_unique<ControlFlow>(node, target);
}

}  // namespace pinnace
