#include "runtime/custom_calls.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "graph/editor.hpp"
#include "graph/type_check.hpp"
#include "model/model_file.hpp"
#include "ops/custom.hpp"

namespace pinnace {
namespace {

/// Its workspace holds the views that the caller's code is given.
class CustomCallPlan final : public Plan {
 public:
  CustomCallPlan(const Node& node, CustomNode types) : node_(node), types_(std::move(types)) {}

  std::size_t workspace_bytes() const override {
    return types_.inputs.size() * sizeof(TensorView) +
           types_.outputs.size() * sizeof(MutableTensorView);
  }

  std::size_t useful_threads() const override { return 1; }

  std::vector<StepInfo> steps() const override {
    return {{node_.origins, std::string(node_.op.name()), op().name}};
  }

  void run(const Buffers& buffers, const RunContext& context) const override {
    const std::span inputs(reinterpret_cast<TensorView*>(buffers.workspace), types_.inputs.size());
    const std::span outputs(reinterpret_cast<MutableTensorView*>(inputs.data() + inputs.size()),
                            types_.outputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = {types_.inputs[i].dtype, types_.inputs[i].shape, buffers.inputs[i]};
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      outputs[i] = {types_.outputs[i].dtype, types_.outputs[i].shape, buffers.outputs[i]};
    }
    const auto work = [&] { op().binding.code->run(types_, inputs, outputs); };
    run_step(context, 0,
             [&] { with_context([&] { return node_.describe(); }, [&] { op().call(work); }); });
  }

 private:
  const ops::Custom& op() const { return *node_.op.as<ops::Custom>(); }

  const Node& node_;
  CustomNode types_;
};

class CustomCall final : public Stage {
 public:
  CustomCall(const Graph& graph, const Node& node) : node_(node) {
    const ops::Custom& op = *node.op.as<ops::Custom>();
    for (const ValueId id : node.outputs) {
      if (!graph.type(id).shape.is_known() && !op.binding.code->output_shapes) {
        fail(ErrorCode::invalid_argument,
             "output {} is {}, so the custom operator '{}' needs output_shapes", declared_.size(),
             graph.type(id), op.name);
      }
      declared_.push_back(graph.type(id).quantization);
    }
  }

  std::string_view backend() const override { return kRuntimeName; }
  std::vector<NodePlacement> placement() const override { return {placed_in_runtime(node_)}; }

  std::unique_ptr<const Plan> plan(std::span<const Operand> inputs,
                                   std::size_t /*threads*/) const override {
    return std::make_unique<CustomCallPlan>(
        node_,
        node_.op.as<ops::Custom>()->as_node(inputs, infer_outputs(node_, inputs, declared_)));
  }

 private:
  const Node& node_;
  std::vector<Quantization> declared_;
};

/// A converter leaves out a shape that it does not know, which reads as a scalar's. This makes
/// `code` name that cause when it gives such an output a rank.
CustomOperator explaining_absent_shapes(CustomOperator code) {
  if (!code.output_shapes) return code;
  code.output_shapes = [give = std::move(code.output_shapes)](const CustomNode& node) {
    std::vector<Shape> shapes = give(node);
    for (std::size_t i = 0; i < std::min(shapes.size(), node.outputs.size()); ++i) {
      if (node.outputs[i].shape.rank() != 0 || shapes[i].rank() == 0) continue;
      fail(ErrorCode::invalid_argument,
           "it gives output {} the shape {}, but the model declares no shape for it, which makes "
           "it a scalar. The model must declare at least its rank",
           i, shapes[i]);
    }
    return shapes;
  };
  return code;
}

/// The importer has lowered such an operator, and a saved model no longer says that it had one.
void refuse_code_for_built_ins(const std::map<std::string, CustomOperator>& supplied,
                               const std::set<std::string>& called) {
  for (const auto& [name, code] : supplied) {
    if (called.contains(name) || !is_lowered_on_import(name)) continue;
    fail(ErrorCode::invalid_argument,
         "the custom operator '{}' is built in, so the code supplied for it would never run", name);
  }
}

}  // namespace

void bind_custom_operators(Graph& graph, const std::map<std::string, CustomOperator>& supplied) {
  // One copy of each, so that the nodes of an operator share whatever state its functions hold.
  std::map<std::string, std::shared_ptr<const CustomOperator>> shared;
  for (const auto& [name, code] : supplied) {
    if (!code.run) fail(ErrorCode::invalid_argument, "the custom operator '{}' lacks run", name);
    shared.emplace(name, std::make_shared<const CustomOperator>(explaining_absent_shapes(code)));
  }
  std::set<std::string> called;
  std::set<std::string> missing;
  rewrite_with_bodies(graph, [&](Graph& part) {
    for (Node& node : part.nodes) {
      if (node.op.as<ops::Custom>() == nullptr) continue;
      ops::Custom bound = *node.op.as<ops::Custom>();
      bound.binding = {shared[bound.name], node.name()};
      (bound.binding.code ? called : missing).insert(bound.name);
      node.op = std::move(bound);
    }
  });
  refuse_code_for_built_ins(supplied, called);
  if (!missing.empty()) {
    fail(ErrorCode::unsupported, "the model has custom operators that were not supplied: {}",
         ops::describe_custom_operators(missing));
  }
}

std::unique_ptr<const Stage> compile_custom_call(const Graph& graph, const Node& node) {
  return std::make_unique<CustomCall>(graph, node);
}

}  // namespace pinnace
