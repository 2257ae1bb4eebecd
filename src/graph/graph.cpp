#include "graph/graph.hpp"

#include <utility>

#include "base/deferred_bytes.hpp"
#include "base/errors.hpp"
#include "graph/type_check.hpp"

namespace pinnace {
namespace {

ValueId append(std::vector<Value>& values, Value value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size() - 1);
}

}  // namespace

std::string Node::name() const { return join(origins, " + "); }

std::string Node::describe() const { return fmt::format("{} '{}'", op.name(), name()); }

ValueId Graph::add_input(std::string name, TensorType type) {
  Value value{std::move(name), std::move(type)};
  check_value(value);
  return inputs.emplace_back(append(values, std::move(value)));
}

ValueId Graph::add_constant(std::string name, TensorType type, Bytes data) {
  data = aligned_to(size_of(type.dtype), std::move(data));
  Value value{std::move(name), std::move(type), std::move(data)};
  check_value(value);
  return append(values, std::move(value));
}

const Node& Graph::add_node(Node node, std::span<const Quantization> declared) {
  check_nesting(node);
  std::vector<TensorType> types = infer_outputs(node, operands(node), declared);
  const std::string name = node.name();
  node.outputs.clear();
  for (TensorType& type : types) {
    const std::size_t index = node.outputs.size();
    Value output{index == 0 ? name : fmt::format("{}:{}", name, index), std::move(type)};
    node.outputs.push_back(append(values, std::move(output)));
  }
  return nodes.emplace_back(std::move(node));
}

ValueId Graph::add(Operator op, std::vector<ValueId> operands, std::string name,
                   const Quantization& declared) {
  Node node{.op = std::move(op), .inputs = std::move(operands), .origins = {std::move(name)}};
  return add_node(std::move(node), {&declared, 1}).outputs.front();
}

std::vector<Operand> Graph::operands(const Node& node) const {
  std::vector<Operand> list;
  list.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) {
    list.push_back(id == kNoValue ? Operand{} : values[id].operand());
  }
  return list;
}

}  // namespace pinnace
