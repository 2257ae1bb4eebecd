#include "runtime/watching.hpp"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/callers_code.hpp"
#include "base/errors.hpp"

namespace pinnace {
namespace {

/// No model holds one, so it is not in the table of operators.
struct Watch {
  static constexpr OperatorTraits kTraits{.name = "Watch", .role = Role::control};

  std::shared_ptr<const Watcher> watcher;
  WatchedTensor tensor;  ///< All but its type.

  std::vector<TensorType> infer(const Inference& /*inference*/) const { return {}; }
};

class WatchPlan final : public Plan {
 public:
  WatchPlan(const Watch& watch, const TensorType& type)
      : watcher_(*watch.watcher), tensor_(watch.tensor) {
    tensor_.type = type;
  }

  std::size_t workspace_bytes() const override { return 0; }
  std::size_t useful_threads() const override { return 1; }
  std::vector<StepInfo> steps() const override {
    return {StepInfo{{tensor_.name}, "Watch", "watcher"}};
  }

  void run(const Buffers& buffers, const RunContext& context) const override {
    run_step(context, 0, [&] { show(buffers.inputs[0]); });
  }

 private:
  void show(const void* elements) const {
    run_callers_code(
        [&] { return fmt::format("the watcher failed on '{}'", tensor_.name); },
        [&] { watcher_(tensor_, {tensor_.type.dtype, tensor_.type.shape, elements}); });
  }

  const Watcher& watcher_;
  WatchedTensor tensor_;
};

class WatchStage final : public Stage {
 public:
  explicit WatchStage(const Node& node) : node_(node) {}

  std::string_view backend() const override { return kRuntimeName; }
  std::vector<NodePlacement> placement() const override { return {placed_in_runtime(node_)}; }

  std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                   std::size_t /*threads*/) const override {
    return std::make_unique<WatchPlan>(*node_.op.as<Watch>(), *inputs[0].type);
  }

 private:
  const Node& node_;
};

/// Numbers the graphs and the nodes as Program::graphs and Program::placement will. So each use of
/// a shared body gets a copy.
class WatchInserter {
 public:
  explicit WatchInserter(const CompileOptions& options)
      : watcher_(std::make_shared<const Watcher>(options.watcher)) {
    for (const std::string& name : options.watched_tensors) is_found_.emplace(name, false);
  }

  void insert(Graph& graph) {
    const std::size_t position = graphs_++;
    std::vector<Node> nodes = std::exchange(graph.nodes, {});
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      watch(graph, graph.inputs[i], {.graph = position, .index = i});
    }
    for (Node& node : nodes) {
      WatchedTensor made{.graph = position, .node = nodes_++, .node_name = node.name()};
      for (Body& body : node.bodies) {
        Graph copy = *body;
        insert(copy);
        body = std::make_shared<const Graph>(std::move(copy));
      }
      graph.nodes.push_back(node);
      for (; made.index < node.outputs.size(); ++made.index) {
        watch(graph, node.outputs[made.index], made);
      }
    }
  }

  std::vector<std::string> names_not_found() const {
    std::vector<std::string> names;
    for (const auto& [name, is_found] : is_found_) {
      if (!is_found) names.push_back(name);
    }
    return names;
  }

 private:
  void watch(Graph& graph, ValueId id, WatchedTensor tensor) {
    tensor.name = graph.values[id].name;
    if (!is_found_.empty()) {
      const auto chosen = is_found_.find(tensor.name);
      if (chosen == is_found_.end()) return;
      chosen->second = true;
    }
    graph.nodes.push_back({.op = Watch{watcher_, std::move(tensor)},
                           .inputs = {id},
                           .origins = {graph.values[id].name}});
  }

  std::shared_ptr<const Watcher> watcher_;
  std::map<std::string, bool> is_found_;  ///< By the chosen names. Empty if all are watched.
  std::size_t graphs_ = 0;
  std::size_t nodes_ = 0;
};

}  // namespace

void add_watches(Graph& graph, const CompileOptions& options) {
  if (!options.watcher) {
    if (options.watched_tensors.empty()) return;
    fail(ErrorCode::invalid_argument, "there are tensors to watch, but there is no watcher");
  }
  WatchInserter inserter(options);
  inserter.insert(graph);
  const std::vector<std::string> unknown = inserter.names_not_found();
  if (unknown.empty()) return;
  fail(ErrorCode::invalid_argument, "cannot watch '{}': no input and no node's output has {}{}",
       join(unknown, "', '"), unknown.size() == 1 ? "that name" : "those names",
       options.optimize ? " after optimization, which may be turned off" : "");
}

bool is_watch(const Node& node) { return node.op.as<Watch>() != nullptr; }

std::unique_ptr<const Stage> compile_watch(const Node& node) {
  return std::make_unique<WatchStage>(node);
}

}  // namespace pinnace
