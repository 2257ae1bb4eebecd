#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "../inputs.hpp"
#include "../load.hpp"
#include "../timing.hpp"
#include "report.hpp"

namespace pinnace::cli {
namespace {

/// Timed and plain runs take turns, so that a change in the machine's load reaches both.
void time_steps(const Program& program, const Arguments& arguments, ProfileReport& report) {
  Runner runner(program);
  Workload workload(runner, program.model(),
                    read_inputs(program.model(), arguments, Missing::make_up));
  workload.warm_up();
  std::vector<NodeTiming> steps;
  std::vector<std::vector<double>> samples;
  std::vector<double> whole;
  for (std::size_t run = 0; run < arguments.runs; ++run) {
    // Branches and loops may depend on state, and each run must take the same steps.
    runner.reset();
    steps = workload.time_nodes();
    samples.resize(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i)
      samples[i].push_back(milliseconds(steps[i].time));
    runner.reset();
    whole.push_back(time_ms([&] { workload.run(); }));
  }
  report.median_ms = quantile(whole, 0.5);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Cost cost{.median_ms = quantile(samples[i], 0.5),
                    .multiply_adds = steps[i].multiply_adds,
                    .bytes = steps[i].bytes};
    report.steps_ms += cost.median_ms;
    for (const ArenaBlock& block : steps[i].arena) {
      report.arena_bytes = std::max(report.arena_bytes, block.offset + block.bytes);
    }
    report.steps.push_back({std::move(steps[i]), cost});
  }
}

bool multiplies_on_processor(const StepCost& each) {
  return each.step.multiply_adds != 0 &&
         (each.step.backend == "cpu" || each.step.backend == "reference");
}

Roofs measure_roofs() {
  constexpr std::chrono::milliseconds kTime{30};
  return {measure_peaks(kTime), measure_copying(128 << 10, kTime),
          measure_copying(128 << 20, kTime)};
}

std::optional<double> ms_at_peak(const NodeTiming& step, const Peaks& peaks) {
  const std::optional<Peak>& peak = step.multiplies_bytes ? peaks.int8 : peaks.fp32;
  if (!peak) return std::nullopt;
  return static_cast<double>(step.multiply_adds) / static_cast<double>(step.threads) /
         (peak->gmacs_per_second * 1e6);
}

std::vector<OperatorCost> sum_by_operator(const std::vector<StepCost>& steps) {
  std::map<std::array<std::string, 3>, OperatorCost> sums;
  for (const auto& [step, cost] : steps) {
    const std::string op = step.op.substr(0, step.op.find_first_of("+ "));
    auto& sum = sums.try_emplace({op, step.backend, step.kernel},
                                 OperatorCost{op, step.backend, step.kernel})
                    .first->second;
    ++sum.steps;
    sum.cost.median_ms += cost.median_ms;
    sum.cost.share += cost.share;
    sum.cost.multiply_adds += cost.multiply_adds;
    sum.cost.bytes += cost.bytes;
    if (cost.ms_at_peak) sum.cost.ms_at_peak = sum.cost.ms_at_peak.value_or(0) + *cost.ms_at_peak;
  }
  std::vector<OperatorCost> operators;
  operators.reserve(sums.size());
  for (auto& [key, sum] : sums) operators.push_back(std::move(sum));
  std::ranges::stable_sort(operators, std::greater(),
                           [](const OperatorCost& each) { return each.cost.median_ms; });
  return operators;
}

}  // namespace

double Cost::gmacs_per_second() const {
  return median_ms == 0 ? 0 : static_cast<double>(multiply_adds) / median_ms / 1e6;
}

std::optional<double> Cost::share_of_peak() const {
  if (!ms_at_peak || median_ms == 0) return std::nullopt;
  return *ms_at_peak / median_ms;
}

ProfileReport measure_profile(const Arguments& arguments) {
  ProfileReport report{.model = arguments.model, .runs = arguments.runs};
  const Program program = compile_model(Model::load(arguments.model, arguments.limits), arguments);
  time_steps(program, arguments, report);
  warn_of_fallback(program, arguments.compile);
  report.refused = program.placement();
  std::erase_if(report.refused, [](const NodePlacement& node) { return node.refusals.empty(); });

  if (std::ranges::any_of(report.steps, multiplies_on_processor)) report.roofs = measure_roofs();
  for (StepCost& each : report.steps) {
    if (each.cost.median_ms != 0) each.cost.share = each.cost.median_ms / report.steps_ms;
    if (multiplies_on_processor(each)) {
      each.cost.ms_at_peak = ms_at_peak(each.step, report.roofs->peaks);
    }
  }
  report.operators = sum_by_operator(report.steps);
  return report;
}

}  // namespace pinnace::cli
