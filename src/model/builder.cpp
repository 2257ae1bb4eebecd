#include "pinnace/builder.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "base/errors.hpp"
#include "graph/type_check.hpp"
#include "graph/validate.hpp"
#include "model/model_impl.hpp"
#include "ops/table.hpp"
#include "ops/variable.hpp"

namespace pinnace {
namespace {

using Variables = std::map<std::string, Value>;

std::uint64_t next_builder_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

void require_new_name(const std::vector<std::string>& names, const std::string& name,
                      std::string_view what) {
  if (std::ranges::find(names, name) != names.end()) {
    fail(ErrorCode::invalid_argument, "there is already an {} named '{}'", what, name);
  }
}

Value copy_to_constant(std::string name, const TensorView& view, const Quantization& quantization) {
  const auto owner = std::make_shared<const Tensor>(view);
  const std::span<const std::byte> bytes = owner->bytes();
  Value value{std::move(name),
              {view.dtype, view.shape, quantization},
              Bytes({owner, bytes.data()}, bytes.size())};
  check_value(value);
  return value;
}

Shape with_ones_for_unknowns(Shape shape) {
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == kUnknown) shape[axis] = 1;
  }
  return shape;
}

/// A body's variable is the outer model's variable of the same name.
void merge_variables(Variables& variables, const Module& body) {
  for (const Value& variable : body.variables) {
    const Value& kept = variables.try_emplace(variable.name, variable).first->second;
    if (kept.type != variable.type ||
        !std::ranges::equal(kept.constant.span(), variable.constant.span())) {
      fail(ErrorCode::invalid_argument,
           "a body declares the variable '{}' with another type or initial value", variable.name);
    }
  }
}

/// Takes back the values and nodes that were added to a graph in its lifetime, unless committed.
class Transaction {
 public:
  explicit Transaction(Graph& graph)
      : graph_(&graph), values_(std::ssize(graph.values)), nodes_(std::ssize(graph.nodes)) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (graph_ == nullptr) return;
    graph_->values.erase(graph_->values.begin() + values_, graph_->values.end());
    graph_->nodes.erase(graph_->nodes.begin() + nodes_, graph_->nodes.end());
  }

  void commit() { graph_ = nullptr; }

 private:
  Graph* graph_;
  std::ptrdiff_t values_;
  std::ptrdiff_t nodes_;
};

}  // namespace

// In here, Value and Node are the public ones, and the graph's go by their full names.
class ModelBuilder::Impl {
 public:
  /// Runs the body of a public method.
  template <class Work>
  static auto call(const ModelBuilder& builder, const Work& work) {
    if (!builder.impl_) fail(ErrorCode::invalid_argument, "the builder has been moved from");
    return at_api_boundary([&] { return work(*builder.impl_); });
  }

  Value input(std::string name, const TensorType& type) {
    require_new_name(entry_.input_names, name, "input");
    const ValueId id = graph_.add_input(name, type);
    entry_.input_names.push_back(std::move(name));
    entry_.default_input_shapes.push_back(with_ones_for_unknowns(type.shape));
    return handle(id);
  }

  Value constant(const TensorView& tensor, const Quantization& quantization) {
    const std::string name = fmt::format("constant_{}", graph_.values.size());
    return handle(add_constant(copy_to_constant(name, tensor, quantization)));
  }

  void variable(std::string name, const TensorView& initial, const Quantization& quantization) {
    const pinnace::Value value = copy_to_constant(std::move(name), initial, quantization);
    if (!variables_.emplace(value.name, value).second) {
      fail(ErrorCode::invalid_argument, "there is already a variable named '{}'", value.name);
    }
  }

  Value add_single(const Node& node) {
    Transaction transaction(graph_);
    const std::vector<Value> outputs = add(node);
    if (outputs.size() != 1) {
      fail(ErrorCode::invalid_argument, "{} has {} outputs; add it as a ModelBuilder::Node",
           node.op, outputs.size());
    }
    transaction.commit();
    return outputs.front();
  }

  std::vector<Value> add(const Node& given) {
    pinnace::Node node = translate(given);
    Variables merged = given.bodies.empty() ? Variables{} : variables_;
    for (const Model& body : given.bodies) merge_variables(merged, *Model::Impl::of(body).module);

    Transaction transaction(graph_);
    const pinnace::Node& added = node.op.role() == Role::state
                                     ? add_variable_access(std::move(node), given)
                                     : graph_.add_node(std::move(node), given.output_quantization);
    std::vector<Value> outputs;
    outputs.reserve(added.outputs.size());
    for (const ValueId id : added.outputs) outputs.push_back(handle(id));
    variables_.merge(merged);
    transaction.commit();
    return outputs;
  }

