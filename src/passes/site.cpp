#include "passes/site.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "graph/specialize.hpp"
#include "graph/type_check.hpp"
#include "ops/elements.hpp"
#include "ops/transpose.hpp"
#include "passes/permutations.hpp"

namespace pinnace::passes {

ValueId Site::add(Operator op, std::vector<ValueId> inputs, const Quantization& declared) const {
  return editor.add_before(node, std::move(op), std::move(inputs), declared);
}

ValueId Site::rearranged(Operator op, std::vector<ValueId> inputs) const {
  if (!value(inputs[0]).is_constant()) return add(std::move(op), std::move(inputs));
  const Node folded{.op = std::move(op), .inputs = std::move(inputs)};
  const std::vector<Operand> operands = editor.graph().operands(folded);
  const std::vector<TensorType> types = infer_outputs(folded, operands, {});
  const Value& first = value(folded.inputs[0]);
  return editor.add_constant(first.name, types[0], evaluate_node(folded, operands, types)[0]);
}

ValueId Site::add_list(const Ints& entries) const {
  return editor.add_constant("list", {DataType::int64, {std::ssize(entries)}},
                             Bytes::copy_of(std::as_bytes(std::span(entries))));
}

ValueId Site::add_number(DataType dtype, double number) const {
  const TensorType type{dtype};
  const std::shared_ptr<std::byte> memory = allocate(size_of(dtype));
  ops::write_real({&type, memory.get()}, 0, number);
  return editor.add_constant("number", type, {memory, size_of(dtype)});
}

const Node* Site::mergeable_transpose(ValueId x, const Ints& permutation) const {
  const Node* producer = editor.producer(x);
  const auto* earlier = producer != nullptr ? producer->op.as<ops::Transpose>() : nullptr;
  if (earlier == nullptr) return nullptr;
  const bool adds_a_copy =
      editor.use_count(x) > 1 && keeps_element_order(shape(x), permutation) &&
      !keeps_element_order(shape(producer->inputs[0]), permuted(earlier->permutation, permutation));
  return adds_a_copy ? nullptr : producer;
}

ValueId Site::transposed(ValueId x, Ints permutation) const {
  if (const Node* earlier = mergeable_transpose(x, permutation)) {
    permutation = permuted(earlier->op.as<ops::Transpose>()->permutation, permutation);
    x = earlier->inputs[0];
  }
  return std::ranges::is_sorted(permutation)
             ? x
             : rearranged(ops::Transpose{std::move(permutation)}, {x});
}

void Site::rewrite(Operator op, std::vector<ValueId> inputs) const {
  editor.rewrite(node, std::move(op), std::move(inputs));
}

void Site::rewrite_after(ValueId core, Operator op, std::vector<ValueId> inputs) const {
  rewrite(std::move(op), std::move(inputs));
  std::swap(editor.producer(core)->origins, node.origins);
}

void for_each_site(Graph& graph, FunctionRef<void(const Site&)> visit) {
  GraphEditor editor(graph);
  for (Node& node : graph.nodes) {
    if (node.outputs.size() == 1) visit({editor, node});
  }
  editor.finish();
}

}  // namespace pinnace::passes
