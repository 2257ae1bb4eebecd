#include "conform.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "commands.hpp"
#include "saved_case.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

using testkit::ConformanceFailure;
using testkit::ConformanceReport;
using testkit::ConformanceRow;

constexpr std::size_t kFailuresKeptPerRow = 3;

/// The first few of each row.
std::vector<ConformanceFailure> kept_failures(const ConformanceReport& report) {
  std::vector<ConformanceFailure> kept;
  std::map<std::pair<std::string, std::string>, std::size_t> counts;
  for (const ConformanceFailure& failure : report.failures) {
    if (++counts[{failure.op, failure.type}] <= kFailuresKeptPerRow) kept.push_back(failure);
  }
  return kept;
}

/// Such as "Binary-add-quantized-int8-3".
std::string case_folder(const ConformanceFailure& failure) {
  std::string name = fmt::format("{} {} {}", failure.op, failure.type, failure.number);
  std::ranges::replace(name, ' ', '-');
  return name;
}

/// Says where the cases are, or why they could not be saved. The table is printed either way.
std::string save_cases(const std::filesystem::path& directory,
                       const std::vector<ConformanceFailure>& failures) {
  try {
    for (const ConformanceFailure& failure : failures) {
      save_case(directory / case_folder(failure), failure.model, failure.inputs, failure.expected);
    }
    return fmt::format("saved {} in {}", failures.size(), directory.string());
  } catch (const std::runtime_error& error) {
    return fmt::format("cannot save them: {}", error.what());
  }
}

ConformanceRow total_of(const ConformanceReport& report) {
  ConformanceRow total;
  for (const ConformanceRow& row : report.rows) {
    total.cases += row.cases;
    total.claimed += row.claimed;
    total.passed += row.passed;
  }
  return total;
}

std::string conformance_text(const ConformanceReport& report) {
  std::vector<Row> lines{{"operator", "type", "cases", "claimed", "passed", ""}};
  for (const ConformanceRow& row : report.rows) {
    if (row.claimed == 0) continue;
    lines.push_back({row.op, row.type, std::to_string(row.cases), std::to_string(row.claimed),
                     std::to_string(row.passed), row.passed == row.claimed ? "" : "FAILED"});
  }
  const std::size_t claimed_rows = lines.size() - 1;
  const ConformanceRow total = total_of(report);
  std::string text = claimed_rows == 0 ? "" : table("<<>>><", lines) + '\n';
  for (const ConformanceFailure& failure : kept_failures(report)) {
    text += fmt::format("{}: {}\n", case_folder(failure), printable(failure.message));
  }
  return text +
         fmt::format("{}passed {} of {} in {}; not claimed: {} in those, and {}\n",
                     report.failures.empty() ? "" : "\n", total.passed,
                     counted(total.claimed, "claimed case"), counted(claimed_rows, "row"),
                     counted(claimed_rows * report.rows.front().cases - total.claimed, "case"),
                     counted(report.rows.size() - claimed_rows, "other row"));
}

}  // namespace

std::string conform_backend(const Arguments& arguments) {
  const ConformanceReport report = testkit::conform(
      arguments.backend, {arguments.compile, arguments.operators, arguments.cases, arguments.seed});
  std::string text = arguments.json ? conform_json(report) : conformance_text(report);
  const ConformanceRow total = total_of(report);
  if (total.claimed == 0) {
    const ConformanceRow& first = report.rows.front();
    throw FailedWithOutput(fmt::format("'{}' claims no case; of {} on {} it says: {}",
                                       arguments.backend, first.op, first.type, first.refusal),
                           text);
  }
  if (report.failures.empty()) return text;
  const std::string saved =
      save_cases(arguments.output_dir.value_or("conform-failures"), kept_failures(report));
  throw FailedWithOutput(fmt::format("'{}' failed {} of {}; {}", arguments.backend,
                                     report.failures.size(), counted(total.claimed, "case"), saved),
                         text);
}

}  // namespace pinnace::cli
