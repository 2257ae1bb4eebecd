#include "ops/binary.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/fully_connected.hpp"
#include "ops/gather.hpp"
#include "ops/pool.hpp"
#include "ops/quantize.hpp"
#include "ops/reshape.hpp"
#include "ops/shape_of.hpp"
#include "ops/transpose.hpp"
#include "ops/variable.hpp"
#include "passes/check_pass.hpp"

namespace pinnace::test {
namespace {

using namespace passes;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(FoldConstants, ExpandsAndTransposesHalfWeights) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats({1, 2}));
  const std::vector<std::uint16_t> halves = {0x3c00, 0x4000, 0xc200, 0x3800};  // 1, 2, -3, 0.5
  ValueId weights = add_constant(graph, Tensor({DataType::float16, {2, 2}, halves.data()}));
  weights = graph.add(ops::Cast{}, {weights});
  weights = graph.add(ops::Transpose{{1, 0}}, {weights});
  graph.outputs = {graph.add(ops::FullyConnected{}, {x, weights}, "dense")};

  const Graph folded = check_pass(fold_constants, graph);
  ASSERT_THAT(operator_names(folded), ElementsAre("FullyConnected"));
  EXPECT_EQ(folded.nodes[0].name(), "dense");
  EXPECT_EQ(folded.values.size(), 3);
  const auto* result = folded.operands(folded.nodes[0])[1].as<float>();
  EXPECT_THAT(std::vector(result, result + 4), ElementsAre(1, -3, 2, 0.5));
}

TEST(FoldConstants, ExpandsWeightsOfAnySize) {
  Graph graph;
  const ValueId halves = add_constant(graph, Tensor(DataType::float16, {2048, 2048}));
  graph.outputs = {graph.add(ops::Transpose{{1, 0}}, {graph.add(ops::Cast{}, {halves})})};
  fold_constants(graph);
  EXPECT_THAT(operator_names(graph), IsEmpty());
}

TEST(FoldConstants, SharesTheBytesOfAView) {
  Graph graph;
  const ValueId data = add_random(graph, floats({6}));
  graph.outputs = {graph.add(ops::Reshape{}, {data, add_integers(graph, {2, 3})})};
  const Graph folded = check_pass(fold_constants, graph);
  EXPECT_EQ(folded.values[folded.outputs[0]].constant.data(), graph.values[data].constant.data());
}

/// Gives x of `shape` the shape of y [2, 3], and negates it.
Graph reshape_like(const Shape& shape) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats(shape));
  const ValueId y = graph.add_input("y", floats({2, 3}));
  const ValueId reshaped = graph.add(ops::Reshape{}, {x, graph.add(ops::ShapeOf{}, {y})}, "like");
  graph.outputs = {add_negate(graph, reshaped), graph.add(ops::ShapeOf{}, {reshaped})};
  return graph;
}

TEST(FoldConstants, InfersTheShapesThatFollowFromFoldedQueries) {
  const Graph folded = check_pass(fold_constants, reshape_like({6}));
  ASSERT_THAT(operator_names(folded), ElementsAre("Reshape", "Unary"));
  EXPECT_EQ(folded.type(folded.nodes[0].outputs[0]).shape, (Shape{2, 3}));

  Graph impossible = reshape_like({5});
  EXPECT_THAT([&] { fold_constants(impossible); },
              fails_with(ErrorCode::invalid_model, "Reshape 'like'"));
}

TEST(FoldConstants, LeavesAQueryOfAnUnknownShape) {
  Graph graph;
  graph.outputs = {graph.add(ops::ShapeOf{}, {graph.add_input("x", floats({kUnknown, 3}))})};
  EXPECT_THAT(operator_names(check_pass(fold_constants, graph)), ElementsAre("ShapeOf"));
}

TEST(FoldConstants, LeavesWhatGrowsTakesLongOrFails) {
  Graph graph;
  const auto zeros = [&](const Shape& shape) {
    return add_constant(graph, Tensor(DataType::float32, shape));
  };
  const ops::Pool wide{.kernel = {256, 256}, .window = {.padding = ops::Padding::same}};
  const ValueId indices = graph.add(ops::Cast{DataType::int64}, {add_integers(graph, {2})});
  graph.outputs = {graph.add(ops::Binary{}, {zeros({256, 1}), zeros({1, 256})}),
                   graph.add(ops::FullyConnected{}, {zeros({1024, 1024}), zeros({1024, 1024})}),
                   graph.add(wide, {zeros({1, 256, 256, 1})}),
                   graph.add(ops::Gather{}, {zeros({2}), indices})};
  fold_constants(graph);
  validate(graph);
  EXPECT_THAT(operator_names(graph), ElementsAre("Binary", "FullyConnected", "Pool", "Gather"));
}

TEST(FoldConstants, StopsWhenItsWorkIsSpent) {
  Graph graph;
  ValueId value = add_constant(graph, Tensor(DataType::float32, {1 << 18}));
  for (int i = 0; i < 46; ++i) value = graph.add(ops::Clamp{}, {value});
  graph.outputs = {value};
  fold_constants(graph);
  validate(graph);
  EXPECT_EQ(graph.nodes.size(), 6);  // 16 + 64 MiB allow 40 nodes that read and write 1 MiB each.
}

