#include "bench.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "commands.hpp"
#include "inputs.hpp"
#include "json.hpp"
#include "load.hpp"
#include "text.hpp"
#include "timing.hpp"

namespace pinnace::cli {
namespace {

/// From /proc, because getrusage() also counts the memory of the process that started this one.
double peak_rss_mb() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

BenchReport measure(const Arguments& arguments) {
  BenchReport report{.runs = arguments.runs};
  const auto start = Clock::now();
  const Program program = compile_model(Model::load(arguments.model, arguments.limits), arguments);
  Runner runner(program);
  report.load_ms = milliseconds(Clock::now() - start);

  std::vector<Tensor> inputs = read_inputs(program.model(), arguments, Missing::make_up);
  warn_of_fallback(program, arguments.compile);
  const auto planning = Clock::now();
  Workload workload(runner, program.model(), std::move(inputs));
  report.load_ms += milliseconds(Clock::now() - planning);
  report.first_run_ms = workload.warm_up();

  std::vector<double> samples(arguments.runs);
  for (double& sample : samples) sample = time_ms([&] { workload.run(); });
  report.peak_rss_mb = peak_rss_mb();
  report.median_ms = quantile(samples, 0.5);
  report.p90_ms = quantile(samples, 0.9);
  report.min_ms = std::ranges::min(samples);
  return report;
}

std::string to_text(const BenchReport& report) {
  const auto ms = [](double time) { return fmt::format("{:.3f} ms", time); };
  const std::vector<Row> rows{
      {"median", ms(report.median_ms), "of " + counted(report.runs, "run")},
      {"90th percentile", ms(report.p90_ms)},
      {"fastest", ms(report.min_ms)},
      {"load", ms(report.load_ms)},
      {"first run", ms(report.first_run_ms)},
      {"peak memory", fmt::format("{:.1f} MB", report.peak_rss_mb)},
  };
  return table("<><", rows);
}

}  // namespace

std::string bench_model(const Arguments& arguments) {
  const BenchReport report = measure(arguments);
  return arguments.json ? bench_json(report) : to_text(report);
}

}  // namespace pinnace::cli
