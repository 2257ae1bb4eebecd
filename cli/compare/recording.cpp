#include "recording.hpp"

#include <algorithm>
#include <cmath>

#include "numbers.hpp"
#include "pinnace/runner.hpp"
#include "text.hpp"

namespace pinnace::cli::compare {
namespace {

void widen_extremes(Extremes& extremes, const Tensor& tensor) {
  if (!holds_floats(tensor.dtype())) return;
  for (const double number : numbers_of(tensor)) {
    if (std::isnan(number)) extremes.has_nan = true;
    extremes.largest = std::max(extremes.largest, std::abs(number));
  }
}

/// A visit makes each tensor once, so a name that comes again starts the next.
void keep(std::vector<Visit>& visits, const std::string& name, const Tensor& tensor) {
  if (visits.empty() || visits.back().contains(name)) {
    if (visits.size() == 2) visits.pop_back();
    visits.emplace_back();
  }
  visits.back().emplace(name, tensor);
}

}  // namespace

std::vector<Tensor> Workload::run(const Program& program) const {
  const std::vector<TensorView> views(inputs.begin(), inputs.end());
  Runner runner(program);
  for (std::size_t i = 1; i < runs; ++i) runner.run(views);
  return runner.run(views);
}

const Tensor* Recording::latest(std::size_t graph, const std::string& name) const {
  if (visits[graph].empty()) return nullptr;
  const auto found = visits[graph].back().find(name);
  return found == visits[graph].back().end() ? nullptr : &found->second;
}

Recording record(const Workload& workload, CompileOptions options, std::uint64_t most_tensors) {
  Recording recording;
  options.watcher = [&](const WatchedTensor& watched, const TensorView& elements) {
    if (++recording.tensors_made > most_tensors) fail("a loop runs far longer than on reference");
    const Tensor tensor(elements);
    keep(recording.visits[watched.graph], watched.name, tensor);
    if (watched.node) widen_extremes(recording.extremes[*watched.node], tensor);
  };
  const Program program = compile(workload.model, options);
  recording.visits.resize(program.graphs().size());
  recording.extremes.resize(program.placement().size());
  recording.outputs = workload.run(program);
  return recording;
}

CompileOptions on_reference(bool optimize) {
  return {.backends = {"reference"},
          .optimize = optimize,
          .registry = BackendRegistry(),
          .cache_dir = ""};
}

}  // namespace pinnace::cli::compare
