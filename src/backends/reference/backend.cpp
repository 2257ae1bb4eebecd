#include "backends/reference/backend.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/errors.hpp"
#include "graph/specialize.hpp"
#include "memory/layout.hpp"

namespace pinnace::reference {
namespace {

/// Nothing here works in place, so that the backend can judge those that do.
StepMemory memory_of(const Graph& graph, const Node& node) {
  const std::vector<Operand> operands = graph.operands(node);
  return {.reads = node.inputs,
          .writes = node.outputs,
          .is_view = node.op.role() == Role::view,
          .scratch_bytes = node.op.scratch_bytes({operands})};
}

/// Its workspace is the layout's, followed by room for one node's Operands and Results.
class ReferencePlan final : public Plan {
 public:
  explicit ReferencePlan(Graph graph) : graph_(std::move(graph)) {
    std::vector<StepMemory> memory;
    for (const Node& node : graph_.nodes) {
      memory.push_back(memory_of(graph_, node));
      scratch_bytes_.push_back(memory.back().scratch_bytes);
      argument_bytes_ = std::max(argument_bytes_, node.inputs.size() * sizeof(Operand) +
                                                      node.outputs.size() * sizeof(Result));
    }
    layout_ = lay_out(graph_, memory);
  }

  std::size_t workspace_bytes() const override { return layout_.workspace_bytes + argument_bytes_; }
  std::size_t useful_threads() const override { return 1; }

  std::vector<StepInfo> steps() const override {
    std::vector<StepInfo> steps;
    for (const Node& node : graph_.nodes) {
      const std::vector<Operand> operands = graph_.operands(node);
      StepInfo step{
          .kernel = is_free(node) ? "view" : "reference",
          .multiply_adds = node.op.multiply_adds({operands}, graph_.type(node.outputs.front()))};
      step.describe_nodes(graph_, std::array{&node});
      step.describe_memory(graph_, memory_of(graph_, node), layout_, steps.size());
      steps.push_back(std::move(step));
    }
    return steps;
  }

  std::size_t step_count() const override { return graph_.nodes.size(); }

  void run(const Buffers& buffers, const RunContext& context) const override {
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      if (is_free(graph_.nodes[index])) continue;
      run_step(context, index, [&] { evaluate(index, buffers); });
    }
  }

 private:
  bool is_free(const Node& node) const {
    return node.op.role() == Role::view &&
           layout_.values[node.inputs.front()] == layout_.values[node.outputs.front()];
  }

  void evaluate(std::size_t index, const Buffers& buffers) const {
    const Node& node = graph_.nodes[index];
    auto* operands = reinterpret_cast<Operand*>(buffers.workspace + layout_.workspace_bytes);
    auto* results = reinterpret_cast<Result*>(operands + node.inputs.size());
    std::ranges::transform(node.inputs, operands, [&](ValueId id) {
      return id == kNoValue ? Operand{}
                            : Operand{&graph_.type(id), layout_.values[id].read(buffers)};
    });
    std::ranges::transform(node.outputs, results, [&](ValueId id) {
      return Result{&graph_.type(id), layout_.values[id].write(buffers)};
    });
    const Evaluation evaluation{
        .inputs = {{operands, node.inputs.size()}},
        .outputs = {results, node.outputs.size()},
        .scratch = {buffers.workspace + layout_.scratch[index].position, scratch_bytes_[index]}};
    with_context([&] { return node.describe(); }, [&] { node.op.evaluate(evaluation); });
  }

  Graph graph_;
  Layout layout_;
  std::vector<std::size_t> scratch_bytes_;
  std::size_t argument_bytes_ = 0;
};

class ReferencePartition final : public CompiledPartition {
 public:
  explicit ReferencePartition(Graph graph) : graph_(std::move(graph)) {}

  std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                   std::size_t /*threads*/) const override {
    return std::make_unique<ReferencePlan>(specialize(graph_, inputs));
  }

 private:
  Graph graph_;
};

class ReferenceBackend final : public Backend {
 public:
  std::string_view name() const override { return "reference"; }
  std::string description() const override { return "plain loops on one thread"; }

  std::optional<std::string> refusal(const Graph& /*graph*/, const Node& /*node*/) const override {
    return std::nullopt;
  }

  std::unique_ptr<const CompiledPartition> compile(Graph partition) const override {
    return std::make_unique<ReferencePartition>(std::move(partition));
  }
};

}  // namespace

std::shared_ptr<const Backend> make_backend() { return std::make_shared<ReferenceBackend>(); }

}  // namespace pinnace::reference
