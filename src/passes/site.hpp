#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "graph/editor.hpp"

namespace pinnace::passes {

/// A node of one output that a pass may rewrite, and the means to build what replaces it.
struct Site {
  GraphEditor& editor;
  Node& node;

  ValueId result() const { return node.outputs[0]; }
  const Value& value(ValueId id) const { return editor.graph().values[id]; }

  /// A copy, which outlasts the adding of values.
  Shape shape(ValueId id) const { return value(id).type.shape; }

  /// The result of a new node before this one.
  ValueId add(Operator op, std::vector<ValueId> inputs, const Quantization& declared = {}) const;

  /// As `add`, for an operator that moves the elements of its first input as the constants after it
  /// say. A constant gives a constant.
  ValueId rearranged(Operator op, std::vector<ValueId> inputs) const;

  ValueId add_list(const Ints& entries) const;
  ValueId add_number(DataType dtype, double number) const;

  /// The Transpose that makes `x`, if there is one, and merging it with one of `x` by `permutation`
  /// moves no more data.
  const Node* mergeable_transpose(ValueId x, const Ints& permutation) const;

  /// `x` with its axes in this order, which may be the input of the Transpose that made it.
  ValueId transposed(ValueId x, Ints permutation) const;

  void rewrite(Operator op, std::vector<ValueId> inputs) const;

  /// As `rewrite`, where the added node that makes `core` does the work, and so takes the origins.
  void rewrite_after(ValueId core, Operator op, std::vector<ValueId> inputs) const;
};

/// Visits the nodes of one output in order, but not those of bodies, nor those that `visit` adds.
void for_each_site(Graph& graph, FunctionRef<void(const Site&)> visit);

}  // namespace pinnace::passes
