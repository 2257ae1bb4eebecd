#include "commands.hpp"
#include "dot.hpp"
#include "json.hpp"
#include "load.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

std::string describe(const Quantization& quantization) {
  if (quantization.is_per_axis()) {
    return fmt::format("{} scales along axis {}", quantization.scales.size(), quantization.axis);
  }
  return fmt::format("scale {}, zero point {}", quantization.scales[0],
                     quantization.zero_points[0]);
}

/// As --mean and --std take them.
std::string as_flag(const std::vector<float>& values) {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const float value : values) parts.push_back(fmt::format("{}", value));
  return join(parts, ",");
}

std::string describe(const TensorInfo& tensor) {
  const auto& [labels, mean, deviation, dimension_names] = tensor.metadata;
  std::vector<std::string> facts;
  for (std::size_t axis = 0; axis < dimension_names.size(); ++axis) {
    if (dimension_names[axis].empty()) continue;
    facts.push_back(fmt::format("axis {} is {}", axis, dimension_names[axis]));
  }
  if (!tensor.type.quantization.empty()) facts.push_back(describe(tensor.type.quantization));
  if (!mean.empty()) {
    facts.push_back(fmt::format("mean {}, std {}", as_flag(mean), as_flag(deviation)));
  }
  if (!labels.empty()) facts.push_back(counted(labels.size(), "label"));
  return join(facts, "; ");
}

std::string section(std::string_view title, std::string_view alignment,
                    const std::vector<Row>& rows) {
  return rows.empty() ? "" : fmt::format("{}\n{}", title, table(alignment, rows, "  "));
}

std::string tensors_section(std::string_view title, const std::vector<TensorInfo>& tensors) {
  std::vector<Row> rows;
  rows.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) {
    rows.push_back(
        {std::to_string(rows.size()), tensor.name, to_string(tensor.type), describe(tensor)});
  }
  return section(title, "><<<", rows);
}

std::string nodes_sections(const std::vector<NodePlacement>& nodes) {
  std::vector<Row> placed;
  std::vector<Row> refused;
  for (const NodePlacement& node : nodes) {
    const std::string index = std::to_string(placed.size());
    placed.push_back({index, node.op, node.backend, node.name});
    for (const auto& [backend, reason] : node.refusals) {
      refused.push_back({index, node.op, fmt::format("{}: {}", backend, reason)});
    }
  }
  return section("Nodes", "><<<", placed) + section("Refusals", "><<", refused);
}

std::string edges_section(const std::vector<Edge>& edges) {
  std::vector<Row> rows;
  rows.reserve(edges.size());
  for (const auto& [tensor, from, to, transfer] : edges) {
    rows.push_back({fmt::format("{} -> {}", from, to), std::string(to_string(transfer)), tensor});
  }
  return section("Edges", "<<<", rows);
}

std::string list_section(std::string_view title, const std::vector<std::string>& lines) {
  std::vector<Row> rows;
  rows.reserve(lines.size());
  for (const std::string& line : lines) rows.push_back({line});
  return section(title, "<", rows);
}

}  // namespace

std::string inspect_model(const Arguments& arguments) {
  const Model file = Model::load(arguments.model, arguments.limits);
  const Program program = compile_model(file, arguments);
  if (arguments.json) return inspect_json(program, file.signatures());
  if (arguments.dot) return program_dot(program);

  return tensors_section("Inputs", program.model().inputs()) +
         tensors_section("Outputs", program.model().outputs()) +
         list_section("Signatures", file.signatures()) + nodes_sections(program.placement()) +
         edges_section(program.edges()) + list_section("Notices", program.notices());
}

}  // namespace pinnace::cli
