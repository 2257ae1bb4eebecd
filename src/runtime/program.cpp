#include <algorithm>
#include <utility>

#include "passes/passes.hpp"
#include "runtime/custom_calls.hpp"
#include "runtime/cutting.hpp"
#include "runtime/outline.hpp"
#include "runtime/placement.hpp"
#include "runtime/program_impl.hpp"
#include "runtime/tensor_names.hpp"
#include "runtime/watching.hpp"
#include "tracing/built_in_counters.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace {
namespace {

tracing::Label label_for(const Model& model, const char* work) {
  return tracing::Label(work, work).with("model", Model::Impl::of(model).source);
}

Body prepare_graph(const Model& model, const CompileOptions& options, const Target& target) {
  Graph graph = *Model::Impl::of(model).entry->graph;
  check_hints(graph, target);
  bind_custom_operators(graph, options.custom_operators);
  name_tensors_uniquely(graph);
  if (options.optimize) {
    passes::simplify(graph);
    name_tensors_uniquely(graph);
  }
  add_watches(graph, options);
  return std::make_shared<const Graph>(std::move(graph));
}

bool has_known_shapes(const Model& model) {
  return std::ranges::all_of(model.inputs(),
                             [](const TensorInfo& input) { return input.type.shape.is_known(); });
}

}  // namespace

Program::Impl::Impl(const Model& source, const CompileOptions& options, ChosenBackends chosen)
    : model(source),
      run_label(label_for(model, "run")),
      allocator(options.allocator),
      backends(std::move(chosen)),
      variables(Model::Impl::of(model).module->variables),
      hints(options.backend_hints) {
  const Target target{backends.list(), variables, hints};
  graph = prepare_graph(model, options, target);
  if (has_foreseeable_shapes(*graph)) {
    whole.emplace(graph, target, backends.threads());
  } else {
    staged.emplace(graph, target, backends.threads());
  }
}

Program::Impl::~Impl() {
  if (!is_loaded) return;
  backends.notify(ProgramEvent::unloading);
  tracing::count(tracing::Happening::program_unloaded);
}

void Program::Impl::load() {
  if (whole && has_known_shapes(model)) {
    std::vector<Shape> shapes;
    for (const TensorInfo& input : model.inputs()) shapes.push_back(input.type.shape);
    whole->plan({shapes});
  }
  placement = whole ? whole->placement() : staged->placement();
  edges = survey().edges;
  is_loaded = true;
  tracing::count(tracing::Happening::program_loaded);
  backends.notify(ProgramEvent::loaded);
}

Survey Program::Impl::survey() const {
  Survey result;
  whole ? whole->add_to(result) : staged->add_to(result);
  return result;
}

Program Program::Impl::compile(const Model& model, const CompileOptions& options) {
  const AllocatorScope scope(options.allocator);
  const tracing::Span span([&] { return label_for(model, "compile"); });
  ChosenBackends chosen(options);
  return on_behalf_of(model, [&] {
    const auto impl = std::make_shared<Impl>(model, options, std::move(chosen));
    impl->load();
    return Program(impl);
  });
}

Program::Program(std::shared_ptr<const Impl> impl) noexcept : impl_(std::move(impl)) {}

const Model& Program::model() const noexcept { return impl_->model; }

std::vector<NodePlacement> Program::placement() const {
  return at_api_boundary([&] { return outline_nodes(*impl_->graph, impl_->placement); });
}

std::vector<GraphInfo> Program::graphs() const {
  return at_api_boundary([&] { return outline_graphs(*impl_->graph); });
}

std::vector<Edge> Program::edges() const {
  return at_api_boundary([&] { return impl_->edges; });
}

std::vector<std::string> Program::notices() const {
  return at_api_boundary([&] { return impl_->backends.notices(); });
}

Program compile(const Model& model, const CompileOptions& options) {
  return at_api_boundary([&] { return Program::Impl::compile(model, options); });
}

std::size_t precompile(const Model& model, const CompileOptions& options) {
  const AllocatorScope scope(options.allocator);
  auto chosen = at_api_boundary([&] { return ChosenBackends(options, /*offline=*/true); });
  return on_behalf_of(model, [&] {
    return Program::Impl(model, options, std::move(chosen)).survey().cached_partitions;
  });
}

}  // namespace pinnace
