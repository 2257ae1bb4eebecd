#include "backends/cpu/backend.hpp"

#include <utility>

#include "backends/cpu/bands.hpp"
#include "backends/cpu/isa.hpp"
#include "backends/cpu/lowering/rules.hpp"
#include "backends/cpu/lowering/weight_cache.hpp"
#include "backends/cpu/plan.hpp"
#include "base/errors.hpp"
#include "graph/specialize.hpp"
#include "passes/passes.hpp"
#include "passes/widen_floats.hpp"

namespace pinnace::cpu {
namespace {

/// Why the kernels cannot run `node` even on float32 copies of its narrow floats.
std::optional<std::string> find_objection_once_widened(const Graph& graph, Node node) try {
  Graph alone;
  for (std::vector<ValueId>* ids : {&node.inputs, &node.outputs}) {
    for (ValueId& id : *ids) {
      if (id == kNoValue) continue;
      alone.values.push_back(graph.values[id]);
      id = static_cast<ValueId>(alone.values.size() - 1);
    }
  }
  alone.nodes.push_back(std::move(node));
  passes::widen_floats(alone, [](const Node& /*node*/) { return true; });
  for (const Node& part : alone.nodes) {
    if (auto objection = find_objection(alone, part)) return objection;
  }
  return {};
} catch (const Error& error) {
  return fmt::format("it cannot compute it in float32: {}", error.what());
}

class CpuPartition final : public CompiledPartition {
 public:
  CpuPartition(Graph graph, const Kernels& kernels, const Grain& grain,
               std::shared_ptr<const WeightStore> store)
      : graph_(std::move(graph)),
        kernels_(kernels),
        grain_(grain),
        weights_(graph_, std::move(store)) {
    passes::widen_floats(
        graph_, [&](const Node& node) { return find_objection(graph_, node).has_value(); });
    passes::fold_padding(graph_);
    passes::fold_bias(graph_);  // A scale may follow a bias, as well as precede one.
    passes::fold_scale(graph_);
    passes::fold_bias(graph_);
    passes::uint8_to_int8(graph_);
  }

  std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                   std::size_t threads) const override {
    Graph graph = specialize(graph_, inputs);
    std::vector<Step> steps = lower(graph, kernels_, weights_, threads, grain_.cache_bytes);
    steps = join_in_bands(graph, std::move(steps), grain_.cache_bytes);
    return make_plan(std::move(graph), std::move(steps), threads, grain_);
  }

 private:
  Graph graph_;
  Kernels kernels_;
  Grain grain_;
  mutable WeightCache weights_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Kernels& kernels, const Grain& grain, std::shared_ptr<const WeightStore> store)
      : kernels_(kernels), grain_(grain), store_(std::move(store)) {}

  std::string_view name() const override { return "cpu"; }

  std::string description() const override {
    return fmt::format("optimized kernels for {}", kernels_.isa);
  }

  std::optional<std::string> refusal(const Graph& graph, const Node& node) const override {
    std::optional<std::string> objection = find_objection(graph, node);
    if (!objection || !passes::reads_narrow_floats(graph, node)) return objection;
    return find_objection_once_widened(graph, node);
  }

  std::unique_ptr<const CompiledPartition> compile(Graph partition) const override {
    return std::make_unique<CpuPartition>(std::move(partition), kernels_, grain_, store_);
  }

 private:
  Kernels kernels_;
  Grain grain_;
  std::shared_ptr<const WeightStore> store_;
};

std::shared_ptr<const WeightStore> open_store(const BackendOptions& options) {
  if (options.cache) return WeightStore::open(options.cache);
  if (options.notices)
    options.notices->add("weights are not cached, since there is no cache folder");
  return nullptr;
}

}  // namespace

std::shared_ptr<const Backend> make_backend(const BackendOptions& options) {
  const Kernels& best = choose_kernels();
  Kernels kernels = options.reduced_precision ? with_half_products(best) : best;
  Grain grain;
  std::shared_ptr<const WeightStore> store;
  for (const auto& [name, value] : options.own) {
    if (value != "on" && value != "off") {
      fail(ErrorCode::invalid_argument, "the option '{}' of 'cpu' is 'on' or 'off', not '{}'", name,
           value);
    }
    if (name == kWinogradOption) kernels.permits_float_winograd = value == "on";
    if (name == kWeightCacheOption && value == "on") store = open_store(options);
    if (name == kReuseMemoryOption) grain.reuses_memory = value == "on";
  }
  return std::make_shared<CpuBackend>(kernels, grain, std::move(store));
}

std::shared_ptr<const Backend> make_backend(const Kernels& kernels, const Grain& grain) {
  return std::make_shared<CpuBackend>(kernels, grain, nullptr);
}

}  // namespace pinnace::cpu
