#include "report.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

/// Converters join the names of all that they fuse, into hundreds of characters.
std::string start_of(const std::string& name) {
  constexpr std::size_t kMostBytes = 72;
  return name.size() <= kMostBytes ? name : name.substr(0, kMostBytes) + "...";
}

Row followed_by(Row row, const Row& more) {
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

const Row kCostTitles{"ms", "share", "multiply-adds", "bytes", "GMAC/s", "of peak"};

Row cost_cells(const Cost& cost) {
  const bool multiplies = cost.multiply_adds != 0;
  const std::optional<double> of_peak = cost.share_of_peak();
  return {fmt::format("{:.4f}", cost.median_ms),
          as_percent(cost.share, 1),
          multiplies ? std::to_string(cost.multiply_adds) : "-",
          std::to_string(cost.bytes),
          multiplies ? fmt::format("{:.1f}", cost.gmacs_per_second()) : "-",
          of_peak ? as_percent(*of_peak, 0) : "-"};
}

std::string steps_table(const std::vector<StepCost>& steps) {
  std::vector<Row> rows{followed_by(kCostTitles, {"op", "backend", "kernel", "name"})};
  for (const auto& [step, cost] : steps) {
    rows.push_back(
        followed_by(cost_cells(cost), {step.op, step.backend, step.kernel, start_of(step.name)}));
  }
  return table(">>>>>><<<<", rows);
}

std::string operators_table(const std::vector<OperatorCost>& operators) {
  std::vector<Row> rows{followed_by(kCostTitles, {"steps", "op", "backend", "kernel"})};
  for (const auto& [op, backend, kernel, steps, cost] : operators) {
    rows.push_back(followed_by(cost_cells(cost), {std::to_string(steps), op, backend, kernel}));
  }
  return table(">>>>>>><<<", rows);
}

std::string totals_table(const ProfileReport& report) {
  std::vector<Row> rows{
      {"a run", fmt::format("{:.3f} ms", report.median_ms),
       "the median of " + counted(report.runs, "run")},
      {"its steps", fmt::format("{:.3f} ms", report.steps_ms),
       as_percent(report.steps_ms / report.median_ms, 1) + " of that"},
      {"arena", fmt::format("{:.3f} MB", static_cast<double>(report.arena_bytes) / 1e6)}};
  const auto add_peak = [&](const char* title, const std::optional<Peak>& peak) {
    if (!peak) return;
    rows.push_back({title, fmt::format("{:.1f} GMAC/s", peak->gmacs_per_second),
                    fmt::format("on one core, with {}", peak->instructions)});
  };
  if (report.roofs) {
    add_peak("fp32 peak", report.roofs->peaks.fp32);
    add_peak("int8 peak", report.roofs->peaks.int8);
  }
  return table("<><", rows);
}

}  // namespace

std::string profile_text(const ProfileReport& report) {
  return steps_table(report.steps) + '\n' + operators_table(report.operators) + '\n' +
         totals_table(report);
}

}  // namespace pinnace::cli
