#include "runtime/graph_plan.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

#include "base/allowance.hpp"
#include "base/sizes.hpp"
#include "runtime/step_log.hpp"

namespace pinnace {

GraphPlan::GraphPlan(const Graph& graph, std::span<const CompiledGroup> groups,
                     std::size_t threads) {
  std::vector<StepMemory> memory;
  for (const auto& [group, stage] : groups) {
    std::vector<Operand> inputs;
    inputs.reserve(group.inputs.size());
    for (const ValueId id : group.inputs) inputs.push_back(graph.values[id].operand());
    calls_.push_back({stage->plan(inputs, threads), stage->backend()});
    memory.push_back({.reads = group.inputs, .writes = group.outputs});
  }
  add_crossings(graph, groups, memory);

  StepRange steps;
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    Call& call = calls_[i];
    const Group& group = groups[i].group;
    const std::size_t transfers = call.crossing ? call.crossing->step_count() : 0;
    call.steps = steps = StepRange(steps, call.plan->step_count() + transfers);
    call.own_bytes = round_up((group.inputs.size() + group.outputs.size()) * sizeof(void*) +
                                  (call.crossing ? call.crossing->scratch_bytes() : 0),
                              kAlignment);
    memory[i].scratch_bytes = call.own_bytes + call.plan->workspace_bytes();
  }
  locate_values(graph, groups, lay_out(graph, memory));

  std::uint64_t bytes = workspace_bytes_;
  for (const ValueId id : graph.outputs) bytes += byte_size(graph.type(id));
  check_memory_could_hold(bytes);
}

void GraphPlan::add_crossings(const Graph& graph, std::span<const CompiledGroup> groups,
                              std::span<StepMemory> memory) {
  const auto is_on_host = [](const Call& call) { return call.plan->device().memory == nullptr; };
  if (std::ranges::all_of(calls_, is_on_host)) return;
  std::vector<Stop> stops;
  std::vector<std::size_t> workspaces;
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    const DeviceNeeds needs = calls_[i].plan->device();
    stops.push_back({&groups[i].group, needs.memory});
    workspaces.push_back(needs.workspace_bytes);
  }
  const Routes routes(graph, stops);
  crossings_ = Crossing::for_each_stop(graph, stops, routes, workspaces, blocks_);
  const auto is_on_device = [&](ValueId id) { return routes.home(id) != nullptr; };
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    calls_[i].crossing = &crossings_[i];
    std::erase_if(memory[i].reads, is_on_device);
    std::erase_if(memory[i].writes, is_on_device);
  }
}

void GraphPlan::locate_values(const Graph& graph, std::span<const CompiledGroup> groups,
                              const Layout& layout) {
  workspace_bytes_ = layout.workspace_bytes;
  ports_ = layout.ports;
  const auto locate = [&](ValueId id) {
    if (graph.values[id].is_constant()) constants_.push_back(graph.values[id].constant);
    return layout.values[id];
  };
  const auto add_port = [&](Call& call, std::vector<Location>& locations, ValueId id) {
    Location location = locations.emplace_back(locate(id));
    if (location.space == Location::Space::nowhere) location = {location.space, id, this};
    call.ports.push_back({graph.values[id].name, byte_size(graph.type(id)), location});
  };
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    Call& call = calls_[i];
    call.scratch_offset = layout.scratch[i].position;
    for (const ValueId id : groups[i].group.inputs) add_port(call, call.inputs, id);
    for (const ValueId id : groups[i].group.outputs) add_port(call, call.outputs, id);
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

bool GraphPlan::may_share(std::size_t input, std::size_t output) const {
  if (!crossings_.empty()) return false;  // A device may use the caller's bytes at other times.
  if (ports_.may_share(input, output)) return true;
  const std::size_t writer = ports_.outputs[output].first_step;
  if (writer == calls_.size() || ports_.input_ends[input] != writer + 1) return false;
  const Call& call = calls_[writer];
  const auto index_of = [](const std::vector<Location>& list, const Location& location) {
    return static_cast<std::size_t>(std::ranges::find(list, location) - list.begin());
  };
  return call.plan->may_share(index_of(call.inputs, {Location::Space::input, input}),
                              index_of(call.outputs, {Location::Space::output, output}));
}

void GraphPlan::Call::translate(StepTensor& tensor) const {
  using Space = Location::Space;
  Location& location = tensor.location;
  if (location.space == Space::input || location.space == Space::output) {
    tensor = ports[location.position + (location.space == Space::input ? 0 : inputs.size())];
  } else if (location.space == Space::workspace && plan->device().memory != nullptr) {
    location = {Space::nowhere, location.position, this};
  } else if (location.space == Space::workspace) {
    location.position += scratch_offset + own_bytes;
  }
}

std::vector<StepInfo> GraphPlan::Call::list_steps() const {
  std::vector<StepInfo> all = plan->steps();
  if (crossing) crossing->add_steps(all);
  for (StepInfo& step : all) {
    if (step.backend.empty()) step.backend = backend;
    for (StepTensor& tensor : step.reads) translate(tensor);
    for (StepTensor& tensor : step.writes) translate(tensor);
    translate(step.scratch);
    if (!step.reads.empty() || !step.writes.empty() || step.op == Crossing::kOp) continue;
    const auto first_output = ports.begin() + static_cast<std::ptrdiff_t>(inputs.size());
    step.reads.assign(ports.begin(), first_output);
    step.writes.assign(first_output, ports.end());
  }
  if (crossing) Crossing::name_transfers(all);
  return all;
}

std::vector<StepInfo> GraphPlan::steps() const {
  std::vector<StepInfo> all;
  for (const Call& call : calls_) std::ranges::move(call.list_steps(), std::back_inserter(all));
  return all;
}

std::size_t GraphPlan::step_count() const { return calls_.empty() ? 0 : calls_.back().steps.end(); }

tracing::Labels GraphPlan::labels() const {
  std::call_once(has_labels_, [&] { labels_ = label_steps(steps()); });
  return labels_;
}

void GraphPlan::run(const Buffers& buffers, const RunContext& context) const {
  for (const Call& call : calls_) {
    std::byte* scratch = buffers.workspace + call.scratch_offset;
    const std::span inputs(reinterpret_cast<const void**>(scratch), call.inputs.size());
    const std::span outputs(reinterpret_cast<void**>(scratch) + inputs.size(), call.outputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = call.inputs[i].read(buffers);
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = call.outputs[i].write(buffers);
    std::byte* workspace = scratch + call.own_bytes;
    if (call.crossing == nullptr) {
      call.plan->run({inputs, outputs, workspace}, call.steps.narrow(context));
    } else {
      auto* rest = reinterpret_cast<std::byte*>(outputs.data() + outputs.size());
      call.crossing->run(*call.plan, {inputs, outputs, workspace}, rest,
                         call.steps.narrow(context));
    }
  }
  for (const Copy& copy : copies_) {
    std::memcpy(buffers.outputs[copy.output], copy.source.read(buffers), copy.bytes);
  }
}

}  // namespace pinnace
