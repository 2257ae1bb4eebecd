#include "graph/validate.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/errors.hpp"
#include "graph/type_check.hpp"

namespace pinnace {
namespace {

using Variables = std::unordered_map<std::string_view, const Value*>;

void check_stored_value(const Value& value) {
  check_value(value);
  const auto address = reinterpret_cast<std::uintptr_t>(value.constant.owner().get());
  require(address % size_of(value.type.dtype) == 0, "tensor '{}' is not aligned for {}", value.name,
          value.type.dtype);
}

/// Follows a graph in order, and tracks which values have been given a source so far.
class Sources {
 public:
  explicit Sources(const Graph& graph) : values_(graph.values) {
    for (const Value& value : values_) has_source_.push_back(value.is_constant());
  }

  void define(ValueId id) {
    check_index(id);
    require(!has_source_[id], "tensor '{}' has more than one source", values_[id].name);
    has_source_[id] = true;
  }

  void read(ValueId id) const {
    check_index(id);
    require(has_source_[id],
            "tensor '{}' is read before it is made: the nodes are out of order or form a cycle, or "
            "nothing makes it",
            values_[id].name);
  }

  void require_all() const {
    for (ValueId id = 0; id < values_.size(); ++id) {
      require(has_source_[id], "tensor '{}' is not an input, a constant or a node's output",
              values_[id].name);
    }
  }

 private:
  void check_index(ValueId id) const {
    require(id < values_.size(), "there is no tensor {}; the graph has {}", id, values_.size());
  }

  const std::vector<Value>& values_;
  std::vector<bool> has_source_;
};

void check_wiring(const Graph& graph) {
  Sources sources(graph);
  for (const ValueId id : graph.inputs) sources.define(id);
  for (const Node& node : graph.nodes) {
    const auto describe = [&] { return node.describe(); };
    with_context(describe, [&] {
      for (const ValueId id : node.inputs) {
        if (id != kNoValue) sources.read(id);
      }
      for (const ValueId id : node.outputs) sources.define(id);
    });
  }
  for (const ValueId id : graph.outputs) sources.read(id);
  sources.require_all();
}

/// A stored shape may say less than the type rule does, but nothing else.
void check_output_types(const Graph& graph, const Node& node) {
  const std::vector<TensorType> inferred = reinfer_outputs(graph, node);
  const auto describe = [&] { return node.describe(); };
  with_context(describe, [&] {
    require(inferred.size() == node.outputs.size(), "it makes {} outputs, but lists {}",
            inferred.size(), node.outputs.size());
    for (std::size_t i = 0; i < inferred.size(); ++i) {
      const TensorType& stored = graph.type(node.outputs[i]);
      require(inferred[i].dtype == stored.dtype && fits(inferred[i].shape, stored.shape),
              "output {} is {}, but is declared as {}", i, inferred[i], stored);
      require(inferred[i].quantization == stored.quantization,
              "output {} is quantized, but is not declared so", i);
    }
  });
}

class GraphChecker {
 public:
  /// Without `variables`, the graphs may name any.
  explicit GraphChecker(const Variables* variables = nullptr) : variables_(variables) {}

  void check(const Graph& graph) {
    if (!checked_.insert(&graph).second) return;
    for (const Value& value : graph.values) check_stored_value(value);
    check_wiring(graph);
    for (const Node& node : graph.nodes) {
      check_bodies(node);
      check_output_types(graph, node);
      if (variables_ != nullptr && node.op.role() == Role::state) check_variable(graph, node);
    }
  }

 private:
  void check_bodies(const Node& node) {
    check_nesting(node);
    for (std::size_t i = 0; i < node.bodies.size(); ++i) {
      const auto describe = [&] { return fmt::format("{}, body {}", node.describe(), i); };
      with_context(describe, [&] { check(*node.bodies[i]); });
    }
  }

  void check_variable(const Graph& graph, const Node& node) const {
    const std::string name = variable_of(node.op);
    const auto found = variables_->find(name);
    require(found != variables_->end(), "{}: there is no variable '{}'", node.describe(), name);
    check_variable_access(graph, node, *found->second);
  }

  const Variables* variables_;
  std::unordered_set<const Graph*> checked_;  ///< Nodes and entry points may share a graph.
};

Variables check_variables(const Module& module) {
  Variables variables;
  for (const Value& variable : module.variables) {
    check_stored_value(variable);
    require(variable.is_constant(), "variable '{}' has no initial value", variable.name);
    require(variables.emplace(variable.name, &variable).second, "two variables are named '{}'",
            variable.name);
  }
  return variables;
}

void check_entry_point(const EntryPoint& entry, GraphChecker& checker) {
  require(entry.graph != nullptr, "there is no graph");
  const Graph& graph = *entry.graph;
  checker.check(graph);
  require(entry.input_names.size() == graph.inputs.size(), "there are {} inputs but {} names",
          graph.inputs.size(), entry.input_names.size());
  require(entry.output_names.size() == graph.outputs.size(), "there are {} outputs but {} names",
          graph.outputs.size(), entry.output_names.size());
  require(entry.default_input_shapes.size() == graph.inputs.size(),
          "there are {} inputs but {} default shapes", graph.inputs.size(),
          entry.default_input_shapes.size());
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    const Shape& shape = entry.default_input_shapes[i];
    const TensorType& type = graph.type(graph.inputs[i]);
    const auto describe = [&] { return fmt::format("input '{}'", entry.input_names[i]); };
    with_context(describe, [&] {
      require(shape.is_known() && fits(shape, type.shape),
              "the default shape {} is not one that {} can have", shape, type);
      check_type({type.dtype, shape});
    });
  }
}

}  // namespace

void validate(const Graph& graph) { GraphChecker().check(graph); }

void validate(const Module& module) {
  const Variables variables = check_variables(module);
  GraphChecker checker(&variables);
  check_entry_point(module.main, checker);

  std::unordered_set<std::string_view> names;
  for (const EntryPoint& signature : module.signatures) {
    require(names.insert(signature.name).second, "two signatures are named '{}'", signature.name);
    const auto describe = [&] { return fmt::format("signature '{}'", signature.name); };
    with_context(describe, [&] { check_entry_point(signature, checker); });
  }
}

std::string variable_of(const Operator& op) {
  const std::vector<Attribute> attributes = op.attributes();
  const auto found = std::ranges::find(attributes, "variable", &Attribute::name);
  require(found != attributes.end(), "{} names no variable", op.name());
  return std::get<std::string>(found->value);
}

void check_variable_access(const Graph& graph, const Node& node, const Value& variable) {
  const TensorType& given = graph.type(node.inputs.front());
  require(given.dtype == variable.type.dtype && given.shape == variable.type.shape,
          "{}: variable '{}' is {}, but the input is {}", node.describe(), variable.name,
          variable.type, given);
  require(given.quantization == variable.type.quantization,
          "{}: the input is not quantized as variable '{}' is", node.describe(), variable.name);
}

}  // namespace pinnace
