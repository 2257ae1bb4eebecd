#include "backends/plugin/partition.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backends/plugin/graph_view.hpp"
#include "backends/plugin/partition_cache.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "graph/extract.hpp"
#include "graph/specialize.hpp"
#include "memory/device_memory.hpp"

namespace pinnace::plugin_host {
namespace {

/// What a report says of a failure that makes the runtime fall back.
std::string reason_to_fall_back(const Instance& instance, const Fault& fault,
                                std::string_view doing) {
  if (fault.status == PN_UNSUPPORTED) return fault.reason;
  if (instance.options().offline) instance.raise(fault, doing);
  return instance.note(fault, doing);
}

const Value* find_unknown_shape(const Graph& graph) {
  const auto is_known = [](const Value& value) { return value.type.shape.is_known(); };
  const auto found = std::ranges::find_if_not(graph.values, is_known);
  return found == graph.values.end() ? nullptr : &*found;
}

/// Its workspace holds the places that the plugin is given, and then the plugin's own workspace if
/// that is in host memory.
class PluginPlan final : public Plan {
 public:
  PluginPlan(const Instance& instance, const DeviceMemory* memory, void* partition, Graph graph)
      : instance_(instance), memory_(memory), partition_(partition), graph_(std::move(graph)) {
    const auto fault = instance.ask(instance.functions().plan, partition, &graph_.view(), &plan_);
    if (fault) throw Error(ErrorCode::unsupported, reason_to_fall_back(instance, *fault, "plan"));
    if (std::cmp_greater(plan_.workspace_size, kMaxTensorBytes)) {
      release();
      fail(ErrorCode::unsupported, "its workspace of {} bytes is past the limit of {}",
           plan_.workspace_size, kMaxTensorBytes);
    }
  }

  PluginPlan(const PluginPlan&) = delete;
  PluginPlan& operator=(const PluginPlan&) = delete;
  ~PluginPlan() override { release(); }

  std::size_t workspace_bytes() const override {
    return place_bytes() + (memory_ == nullptr ? plan_.workspace_size : 0);
  }

  DeviceNeeds device() const override { return {memory_, plan_.workspace_size}; }
  std::size_t useful_threads() const override { return 1; }

  std::vector<StepInfo> steps() const override {
    const Graph& graph = graph_.graph();
    StepInfo step{.kernel = "plugin"};
    std::vector<const Node*> nodes;
    for (const Node& node : graph.nodes) {
      nodes.push_back(&node);
      const std::vector<Operand> operands = graph.operands(node);
      step.multiply_adds += node.op.multiply_adds({operands}, graph.type(node.outputs.front()));
    }
    step.describe_nodes(graph, nodes);
    if (nodes.size() > 1) step.op = "Partition";
    return {step};
  }

  std::size_t step_count() const override { return 1; }

  void run(const Buffers& buffers, const RunContext& context) const override {
    const pn_call call = call_with(buffers);
    run_step(context, 0, [&] {
      if (const auto fault = instance_.ask(instance_.functions().run, &call)) {
        instance_.raise(*fault, fmt::format("run from {} on", graph_.graph().nodes[0].describe()));
      }
      // Otherwise the time of queued work would be charged to a later step.
      if (memory_ != nullptr && context.timer.is_on()) memory_->wait();
    });
  }

 private:
  void release() const { instance_.tell(instance_.functions().release_plan, plan_.handle); }

  std::size_t place_bytes() const {
    const pn_graph& graph = graph_.view();
    return round_up((graph.input_count + graph.output_count) * sizeof(pn_place), kAlignment);
  }

  pn_call call_with(const Buffers& buffers) const {
    auto* inputs = reinterpret_cast<pn_place*>(buffers.workspace);
    pn_place* outputs = inputs + graph_.view().input_count;
    pn_call call{&graph_.view(), partition_, plan_.handle, inputs, outputs};
    if (memory_ == nullptr) {
      for (const void* data : buffers.inputs) *inputs++ = {const_cast<void*>(data), 0};
      for (void* data : buffers.outputs) *outputs++ = {data, 0};
      call.workspace = {buffers.workspace + place_bytes(), 0};
    } else {
      for (const Place& place : buffers.device->inputs) *inputs++ = {place.buffer, place.offset};
      for (const Place& place : buffers.device->outputs) *outputs++ = {place.buffer, place.offset};
      call.workspace = {buffers.device->workspace.buffer, buffers.device->workspace.offset};
    }
    return call;
  }

