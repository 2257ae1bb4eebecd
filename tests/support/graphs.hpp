#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "graph/graph.hpp"
#include "ops/control_flow.hpp"
#include "ops/unary.hpp"

namespace pinnace::test {

inline TensorType floats(const Shape& shape) { return {DataType::float32, shape}; }

/// The operator of each node, in order.
inline std::vector<std::string> operator_names(const Graph& graph) {
  std::vector<std::string> names;
  names.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) names.emplace_back(node.op.name());
  return names;
}

inline ValueId add_negate(Graph& graph, ValueId x, std::string name = "negate") {
  return graph.add(ops::Unary{.kind = ops::Unary::Kind::negate}, {x}, std::move(name));
}

/// A graph that returns its one input, a boolean.
inline Graph flag_body() {
  Graph graph;
  graph.outputs = {graph.add_input("flag", {DataType::boolean, {}})};
  return graph;
}

/// A graph with `body` as both branches of an If. Each takes a boolean and returns one.
inline Graph if_around(Graph body) {
  const Body shared = std::make_shared<const Graph>(std::move(body));
  Graph graph = flag_body();
  const Node branch{
      .op = ops::If{}, .inputs = {0, 0}, .origins = {"if"}, .bodies = {shared, shared}};
  graph.outputs = graph.add_node(branch).outputs;
  return graph;
}

}  // namespace pinnace::test
