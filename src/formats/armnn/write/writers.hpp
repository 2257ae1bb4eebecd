#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/armnn/write/terms.hpp"
#include "graph/graph.hpp"

namespace pinnace::armnn_file {

/// One node, as its writer sees it. All its shapes are known.
struct Task {
  Network& net;
  const Node& node;
  Edges inputs;                   ///< With a placeholder for each that is omitted.
  std::vector<Operand> operands;  ///< The same, for the operator's own functions.
  std::vector<TensorType> outputs;
  std::vector<bool> is_read;  ///< For each output.

  bool has(std::size_t index) const { return node.input(index) != kNoValue; }
  const Edge& x() const { return inputs.front(); }
  const TensorType& output() const { return outputs.front(); }

  /// An input that the format holds only as a setting.
  Operand constant(std::size_t index, std::string_view what) const {
    if (!inputs[index].is_constant()) cannot_hold("with {} that a run computes", what);
    return inputs[index].operand();
  }
};

/// A writer gives an edge for each output. That may have another shape of as many elements, and
/// other elements that stand for the same real numbers.
struct Writer {
  const OperatorTraits* traits;
  Edges (*write)(const Task&);
};

using Writers = std::vector<Writer>;

template <class Result, class Op>
Op operator_of(Result (*write)(const Task&, const Op&));

/// Lists a function that takes a task and its operator, and gives an Edge or Edges.
template <auto write>
Writer writer() {
  using Op = decltype(operator_of(write));
  return {&Op::kTraits,
          [](const Task& task) { return Edges{write(task, *task.node.op.as<Op>())}; }};
}

Writers elementwise_writers();
Writers image_writers();
Writers movement_writers();
Writers product_writers();
Writers recurrent_writers();
Writers reduction_writers();

/// Whether a Convolution becomes a depthwise layer.
bool is_depthwise(const Graph& graph, const Node& node);

}  // namespace pinnace::armnn_file
