#include <utility>

#include "graph/pattern.hpp"
#include "ops/cast.hpp"
#include "ops/quantize.hpp"
#include "passes/deferred_results.hpp"
#include "passes/passes.hpp"

namespace pinnace::passes {
namespace {

using pattern::is;

/// The form in which a node takes quantized uint8 values.
enum class Form { uint8, int8, either };

Form form_for(const Node& node) {
  const Role role = node.op.role();
  if (role == Role::control || role == Role::state || is<ops::Cast>(node.op)) return Form::uint8;
  if (role == Role::shape_query || is<ops::Quantize, ops::Dequantize>(node.op)) return Form::either;
  return Form::int8;
}

TensorType as_int8(TensorType type) {
  type.dtype = DataType::int8;
  for (std::int32_t& zero_point : type.quantization.zero_points) zero_point -= 128;
  return type;
}

/// Each quantized uint8 value gets an int8 twin. Its source makes one of the two, and the other is
/// converted from that when something first needs it. What nothing needs is dropped at the end.
class Converter {
 public:
  explicit Converter(Graph& graph) : graph_(graph), pairs_(graph.values.size()) {
    for (ValueId id = 0; id < pairs_.size(); ++id) {
      const TensorType& type = graph.type(id);
      if (type.dtype != DataType::uint8 || type.quantization.empty()) continue;
      pairs_[id].twin = static_cast<ValueId>(graph.values.size());
      graph.values.push_back({graph.values[id].name, as_int8(type)});
    }
    for (const Node& node : graph.nodes) {
      for (const ValueId id : node.inputs) note_reader(id, form_for(node));
    }
    for (const ValueId id : graph.outputs) note_reader(id, Form::uint8);
  }

  void run() {
    for (Node& node : std::exchange(graph_.nodes, {})) {
      const Form form = form_for(node);
      for (ValueId& id : node.inputs) id = read(id, form);
      for (ValueId& id : node.outputs) id = write(id, form);
      if (const auto* quantize = node.op.as<ops::Quantize>()) {
        ops::Quantize changed = *quantize;
        changed.to = graph_.type(node.outputs[0]).dtype;
        node.op = changed;
      }
      graph_.nodes.push_back(std::move(node));
    }
    for (const ValueId id : graph_.outputs) read(id, Form::uint8);
    drop_unused_values(graph_);
  }

 private:
  struct Pair {
    ValueId twin = kNoValue;
    Form source = Form::uint8;
    bool has_both = false;
    bool needs_uint8 = false;
    bool needs_int8 = false;
  };

  bool has_twin(ValueId id) const { return id != kNoValue && pairs_[id].twin != kNoValue; }
  ValueId in_form(ValueId id, Form form) const { return form == Form::int8 ? pairs_[id].twin : id; }

  void note_reader(ValueId id, Form form) {
    if (!has_twin(id)) return;
    if (form == Form::uint8) pairs_[id].needs_uint8 = true;
    if (form == Form::int8) pairs_[id].needs_int8 = true;
  }

  ValueId write(ValueId id, Form form) {
    if (!has_twin(id)) return id;
    Pair& pair = pairs_[id];
    const Form wanted = pair.needs_uint8 && !pair.needs_int8 ? Form::uint8 : Form::int8;
    pair.source = form == Form::either ? wanted : form;
    return in_form(id, pair.source);
  }

  ValueId read(ValueId id, Form form) {
    if (!has_twin(id)) return id;
    Pair& pair = pairs_[id];
    if (form == Form::either || form == pair.source) return in_form(id, pair.source);
    if (!std::exchange(pair.has_both, true)) convert(in_form(id, pair.source), in_form(id, form));
    return in_form(id, form);
  }

  void convert(ValueId from, ValueId to) {
    const Value& source = graph_.values[from];
    Value& target = graph_.values[to];
    if (source.is_constant()) {
      target.constant = with_signs_flipped(source.constant);
      return;
    }
    graph_.nodes.push_back({.op = ops::Quantize{.to = target.type.dtype},
                            .inputs = {from},
                            .outputs = {to},
                            .origins = {source.name}});
  }

  Graph& graph_;
  std::vector<Pair> pairs_;  ///< By the id of the uint8 value.
};

}  // namespace

void uint8_to_int8(Graph& graph) { Converter(graph).run(); }

}  // namespace pinnace::passes
