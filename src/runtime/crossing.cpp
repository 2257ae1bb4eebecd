#include "runtime/crossing.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/at_exit.hpp"
#include "base/sizes.hpp"

namespace pinnace {
namespace {

/// Follows the stops in order, and gives each value room on a device while that needs it.
class Lodging {
 public:
  Lodging(const Graph& graph, std::span<const Stop> stops, const Routes& routes,
          std::deque<DeviceBlock>& blocks)
      : graph_(graph), routes_(routes), blocks_(blocks) {
    for (const Stop& stop : stops) {
      for (const ValueId id : stop.group->inputs) stays_[key(id, stop)].last = &stop;
      for (const ValueId id : stop.group->outputs) stays_[key(id, stop)].last = &stop;
    }
  }

  DeviceLayout& layout(const DeviceMemory* device) {
    return layouts_.try_emplace(device, *device, blocks_).first->second;
  }

  std::vector<Crossing::Port> arrive(const Stop& stop, const std::vector<ValueId>& ids) {
    std::vector<Crossing::Port> ports;
    for (std::size_t position = 0; position < ids.size(); ++position) {
      const auto [id, device] = key(ids[position], stop);
      if (device == nullptr) continue;
      DeviceLocation& location = stays_[{id, device}].location;
      const bool is_first = location.block == nullptr;
      if (is_first) location = layout(device).take(byte_size(graph_.type(id)));
      ports.push_back({position, location, is_first && routes_.home(id) == nullptr});
    }
    return ports;
  }

  void leave(const Stop& stop, const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) {
      const Stay& stay = stays_[key(id, stop)];
      if (stay.last != &stop || stay.location.block == nullptr) continue;
      layout(stay.location.block->device).give_back(stay.location);
    }
  }

 private:
  using Key = std::pair<ValueId, const DeviceMemory*>;

  struct Stay {
    const Stop* last = nullptr;
    DeviceLocation location;
  };

  Key key(ValueId id, const Stop& stop) const {
    return {id, stop.memory != nullptr ? stop.memory : routes_.home(id)};
  }

  const Graph& graph_;
  const Routes& routes_;
  std::deque<DeviceBlock>& blocks_;
  std::map<Key, Stay> stays_;
  std::map<const DeviceMemory*, DeviceLayout> layouts_;
};

Place resolve(const DeviceLocation& location, const RunContext& context) {
  if (location.block == nullptr) return {};
  return {context.memory->buffer_for(*location.block, context.depth), location.offset};
}

/// The context of a plan that a crossing runs, whose steps are all but `margin` at each end.
RunContext context_within(const RunContext& outer, std::size_t margin) {
  RunContext inner = outer;
  ++inner.depth;
  inner.timer = outer.timer.part(margin, outer.timer.steps() - 2 * margin);
  return inner;
}

/// Calls `work`. However that ends, the device has then finished with the host's memory.
void lend_imports(const DeviceMemory& device, Imports& imports, FunctionRef<void()> work) {
  imports.pause_access();
  try {
    work();
  } catch (...) {
    try {
      device.wait();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the cause.
    }
    throw;
  }
  device.wait();
  imports.resume_access();
}

}  // namespace

std::vector<Crossing> Crossing::for_each_stop(const Graph& graph, std::span<const Stop> stops,
                                              const Routes& routes,
                                              std::span<const std::size_t> workspaces,
                                              std::deque<DeviceBlock>& blocks) {
  Lodging lodging(graph, stops, routes, blocks);
  std::vector<Crossing> crossings(stops.size());
  for (std::size_t i = 0; i < stops.size(); ++i) {
    const Stop& stop = stops[i];
    Crossing& crossing = crossings[i];
    crossing.device_ = stop.memory;
    crossing.inputs_ = lodging.arrive(stop, stop.group->inputs);
    crossing.outputs_ = lodging.arrive(stop, stop.group->outputs);
    if (stop.memory != nullptr && workspaces[i] != 0) {
      crossing.workspace_ = lodging.layout(stop.memory).take(workspaces[i]);
      lodging.layout(stop.memory).give_back(crossing.workspace_);
    }
    lodging.leave(stop, stop.group->inputs);
    lodging.leave(stop, stop.group->outputs);
  }
  return crossings;
}

std::size_t Crossing::scratch_bytes() const {
  return device_ == nullptr ? 0 : (inputs_.size() + outputs_.size()) * sizeof(Place);
}

