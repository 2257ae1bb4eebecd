#include <algorithm>
#include <utility>

#include "base/cores.hpp"
#include "graph/specialize.hpp"
#include "passes/passes.hpp"
#include "runtime/program_impl.hpp"

namespace pinnace {
namespace {

/// A plan fixes every shape before the run, so none may depend on an input's elements or on state.
void check_shapes_are_foreseeable(const Graph& graph) {
  const std::vector<bool> is_arithmetic = find_shape_arithmetic(graph);
  std::vector<bool> is_planned(graph.values.size());
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId id = node.inputs[i];
      if (id == kNoValue || !is_shape_input(node, i)) continue;
      if (is_planned[id] || graph.values[id].is_constant()) continue;
      fail(ErrorCode::unsupported,
           "{}: its shape depends on the run-time values of '{}', which is not supported",
           node.describe(), graph.values[id].name);
    }
    for (const ValueId id : node.outputs) is_planned[id] = is_arithmetic[index];
    for (const Body& body : node.bodies) check_shapes_are_foreseeable(*body);
  }
}

Body prepare_graph(const Model& model, bool optimize) {
  Body graph = Model::Impl::of(model).entry->graph;
  if (optimize) {
    Graph simple = *graph;
    passes::simplify(simple);
    graph = std::make_shared<const Graph>(std::move(simple));
  }
  check_shapes_are_foreseeable(*graph);
  return graph;
}

bool has_known_shapes(const Model& model) {
  return std::ranges::all_of(model.inputs(),
                             [](const TensorInfo& input) { return input.type.shape.is_known(); });
}

std::unique_ptr<const GraphPlan> make_plan(const Program::Impl& program,
                                           std::span<const Shape> shapes) {
  std::vector<TensorType> types;
  for (const TensorInfo& input : program.model.inputs()) types.push_back(input.type);
  std::vector<Operand> operands;
  for (std::size_t i = 0; i < types.size(); ++i) {
    types[i].shape = shapes[i];
    operands.push_back({&types[i]});
  }
  const auto plan = [&] { return program.graph.plan(operands, program.threads); };
  return has_known_shapes(program.model) ? plan() : for_input_shapes(shapes, plan);
}

}  // namespace

Program::Impl::Impl(const Model& source, const CompileOptions& options,
                    std::vector<std::shared_ptr<const Backend>> chosen)
    : model(source),
      threads(options.threads == 0 ? default_thread_count() : options.threads),
      backends(std::move(chosen)),
      variables(Model::Impl::of(model).module->variables),
      graph(prepare_graph(model, options.optimize), {backends, variables}) {
  if (has_known_shapes(model)) {
    std::vector<Shape> shapes;
    for (const TensorInfo& input : model.inputs()) shapes.push_back(input.type.shape);
    plan(shapes);
  }
  placement = graph.placement();
}

std::shared_ptr<const GraphPlan> Program::Impl::plan(std::span<const Shape> shapes) const {
  std::shared_ptr<const GraphPlan> found = plans.find(shapes);
  if (!found) {
    found = make_plan(*this, shapes);
    plans.add(shapes, found);
  }
  return found;
}

Program Program::Impl::compile(const Model& model, const CompileOptions& options,
                               std::span<const KnownBackend> known) {
  if (options.threads > kMaxThreads) {
    fail(ErrorCode::limit_exceeded, "{} threads are past the limit of {}", options.threads,
         kMaxThreads);
  }
  std::vector<std::shared_ptr<const Backend>> chosen = choose_backends(options, known);
  return on_behalf_of(model, [&] {
    return Program(std::make_shared<const Impl>(model, options, std::move(chosen)));
  });
}

Program::Program(std::shared_ptr<const Impl> impl) noexcept : impl_(std::move(impl)) {}

const Model& Program::model() const noexcept { return impl_->model; }

std::vector<NodePlacement> Program::placement() const {
  return at_api_boundary([&] { return impl_->placement; });
}

Program compile(const Model& model, const CompileOptions& options) {
  return at_api_boundary(
      [&] { return Program::Impl::compile(model, options, built_in_backends()); });
}

}  // namespace pinnace
