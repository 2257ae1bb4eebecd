#pragma once

#include "graph/validate.hpp"
#include "passes/passes.hpp"
#include "support/graphs.hpp"
#include "support/tensors.hpp"

namespace pinnace::test {

/// A pass that took quadratic time would stall the tests on a chain of this many nodes.
inline constexpr int kLongChain = 20'000;

/// Applies `pass` to a copy of `graph` and returns that. It must be valid, have the same input and
/// output types, and give the same outputs for random inputs, whose unknown dimensions are 7.
inline Graph check_pass(void (*pass)(Graph&), const Graph& graph, double tolerance = 0) {
  validate(graph);
  Graph changed = graph;
  pass(changed);
  validate(changed);
  EXPECT_EQ(changed.inputs.size(), graph.inputs.size());
  EXPECT_EQ(changed.outputs.size(), graph.outputs.size());

  Random random(1);
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    const TensorType& type = graph.type(graph.inputs[i]);
    EXPECT_TRUE(changed.type(changed.inputs.at(i)) == type) << "input " << i;
    Shape shape;
    for (const std::int64_t size : type.shape) shape.push_back(size == kUnknown ? 7 : size);
    inputs.push_back(random.tensor(type.dtype, shape));
  }
  const std::vector<Tensor> expected = evaluate(graph, inputs);
  const std::vector<Tensor> actual = evaluate(changed, inputs);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_TRUE(changed.type(changed.outputs.at(i)) == graph.type(graph.outputs[i]))
        << "output " << i;
    EXPECT_EQ(actual[i].shape(), expected[i].shape());
    EXPECT_THAT(stored_values(actual[i]),
                testing::Pointwise(testing::DoubleNear(tolerance), stored_values(expected[i])));
  }
  return changed;
}

inline ValueId add_random(Graph& graph, const TensorType& type) {
  const Tensor tensor = Random(graph.values.size()).tensor(type.dtype, type.shape);
  return add_constant(graph, tensor, type.quantization);
}

template <class T>
ValueId add_scalar(Graph& graph, T value, const Quantization& quantization = {}) {
  return add_constant(graph, Tensor({}, std::vector<T>{value}), quantization);
}

}  // namespace pinnace::test
