#include "dot.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "text.hpp"

namespace pinnace::cli {
namespace {

/// A fused node may have the names of hundreds of layers.
constexpr std::size_t kLongestLine = 60;

/// Light enough for black text.
constexpr std::array kBackendColours{"#a6cee3", "#b2df8a", "#cab2d6", "#ffff99", "#fccde5"};
constexpr const char* kReferenceColour = "#fdbf6f";
constexpr const char* kRuntimeColour = "#dddddd";

/// `text` as one line of a label. Graphviz would expand a backslash and an HTML entity.
std::string label_line(std::string_view text) {
  std::string shown = printable(text);
  if (shown.size() > kLongestLine) {
    std::size_t end = kLongestLine;
    while ((static_cast<unsigned char>(shown[end]) & 0xC0U) == 0x80U) --end;  // Within a character.
    shown = shown.substr(0, end) + "...";
  }
  std::string escaped;
  for (const char c : shown) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '&') escaped += "amp;";
  }
  return escaped;
}

std::string dot_label(std::vector<std::string> lines) {
  std::ranges::transform(lines, lines.begin(), label_line);
  return fmt::format("label=\"{}\"", join(lines, "\\n"));
}

/// Identifiers are made of positions alone, so a model's names appear only in labels.
class DotWriter {
 public:
  explicit DotWriter(const Program& program)
      : model_(program.model()),
        nodes_(program.placement()),
        graphs_(program.graphs()),
        members_(graphs_.size()),
        bodies_(nodes_.size()) {
    for (std::size_t i = 0; i < nodes_.size(); ++i) members_[nodes_[i].graph].push_back(i);
    for (std::size_t i = 1; i < graphs_.size(); ++i) bodies_[*graphs_[i].node].push_back(i);
  }

  std::string write() {
    text_ = "digraph model {\ncompound=true;\nnode [fontname=\"sans-serif\", fontsize=11];\n";
    text_ += "edge [fontname=\"sans-serif\", fontsize=9];\n";
    add_graph(0);
    return text_ + "}\n";
  }

 private:
  using Makers = std::map<std::string, std::string>;  ///< Identifiers, by the tensor's name.

  void add_graph(std::size_t graph) {
    const GraphInfo& ends = graphs_[graph];
    Makers makers;
    for (std::size_t i = 0; i < ends.inputs.size(); ++i) {
      const std::string id = fmt::format("input_{}_{}", graph, i);
      add_end(id, graph == 0 ? model_.inputs()[i].name : ends.inputs[i].name);
      makers[ends.inputs[i].name] = id;
    }
    for (const std::size_t node : members_[graph]) add_node(node, makers);
    for (std::size_t i = 0; i < ends.outputs.size(); ++i) {
      const std::string id = fmt::format("output_{}_{}", graph, i);
      add_end(id, graph == 0 ? model_.outputs()[i].name : ends.outputs[i].name);
      if (!ends.outputs[i].constant) add_edge(makers, ends.outputs[i], id);
    }
  }

  void add_end(const std::string& id, const std::string& name) {
    text_ += fmt::format("{} [{}];\n", id, dot_label({name}));
  }

  void add_edge(const Makers& makers, const GraphTensor& tensor, const std::string& reader) {
    text_ += fmt::format("{} -> {} [{}];\n", makers.at(tensor.name), reader,
                         dot_label({to_string(tensor.type)}));
  }

  void add_node(std::size_t position, Makers& makers) {
    const NodePlacement& node = nodes_[position];
    const std::string id = fmt::format("node_{}", position);
    std::vector<std::string> lines{
        fmt::format("{}: {} on {}", position, kind_of(node), node.backend), node.name};
    for (const std::optional<GraphTensor>& input : node.inputs) {
      if (input && input->constant) lines.push_back("constant " + to_string(input->type));
    }
    text_ += fmt::format("{} [shape=box, style=filled, fillcolor=\"{}\", {}];\n", id,
                         colour_of(node.backend), dot_label(lines));
    for (const std::optional<GraphTensor>& input : node.inputs) {
      if (input && !input->constant) add_edge(makers, *input, id);
    }
    for (const GraphTensor& output : node.outputs) makers[output.name] = id;
    for (const std::size_t body : bodies_[position]) add_body(body, node, id);
  }

  void add_body(std::size_t graph, const NodePlacement& owner, const std::string& owner_id) {
    const std::array roles =
        owner.op == "If" ? std::array{"if true", "if false"} : std::array{"condition", "body"};
    // An edge needs a node to end at, and a body may have none.
    text_ += fmt::format("subgraph cluster_{0} {{\n{1};\nentry_{0} [shape=point];\n", graph,
                         dot_label({roles.at(graphs_[graph].body), owner.name}));
    add_graph(graph);
    text_ +=
        fmt::format("}}\n{0} -> entry_{1} [style=dashed, lhead=cluster_{1}];\n", owner_id, graph);
  }

  /// Such as "Binary add".
  static std::string kind_of(const NodePlacement& node) {
    const auto kind = std::ranges::find(node.attributes, "kind", &Attribute::name);
    if (kind == node.attributes.end()) return node.op;
    return node.op + ' ' + std::get<std::string>(kind->value);
  }

  const char* colour_of(const std::string& backend) {
    if (backend == "reference") return kReferenceColour;
    if (backend == "runtime") return kRuntimeColour;
    const std::size_t rank = ranks_.emplace(backend, ranks_.size()).first->second;
    return kBackendColours[rank % kBackendColours.size()];
  }

  Model model_;
  std::vector<NodePlacement> nodes_;
  std::vector<GraphInfo> graphs_;
  std::vector<std::vector<std::size_t>> members_;  ///< By graph, its nodes.
  std::vector<std::vector<std::size_t>> bodies_;   ///< By node, its graphs.
  std::map<std::string, std::size_t> ranks_;       ///< Of the backends, as they first appear.
  std::string text_;
};

}  // namespace

std::string program_dot(const Program& program) { return DotWriter(program).write(); }

}  // namespace pinnace::cli
