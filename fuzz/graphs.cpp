// Valid graphs, which `cpu` must compute as "reference" does with no optimization. The input
// chooses the settings of `cpu`, and then each node.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/isa.hpp"
#include "backends/cpu/plan.hpp"
#include "conformance/bounds.hpp"
#include "graphs/error_bounds.hpp"
#include "graphs/steps.hpp"
#include "harness.hpp"
#include "pinnace/runner.hpp"
#include "rounding.hpp"
#include "runtime/registry.hpp"

namespace pinnace::fuzz {
namespace {

namespace compare = cli::compare;

struct CpuSettings {
  cpu::Kernels kernels;
  bool allows_winograd;

  // No result may depend on these.
  std::size_t threads = 1;
  cpu::Grain grain{.reuses_memory = false};
};

CpuSettings choose_settings(Choices choices) {
  static const std::vector<const cpu::Kernels*> available = cpu::available_kernels();
  CpuSettings settings{*choices.pick(available), !choices.one_in(3)};
  settings.kernels.permits_float_winograd = settings.allows_winograd;
  settings.threads = choices.pick({1, 1, 1, 1, 1, 1, 2, 3});
  // So that small tensors are shared among threads, as large ones are.
  settings.grain = {.per_task = 1, .per_thread = 1};
  return settings;
}

Program compile_on_cpu(const Model& model, const CpuSettings& settings) {
  BackendRegistry registry;
  registry.remove("cpu");
  const auto make = [settings](const BackendOptions& /*options*/) {
    return cpu::make_backend(settings.kernels, settings.grain);
  };
  BackendRegistry::Impl::of(registry).add({{"cpu"}, make});
  return compile(model, {.threads = settings.threads, .registry = registry, .cache_dir = ""});
}

std::string describe(const std::optional<GraphTensor>& tensor) {
  if (!tensor) return "none";
  const auto& [scales, zero_points, axis] = tensor->type.quantization;
  return fmt::format("{} {}{}", tensor->name, to_string(tensor->type),
                     scales.empty() ? "" : fmt::format(" {} {}", scales, zero_points));
}

void print_nodes(const Program& program) {
  for (const NodePlacement& node : program.placement()) {
    std::vector<std::string> words(node.inputs.size());
    std::ranges::transform(node.inputs, words.begin(), describe);
    for (const auto& [name, value] : node.attributes) {
      const auto to_text = [](const auto& setting) { return fmt::format("={}", setting); };
      words.push_back(name + std::visit(to_text, value));
    }
    fmt::print("{} = {}({})\n", describe(node.outputs[0]), node.op, fmt::join(words, ", "));
  }
}

/// How closely outputs were judged, for a run's last line. The empty ones are left out.
struct Tally {
  std::size_t exact = 0;
  std::size_t close = 0;  ///< Within a tenth of the largest element.
  std::size_t loose = 0;

  ~Tally() {
    fmt::print("outputs judged: {} exactly, {} closely, {} loosely\n", exact, close, loose);
  }
};

void judge(const TensorType& type, const Tensor& got, const Tensor& expected, double bound) {
  expect(got.shape() == expected.shape(), "an output has another shape");
  if (expected.bytes().empty()) return;
  static Tally tally;
  const double largest = compare::largest_finite(compare::numbers_of(expected, type.quantization));
  ++(bound == 0 ? tally.exact : bound <= largest / 10 ? tally.close : tally.loose);
  if (std::isinf(bound)) return;

  testkit::conformance::Tolerance tolerance;
  if (!type.quantization.empty()) {
    tolerance.steps = std::round(bound / type.quantization.scales[0]);
  } else if (bound != 0) {
    tolerance = {.terms = 1, .term_size = bound / compare::rounding_unit(type.dtype, false)};
  }
  const std::optional<std::string> difference = testkit::conformance::find_difference(
      type, tolerance, /*reduced_precision=*/false, expected, got.bytes().data());
  expect(!difference, fmt::format("a {} is wrong {}", to_string(type), difference.value_or("")));
}

void try_graph(FuzzedDataProvider data) {
  CpuSettings settings = choose_settings(Choices(data));
  const auto eighths = Choices(data).pick<std::size_t>({1 << 12, 15, 7, 15, 11, 3});
  const bool compares_bits = Choices(data).one_in(4);
  const auto [model, runs] = draw_graph(data);
  // An image is cut into bands if it is over half the cache, and a few of its rows are not.
  settings.grain.cache_bytes = std::max<std::size_t>(runs[0][0].bytes().size() * eighths / 8, 1024);

  compare::Visit tensors;
  CompileOptions watching = compare::on_reference(/*optimize=*/false);
  watching.threads = 1;
  watching.watcher = [&](const WatchedTensor& watched, const TensorView& elements) {
    tensors.insert_or_assign(watched.name, Tensor(elements));
  };
  const Program reference = compile(model, watching);
  if (is_replaying()) print_nodes(reference);
  const Program program = compile_on_cpu(model, settings);
  if (is_replaying()) {
    fmt::print("On {}, with {} threads and {} bytes of cache:\n", settings.kernels.isa,
               settings.threads, settings.grain.cache_bytes);
    print_nodes(program);
  }

  Runner runner(program);
  for (const std::vector<Tensor>& inputs : runs) {
    const compare::Workload workload{model, inputs};
    const std::vector<Tensor> expected = workload.run(reference);
    const std::vector<double> bounds = error_bounds(reference, tensors, settings.allows_winograd);
    const std::vector<Tensor> got =
        runner.run(std::vector<TensorView>(inputs.begin(), inputs.end()));
    for (std::size_t i = 0; i < got.size(); ++i) {
      judge(model.outputs()[i].type, got[i], expected[i], bounds[i]);
    }
    if (!compares_bits) continue;
    const std::vector<Tensor> plain =
        workload.run(compile_on_cpu(model, {settings.kernels, settings.allows_winograd}));
    for (std::size_t i = 0; i < got.size(); ++i) {
      const auto difference = testkit::conformance::find_difference(
          model.outputs()[i].type, {}, /*reduced_precision=*/false, plain[i],
          got[i].bytes().data());
      expect(!difference,
             "threads, bands or shared memory change a result " + difference.value_or(""));
    }
  }
  expect(program.notices().empty(), "cpu failed on nodes that it had accepted");
}

}  // namespace

extern const Target kTarget{try_graph};

}  // namespace pinnace::fuzz
