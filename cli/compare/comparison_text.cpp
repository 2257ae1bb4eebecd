#include <algorithm>
#include <map>
#include <utility>

#include "comparison.hpp"
#include "text.hpp"

namespace pinnace::cli::compare {
namespace {

std::string error_text(std::optional<double> error) {
  if (!error) return "-";
  return *error == 0 ? "0" : fmt::format("{:.1e}", *error);
}

std::string node_text(const Comparison& comparison, std::size_t position) {
  const NodePlacement& node = comparison.placed[position];
  return fmt::format("node {} ({} '{}')", position, node.op, node.name);
}

std::string remarks_on(const NodeReport& node) {
  std::vector<std::string> remarks;
  if (node.strays) remarks.emplace_back("STRAYS");
  if (node.not_compared) remarks.emplace_back("not compared");
  if (node.has_nan) remarks.emplace_back("NaN");
  if (node.overflows_float16()) remarks.emplace_back("past fp16");
  return join(remarks);
}

std::string nodes_table(const Comparison& comparison) {
  std::vector<Row> rows{{"", "op", "backend", "alone", "in model", "", "name"}};
  for (std::size_t i = 0; i < comparison.nodes.size(); ++i) {
    const NodePlacement& node = comparison.placed[i];
    const NodeReport& report = comparison.nodes[i];
    rows.push_back({std::to_string(i), node.op, node.backend, error_text(report.error_alone),
                    error_text(report.error_in_model), remarks_on(report), node.name});
  }
  return table("><<>><<", rows);
}

std::string outputs_table(const Comparison& comparison) {
  std::vector<Row> rows{{"output", "error", "name"}};
  for (std::size_t i = 0; i < comparison.output_errors.size(); ++i) {
    rows.push_back({std::to_string(i), error_text(comparison.output_errors[i]),
                    comparison.program.model().outputs()[i].name});
  }
  return table(">><", rows);
}

/// A line for each reason.
void add_omissions(const Comparison& comparison, std::vector<std::string>& lines) {
  std::map<std::string, std::size_t> counts;
  for (const NodeReport& node : comparison.nodes) {
    if (node.not_compared) ++counts[*node.not_compared];
  }
  for (const auto& [reason, count] : counts) {
    lines.push_back(fmt::format("not compared, {}: {}", counted(count, "node"), reason));
  }
}

void add_extremes(const Comparison& comparison, std::vector<std::string>& lines) {
  const std::vector<NodeReport>& nodes = comparison.nodes;
  if (const auto nan = std::ranges::find_if(nodes, &NodeReport::has_nan); nan != nodes.end()) {
    lines.push_back("the first NaN is in " + node_text(comparison, nan - nodes.begin()));
  }
  const auto large = std::ranges::find_if(nodes, &NodeReport::overflows_float16);
  if (large == nodes.end()) return;
  const bool is_result = large->largest > kLargestFloat16;
  lines.push_back(fmt::format("float16 would first overflow in {}, whose {} reaches {:.6g}",
                              node_text(comparison, large - nodes.begin()),
                              is_result ? "result" : "sum",
                              is_result ? large->largest : large->largest_sum));
}

}  // namespace

std::string headline(const Comparison& comparison, const Fault& fault) {
  std::vector<std::string> nodes;
  nodes.reserve(fault.nodes.size());
  for (const std::size_t position : fault.nodes) nodes.push_back(node_text(comparison, position));
  if (fault.kind == Fault::Kind::model) return "the whole model strays, though no piece of it does";
  if (fault.kind == Fault::Kind::passes) {
    return "optimization changes the results" + (nodes.empty() ? "" : ", first at " + nodes[0]);
  }
  const std::string& backend = comparison.placed[fault.nodes[0]].backend;
  if (fault.kind == Fault::Kind::node) return fmt::format("{} strays on {}", nodes[0], backend);
  return fmt::format("{} stray on {} together, though not alone", join(nodes, " and "), backend);
}

std::string comparison_text(const Comparison& comparison) {
  std::vector<std::string> lines{
      fmt::format("compared {} of {} and {}, in {}", comparison.nodes_compared(),
                  counted(comparison.nodes.size(), "node"),
                  counted(comparison.chains_compared, "chain"), counted(comparison.runs, "run"))};
  add_omissions(comparison, lines);
  add_extremes(comparison, lines);
  for (const Fault& fault : comparison.faults) {
    lines.push_back(fmt::format("{}: {}", headline(comparison, fault), fault.message));
  }
  if (comparison.faults.empty() && comparison.nodes_compared() != 0) {
    lines.emplace_back("nothing that was compared strays");
  }
  if (comparison.replay) lines.push_back("to repeat the first: " + *comparison.replay);

  std::string text = nodes_table(comparison) + '\n' + outputs_table(comparison) + '\n';
  for (const std::string& line : lines) text += printable(line) + '\n';
  return text;
}

}  // namespace pinnace::cli::compare