TEST(MergeCommonNodes, MergesWholeChainsWithEqualSmallConstants) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats({3}));
  for (const char* name : {"left", "right", "left"}) {
    const ValueId sum = graph.add(ops::Binary{}, {x, add_scalar(graph, 2.0F)}, name);
    graph.outputs.push_back(add_negate(graph, sum));
  }
  const Graph merged = check_pass(merge_common_nodes, graph);
  ASSERT_THAT(operator_names(merged), ElementsAre("Binary", "Unary"));
  EXPECT_EQ(merged.nodes[0].name(), "left + right");
  EXPECT_EQ(merged.values.size(), 4);
}

TEST(MergeCommonNodes, KeepsNodesThatDifferInAnyWay) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats({3}));
  const ValueId two = add_scalar(graph, 2.0F);
  const ops::Binary subtract{ops::Binary::Kind::subtract};
  graph.outputs = {graph.add(subtract, {x, two}),
                   graph.add(subtract, {two, x}),
                   graph.add(ops::Binary{}, {x, two}),
                   graph.add(subtract, {x, add_scalar(graph, 3.0F)}),
                   graph.add(ops::Clamp{.min = 0}, {x}),
                   graph.add(ops::Clamp{.min = 0.5F}, {x}),
                   graph.add(ops::Quantize{}, {x}, "", {{0.1F}, {0}}),
                   graph.add(ops::Quantize{}, {x}, "", {{0.2F}, {0}}),
                   graph.add(ops::Quantize{}, {x}, "", {{0.1F}, {1}}),
                   graph.add(ops::Dequantize{}, {add_scalar<std::int8_t>(graph, 1, {{1}, {0}})}),
                   graph.add(ops::Dequantize{}, {add_scalar<std::int8_t>(graph, 1, {{2}, {0}})})};
  EXPECT_EQ(check_pass(merge_common_nodes, graph).nodes.size(), graph.nodes.size());
}

TEST(RemoveDeadNodes, KeepsInputsAndFreesConstants) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats({3}));
  const ValueId unused = graph.add_input("unused", floats({3}));
  add_negate(graph, graph.add(ops::Binary{}, {unused, add_random(graph, floats({3}))}));
  add_random(graph, floats({5}));
  graph.outputs = {add_negate(graph, x, "live")};

  const Graph pruned = check_pass(remove_dead_nodes, graph);
  ASSERT_EQ(pruned.nodes.size(), 1);
  EXPECT_EQ(pruned.nodes[0].name(), "live");
  EXPECT_EQ(pruned.values.size(), 3);
}

/// Doubles the variable, and reads it once more for nothing.
void add_doubling(Graph& graph) {
  const ValueId initial = add_scalar(graph, 1.0F);
  const ValueId old = graph.add(ops::ReadVariable{"v"}, {initial});
  const ValueId doubled = graph.add(ops::Binary{}, {old, old});
  graph.add_node({.op = ops::AssignVariable{"v"}, .inputs = {doubled}});
  graph.add(ops::ReadVariable{"v"}, {initial});
}

TEST(Simplify, KeepsEveryEffectOnAVariableInOrder) {
  Graph graph;
  add_doubling(graph);
  add_doubling(graph);
  simplify(graph);
  validate(graph);
  EXPECT_THAT(operator_names(graph), ElementsAre("ReadVariable", "Binary", "AssignVariable",
                                                 "ReadVariable", "Binary", "AssignVariable"));
}

TEST(Simplify, KeepsUnreadControlFlowOnlyForItsEffects) {
  for (const bool has_effect : {false, true}) {
    Graph graph = flag_body();
    if (has_effect) add_doubling(graph);
    graph = if_around(if_around(graph));
    graph.add_node(graph.nodes[0]);
    graph.outputs.clear();
    simplify(graph);
    validate(graph);
    EXPECT_EQ(graph.nodes.size(), has_effect ? 2 : 0);
  }
}

TEST(Simplify, ReachesIntoBodies) {
  Graph body = flag_body();
  add_negate(body, add_scalar(body, 1.0F));
  body.outputs = {body.add(ops::Cast{DataType::boolean}, {add_integers(body, {1}, {})})};
  Graph graph = if_around(body);
  simplify(graph);
  validate(graph);
  EXPECT_THAT(operator_names(*graph.nodes.at(0).bodies[1]), IsEmpty());
}

TEST(Simplify, HandlesLongChains) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats({1}));
  ValueId folded = add_scalar(graph, 1.0F);
  ValueId dead = x;
  ValueId sum = x;
  for (int i = 0; i < kLongChain; ++i) {
    folded = add_negate(graph, folded);
    dead = add_negate(graph, dead);
    sum = graph.add(ops::Binary{}, {sum, add_negate(graph, x, std::to_string(i))});
  }
  graph.outputs = {folded, sum};
  const Graph simple = check_pass(simplify, graph);
  EXPECT_EQ(simple.nodes.size(), kLongChain + 1);
  EXPECT_EQ(simple.nodes[0].origins.size(), kLongChain);
}

}  // namespace
}  // namespace pinnace::test