  const Instance& instance_;
  const DeviceMemory* memory_;
  void* partition_;
  GraphView graph_;
  pn_plan plan_{};
};

pn_status append_to_blob(void* context, const void* data, std::size_t size) try {
  const auto* bytes = static_cast<const std::byte*>(data);
  auto& blob = *static_cast<std::vector<std::byte>*>(context);
  blob.insert(blob.end(), bytes, bytes + size);
  return PN_OK;
} catch (const std::exception&) {
  return PN_OUT_OF_MEMORY;
}

class PluginPartition final : public CompiledPartition {
 public:
  PluginPartition(const Instance& instance, const DeviceMemory* memory, Graph graph)
      : instance_(instance), memory_(memory), graph_(std::move(graph)) {
    const std::optional<PartitionCache> cache = PartitionCache::of(instance, graph_.view());
    if (cache && load(*cache)) return;
    compile(cache);
    if (cache) save(*cache);
  }

  std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                   std::size_t /*threads*/) const override {
    Graph graph = specialize(graph_.graph(), inputs);
    // Two dimensions that were both unknown, and so looked the same, may turn out to differ.
    if (find_unknown_shape(graph_.graph()) != nullptr) {
      for (const Node& node : graph.nodes) {
        if (const auto reason = find_refusal(instance_, graph, node))
          throw Error(ErrorCode::unsupported, *reason);
      }
    }
    return std::make_unique<PluginPlan>(instance_, memory_, handle_.get(), std::move(graph));
  }

  bool is_cached() const override { return is_cached_; }

 private:
  const pn_backend& functions() const { return instance_.functions(); }

  void own(void* handle) {
    handle_ = {handle, [this](void* ours) { instance_.tell(functions().release_partition, ours); }};
  }

  bool load(const PartitionCache& cache) {
    const std::optional<Bytes> blob = cache.find();
    if (!blob) return false;
    if (instance_.options().offline) return is_cached_ = true;  // Loading may need the device.
    void* handle = nullptr;
    if (const auto fault =
            instance_.ask(functions().load, &graph_.view(), blob->data(), blob->size(), &handle)) {
      instance_.note(*fault, "load a cached blob");
      return false;
    }
    blob_ = *blob;
    own(handle);
    return is_cached_ = true;
  }

  void compile(const std::optional<PartitionCache>& cache) {
    std::vector<std::uint8_t> flags(graph_.view().node_count);
    void* handle = nullptr;
    auto fault = instance_.ask(functions().compile, &graph_.view(), flags.data(), &handle);
    std::vector<std::size_t> nodes;
    for (std::size_t node = 0; node < flags.size(); ++node) {
      if (flags[node] != 0) nodes.push_back(node);
    }
    if (!fault) {
      own(handle);
      if (nodes.empty()) return;
      fault = {PN_UNSUPPORTED, "it handed the node back"};  // It would not compute those.
    }
    if (nodes.empty()) {
      nodes.resize(flags.size());
      std::iota(nodes.begin(), nodes.end(), std::size_t{0});
    }
    const std::string reason = reason_to_fall_back(instance_, *fault, "compile");
    if (cache && fault->status == PN_UNSUPPORTED) cache->store(HandedBack(nodes, reason));
    throw HandedBack(std::move(nodes), reason);
  }

  void save(const PartitionCache& cache) {
    std::vector<std::byte> blob;
    const pn_writer writer{&blob, append_to_blob};
    if (const auto fault = instance_.ask(functions().save, handle_.get(), &writer)) {
      if (instance_.options().offline) instance_.raise(*fault, "save a blob");
      instance_.note(*fault, "save a blob");
      return;
    }
    cache.store(blob);
    is_cached_ = true;
  }

  const Instance& instance_;
  const DeviceMemory* memory_;
  GraphView graph_;
  Bytes blob_;
  std::shared_ptr<void> handle_;
  bool is_cached_ = false;
};

}  // namespace

std::optional<std::string> find_refusal(const Instance& instance, const Graph& graph,
                                        const Node& node) {
  const GraphView alone(isolate(graph, node));
  const Value* unknown = find_unknown_shape(alone.graph());
  if (unknown != nullptr && (instance.functions().flags & PN_BACKEND_FIXED_SHAPES) != 0) {
    return fmt::format("it needs fixed shapes, and '{}' is {}", unknown->name, unknown->type);
  }
  const auto fault = instance.ask(instance.functions().supports, alone.view().nodes[0]);
  if (!fault) return std::nullopt;
  return reason_to_fall_back(instance, *fault, "say what it supports");
}

std::unique_ptr<const CompiledPartition> compile_partition(const Instance& instance,
                                                           const DeviceMemory* memory,
                                                           Graph graph) {
  return std::make_unique<PluginPartition>(instance, memory, std::move(graph));
}

}  // namespace pinnace::plugin_host
