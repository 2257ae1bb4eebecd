#include "runtime/graph_plan.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/sizes.hpp"
#include "memory/layout.hpp"

namespace pinnace {

GraphPlan::GraphPlan(const Graph& graph, std::span<const CompiledGroup> groups,
                     std::size_t threads) {
  std::vector<StepMemory> memory;
  StepRange steps;
  for (const auto& [group, stage] : groups) {
    std::vector<Operand> inputs;
    inputs.reserve(group.inputs.size());
    for (const ValueId id : group.inputs) inputs.push_back(graph.values[id].operand());
    std::unique_ptr<const Plan> plan = stage->plan(inputs, threads);
    const std::size_t pointer_bytes =
        round_up((group.inputs.size() + group.outputs.size()) * sizeof(void*), kAlignment);
    memory.push_back({.reads = group.inputs,
                      .writes = group.outputs,
                      .scratch_bytes = pointer_bytes + plan->workspace_bytes()});
    steps = StepRange(steps, *plan);
    calls_.push_back({std::move(plan), stage->backend(), steps, pointer_bytes});
  }

  const Layout layout = lay_out(graph, memory);
  workspace_bytes_ = layout.workspace_bytes;
  const auto locate = [&](ValueId id) {
    if (graph.values[id].is_constant()) constants_.push_back(graph.values[id].constant);
    return layout.values[id];
  };
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    calls_[i].scratch_offset = layout.scratch[i].position;
    for (const ValueId id : memory[i].reads) calls_[i].inputs.push_back(locate(id));
    for (const ValueId id : memory[i].writes) calls_[i].outputs.push_back(locate(id));
  }
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const TensorType& type = graph.type(graph.outputs[i]);
    output_shapes_.push_back(type.shape);
    const Location source = locate(graph.outputs[i]);
    if (source != Location{Location::Space::output, i}) {
      copies_.push_back({source, i, byte_size(type)});
    }
  }
}

std::size_t GraphPlan::useful_threads() const {
  std::size_t most = 1;
  for (const Call& call : calls_) most = std::max(most, call.plan->useful_threads());
  return most;
}

std::vector<StepInfo> GraphPlan::steps() const {
  std::vector<StepInfo> all;
  for (const Call& call : calls_) {
    for (StepInfo& step : call.plan->steps()) {
      if (step.backend.empty()) step.backend = call.backend;
      all.push_back(std::move(step));
    }
  }
  return all;
}

void GraphPlan::run(const Buffers& buffers, const RunContext& context) const {
  for (const Call& call : calls_) {
    std::byte* scratch = buffers.workspace + call.scratch_offset;
    const std::span inputs(reinterpret_cast<const void**>(scratch), call.inputs.size());
    const std::span outputs(reinterpret_cast<void**>(scratch) + inputs.size(), call.outputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = call.inputs[i].read(buffers);
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = call.outputs[i].write(buffers);
    call.plan->run({inputs, outputs, scratch + call.pointer_bytes}, call.steps.narrow(context));
  }
  for (const Copy& copy : copies_) {
    std::memcpy(buffers.outputs[copy.output], copy.source.read(buffers), copy.bytes);
  }
}

}  // namespace pinnace
