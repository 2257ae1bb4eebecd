#include "formats/armnn/export.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "formats/armnn/import.hpp"
#include "formats/armnn/write/writers.hpp"
#include "graph/specialize.hpp"
#include "graph/type_check.hpp"
#include "ops/convolution.hpp"
#include "ops/fully_connected.hpp"
#include "passes/passes.hpp"

namespace pinnace::armnn_file {
namespace {

/// Arm NN runs a network at one shape. A batch of 1 is a fair guess, and an image of 1 is not.
void check_default_shapes(const EntryPoint& entry) {
  for (std::size_t i = 0; i < entry.input_names.size(); ++i) {
    const TensorType& type = entry.graph->type(entry.graph->inputs[i]);
    for (std::size_t axis = 1; axis < type.shape.rank(); ++axis) {
      if (type.shape[axis] != kUnknown || entry.default_input_shapes[i][axis] != 1) continue;
      fail(ErrorCode::unsupported,
           "an '.armnn' file has fixed shapes, but input '{}' is {}: give the inputs their shapes",
           entry.input_names[i], type);
    }
  }
}

Graph prepared_graph(const EntryPoint& entry, Form form) {
  check_default_shapes(entry);
  Graph graph = specialize(*entry.graph, entry.default_input_shapes);
  passes::simplify(graph);
  if (form == Form::oldest) passes::fold_padding(graph);
  return graph;
}

Network::Layout layout_for(const Graph& graph, Form form) {
  const auto has_computed_weights = [&](const Node& node) {
    const auto is_computed = [&](ValueId id) {
      return id != kNoValue && !graph.values[id].is_constant();
    };
    return (node.op.as<ops::Convolution>() != nullptr ||
            node.op.as<ops::FullyConnected>() != nullptr) &&
           (is_computed(node.input(1)) || is_computed(node.input(2)));
  };
  const bool as_inputs =
      form == Form::newest || std::ranges::any_of(graph.nodes, has_computed_weights);
  const bool has_depthwise =
      std::ranges::any_of(graph.nodes, [&](const Node& node) { return is_depthwise(graph, node); });
  return {form, as_inputs, has_depthwise && !as_inputs};
}

const Writer* find_writer(const Operator& op) {
  static const Writers all = [] {
    Writers list;
    for (const auto part : {elementwise_writers, image_writers, movement_writers, product_writers,
                            recurrent_writers, reduction_writers}) {
      std::ranges::copy(part(), std::back_inserter(list));
    }
    return list;
  }();
  const auto found = std::ranges::find(all, &op.traits(), &Writer::traits);
  return found == all.end() ? nullptr : &*found;
}

class Exporter {
 public:
  Exporter(const EntryPoint& entry, Form form)
      : entry_(entry),
        graph_(prepared_graph(entry, form)),
        net_(layout_for(graph_, form)),
        is_read_(graph_.values.size()) {
    for (const Value& value : graph_.values) edges_.push_back({value.type, value.constant});
    for (const ValueId id : graph_.outputs) is_read_[id] = true;
    for (const Node& node : graph_.nodes) {
      for (const ValueId id : node.inputs) {
        if (id != kNoValue) is_read_[id] = true;
      }
    }
  }

  Bytes run() && {
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) {
      Edge& edge = edges_[graph_.inputs[i]];
      attempt("Input", entry_.input_names[i], [&] { edge = net_.add_input(edge.type); });
    }
    for (const Node& node : graph_.nodes)
      attempt(node.op.name(), node.name(), [&] { write(node); });
    const bool routes = routes_outputs();
    for (std::size_t i = 0; i < graph_.outputs.size(); ++i) {
      const Edge& edge = edges_[graph_.outputs[i]];
      const bool is_astray = routes && i > 0 && edge.source.slot() != i;
      attempt("Output", entry_.output_names[i], [&] {
        net_.add_output(is_astray ? from_slot(net_, edge, static_cast<std::int64_t>(i)) : edge);
      });
    }
    if (!refusals_.empty()) report_refusals();
    return std::move(net_).finish();
  }

 private:
  /// Release 20.08 looks for the model's output k in slot k of its layer, and aborts if there is
  /// none. It is humoured where that is all that keeps it from opening the file.
  bool routes_outputs() const {
    constexpr std::size_t kMostRoutedOutputs = 32;  // Their slots grow with the square of this.
    const auto can_be_split = [&](ValueId id) {
      const TensorType& type = graph_.type(id);
      return (is_float(type.dtype) || !type.quantization.empty()) && type.shape.rank() >= 1 &&
             type.shape.rank() <= 4;
    };
    return refusals_.empty() && !net_.layout().weights_as_inputs && net_.has_only_old_layers() &&
           graph_.outputs.size() <= kMostRoutedOutputs &&
           std::ranges::all_of(graph_.outputs | std::views::drop(1), can_be_split);
  }

  /// Goes on after a refusal, so that one attempt tells a user all.
  template <class Work>
  void attempt(std::string_view what, const std::string& name, const Work& work) {
    net_.set_name(name);
    try {
      work();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
      const std::string_view why = error.what();
      refusals_.emplace(fmt::format("{}{}{}", what, why.empty() ? "" : " ", why), name);
    }
  }

  [[noreturn]] void report_refusals() const {
    std::vector<std::string> parts;
    parts.reserve(refusals_.size());
    for (const auto& [what, name] : refusals_)
      parts.push_back(fmt::format("{} (first at '{}')", what, name));
    fail(ErrorCode::unsupported, "an '.armnn' file cannot hold: {}", join(parts, "; "));
  }

  void write(const Node& node) {
    const Writer* writer = find_writer(node.op);
    if (writer == nullptr) cannot_hold("");
    Task task{net_, node};
    task.operands = graph_.operands(node);
    bool has_known_shapes = true;
    for (const ValueId id : node.inputs) {
      task.inputs.push_back(id == kNoValue ? Edge{} : edges_[id]);
      has_known_shapes = has_known_shapes && task.inputs.back().shape().is_known();
    }
    // The node that made such an input has been refused, and this one may be blameless.
    if (!has_known_shapes) return;
    for (const ValueId id : node.outputs) {
      task.outputs.push_back(graph_.type(id));
      task.is_read.push_back(is_read_[id]);
      const Shape& shape = task.outputs.back().shape;
      if (!shape.is_known()) cannot_hold("with a shape that only a run can tell");
      if (shape.element_count() == 0) cannot_hold("on an empty tensor");
    }
    const Edges results = writer->write(task);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      const TensorType& type = task.outputs[i];
      if (task.is_read[i])
        edges_[node.outputs[i]] = reshape(net_, convert(net_, results[i], type), type.shape);
    }
  }

  const EntryPoint& entry_;
  Graph graph_;
  Network net_;
  Edges edges_;  ///< For each value.
  std::vector<bool> is_read_;
  std::map<std::string, std::string> refusals_;  ///< With the first node that each is for.
};

/// Layers have rules beyond those that the writers know, which odd types and scales can break.
void check_readable(const Bytes& file) try { import_module(file); } catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_model) throw;
  fail(ErrorCode::unsupported, "an '.armnn' file cannot hold it: {}", error.what());
}

}  // namespace

Bytes export_entry_point(const EntryPoint& entry, Form form) {
  Bytes file = Exporter(entry, form).run();
  check_readable(file);
  return file;
}

}  // namespace pinnace::armnn_file