void Crossing::add_steps(std::vector<StepInfo>& steps) const {
  if (device_ == nullptr) return;
  const auto transfer = [](const char* name, const char* kernel, const std::vector<Port>& ports,
                           Location::Space space) {
    StepInfo step{{name}, std::string(kOp), kernel};
    for (const Port& port : ports) {
      if (port.is_copied) step.reads.push_back({.location = {space, port.position}});
    }
    step.writes = step.reads;
    return step;
  };
  steps.insert(steps.begin(), transfer("inputs", "upload", inputs_, Location::Space::input));
  steps.push_back(transfer("outputs", "download", outputs_, Location::Space::output));
}

void Crossing::name_transfers(std::span<StepInfo> steps) {
  for (StepInfo& transfer : steps) {
    if (transfer.op != kOp || transfer.reads.empty()) continue;
    const auto is_copied = [&](const StepTensor& tensor) {
      return std::ranges::count(transfer.reads, tensor.location, &StepTensor::location) != 0;
    };
    transfer.layers.clear();
    for (const StepInfo& step : steps) {
      if (step.op == kOp) continue;
      if (std::ranges::any_of(step.reads, is_copied) ||
          std::ranges::any_of(step.writes, is_copied)) {
        transfer.layers.insert(transfer.layers.end(), step.layers.begin(), step.layers.end());
      }
    }
  }
}

void Crossing::run(const Plan& plan, const CallBuffers& buffers, std::byte* scratch,
                   const RunContext& context) const {
  if (device_ == nullptr) return run_on_host(plan, buffers, context);
  run_on_device(plan, buffers, reinterpret_cast<Place*>(scratch), context);
}

void Crossing::run_on_device(const Plan& plan, const CallBuffers& buffers, Place* places,
                             const RunContext& context) const {
  // Every call on the device finds the same answer for a value, so none expects a copy in vain.
  const auto imported = [&](const Port& port, const void* host) {
    return host == nullptr ? std::nullopt
                           : context.memory->place_of(host, port.location.bytes, *device_);
  };
  bool uses_import = false;
  const auto find = [&](const Port& port, const void* host) {
    const std::optional<Place> place = imported(port, host);
    uses_import = uses_import || place;
    return place ? *place : resolve(port.location, context);
  };
  const auto needs_copy = [&](const Port& port, const void* host) {
    return port.is_copied && port.location.bytes != 0 && !imported(port, host);
  };

  const std::span inputs(places, inputs_.size());
  const std::span outputs(places + inputs.size(), outputs_.size());
  run_step(context, 0, [&] {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = find(inputs_[i], buffers.inputs[i]);
      if (!needs_copy(inputs_[i], buffers.inputs[i])) continue;
      device_->write(inputs[i], buffers.inputs[i], inputs_[i].location.bytes);
    }
  });
  std::ranges::transform(outputs_, buffers.outputs, outputs.begin(), find);
  const DeviceBuffers on_device{inputs, outputs, resolve(workspace_, context)};
  const auto run_plan = [&] {
    plan.run({.workspace = buffers.workspace, .device = &on_device}, context_within(context, 1));
  };
  uses_import ? lend_imports(*device_, context.memory->imports(), run_plan) : run_plan();
  run_step(context, context.timer.steps() - 1, [&] {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!needs_copy(outputs_[i], buffers.outputs[i])) continue;
      device_->read(outputs[i], buffers.outputs[i], outputs_[i].location.bytes);
    }
  });
}

void Crossing::run_on_host(const Plan& plan, const CallBuffers& buffers,
                           const RunContext& context) const {
  const auto map_all = [&](const std::vector<Port>& ports, auto pointers) {
    for (const auto& [position, location, is_copied] : ports) {
      pointers[position] = location.block->device->map(resolve(location, context),
                                                       std::max<std::size_t>(location.bytes, 1));
    }
  };
  const auto unmap_all = [&](const std::vector<Port>& ports, auto pointers) {
    for (const auto& [position, location, is_copied] : ports) {
      if (pointers[position] == nullptr) continue;
      location.block->device->unmap(resolve(location, context),
                                    const_cast<void*>(pointers[position]));
    }
  };
  const AtExit unmap([&] {
    unmap_all(inputs_, buffers.inputs);
    unmap_all(outputs_, buffers.outputs);
  });
  map_all(inputs_, buffers.inputs);
  map_all(outputs_, buffers.outputs);
  plan.run({buffers.inputs, buffers.outputs, buffers.workspace}, context_within(context, 0));
}

}  // namespace pinnace