  void output(std::string name, Value value) {
    require_new_name(entry_.output_names, name, "output");
    graph_.outputs.push_back(id_of(value));
    entry_.output_names.push_back(std::move(name));
  }

  TensorType type(Value value) const { return graph_.type(id_of(value)); }

  Model build(const Limits& limits) const {
    Module module{.main = entry_};
    module.main.graph = std::make_shared<const Graph>(graph_);
    for (const auto& [name, variable] : variables_) module.variables.push_back(variable);
    return Model::Impl::wrap(std::move(module), {}, std::make_shared<Allowance>(limits));
  }

 private:
  Value handle(ValueId id) const {
    Value value;
    value.builder_ = id_;
    value.index_ = id;
    return value;
  }

  ValueId id_of(Value value) const {
    if (value.builder_ == 0) fail(ErrorCode::invalid_argument, "the value is empty");
    if (value.builder_ != id_) {
      fail(ErrorCode::invalid_argument, "the value belongs to another builder");
    }
    return value.index_;
  }

  ValueId add_constant(const pinnace::Value& value) {
    return graph_.add_constant(value.name, value.type, value.constant);
  }

  pinnace::Node translate(const Node& given) const {
    pinnace::Node node{.op = ops::make_operator(given.op, given.attributes)};
    node.origins = {given.name.empty() ? fmt::format("{}_{}", given.op, graph_.nodes.size())
                                       : given.name};
    for (const Value& input : given.inputs) {
      const auto describe = [&] {
        return fmt::format("{}, input {}", node.describe(), node.inputs.size());
      };
      const auto find = [&] { return input.builder_ == 0 ? kNoValue : id_of(input); };
      node.inputs.push_back(with_context(describe, find));
    }
    for (const Model& body : given.bodies) {
      node.bodies.push_back(Model::Impl::of(body).entry->graph);
    }
    return node;
  }

  const pinnace::Node& add_variable_access(pinnace::Node node, const Node& given) {
    const std::string name = variable_of(node.op);
    const auto found = variables_.find(name);
    if (found == variables_.end()) {
      fail(ErrorCode::invalid_argument, "{}: there is no variable '{}'", node.describe(), name);
    }
    if (node.op.as<ops::ReadVariable>() != nullptr) {
      if (!node.inputs.empty()) {
        fail(ErrorCode::invalid_argument, "{}: it takes no input", node.describe());
      }
      node.inputs = {add_constant(found->second)};
    }
    const pinnace::Node& added = graph_.add_node(std::move(node), given.output_quantization);
    check_variable_access(graph_, added, found->second);
    return added;
  }

  std::uint64_t id_ = next_builder_id();
  Graph graph_;
  EntryPoint entry_;  ///< All but its graph.
  Variables variables_;
};

ModelBuilder::ModelBuilder() : impl_(at_api_boundary([] { return std::make_unique<Impl>(); })) {}
ModelBuilder::ModelBuilder(ModelBuilder&& other) noexcept = default;
ModelBuilder& ModelBuilder::operator=(ModelBuilder&& other) noexcept = default;
ModelBuilder::~ModelBuilder() = default;

ModelBuilder::Value ModelBuilder::input(std::string name, const TensorType& type) {
  return Impl::call(*this, [&](Impl& impl) { return impl.input(std::move(name), type); });
}

ModelBuilder::Value ModelBuilder::constant(const TensorView& tensor,
                                           const Quantization& quantization) {
  return Impl::call(*this, [&](Impl& impl) { return impl.constant(tensor, quantization); });
}

void ModelBuilder::variable(std::string name, const TensorView& initial,
                            const Quantization& quantization) {
  Impl::call(*this, [&](Impl& impl) { impl.variable(std::move(name), initial, quantization); });
}

ModelBuilder::Value ModelBuilder::add(std::string_view op, std::vector<Value> inputs,
                                      std::vector<Attribute> attributes,
                                      const Quantization& output_quantization) {
  return Impl::call(*this, [&](Impl& impl) {
    return impl.add_single(
        {std::string(op), std::move(inputs), std::move(attributes), {output_quantization}});
  });
}

std::vector<ModelBuilder::Value> ModelBuilder::add(const Node& node) {
  return Impl::call(*this, [&](Impl& impl) { return impl.add(node); });
}

void ModelBuilder::output(std::string name, Value value) {
  Impl::call(*this, [&](Impl& impl) { impl.output(std::move(name), value); });
}

TensorType ModelBuilder::type(Value value) const {
  return Impl::call(*this, [&](const Impl& impl) { return impl.type(value); });
}

Model ModelBuilder::build(const Limits& limits) const {
  return Impl::call(*this, [&](const Impl& impl) { return impl.build(limits); });
}

}  // namespace pinnace
