#include "ops/binary.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/convolution.hpp"
#include "ops/pad.hpp"
#include "ops/pool.hpp"
#include "ops/quantize.hpp"
#include "ops/softmax.hpp"
#include "ops/transpose.hpp"
#include "passes/check_pass.hpp"

namespace pinnace::test {
namespace {

using passes::uint8_to_int8;
using testing::ElementsAre;

const Quantization kUnsigned{{0.05F}, {100}};
const TensorType kImage{DataType::uint8, {1, 6, 6, 3}, kUnsigned};

/// What is left after the pass, each node as "input type, operator, output type".
std::vector<std::string> converted(const Graph& original) {
  const Graph graph = check_pass(uint8_to_int8, original);
  std::vector<std::string> steps;
  steps.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    steps.push_back(std::string(to_string(graph.type(node.inputs[0]).dtype)) + " " +
                    std::string(node.op.name()) + " " +
                    std::string(to_string(graph.type(node.outputs[0]).dtype)));
  }
  return steps;
}

TEST(Uint8ToInt8, ConvertsANetworkAtItsEdges) {
  Graph graph;
  const ValueId x = graph.add_input("x", kImage);
  const ValueId pads = add_integers(graph, {0, 0, 1, 1, 1, 1, 0, 0}, {4, 2});
  const ValueId weights = add_random(graph, {DataType::uint8, {3, 3, 3, 3}, {{0.002F}, {151}}});
  ValueId y = graph.add(ops::Pad{}, {x, pads, add_scalar<std::uint8_t>(graph, 200, kUnsigned)});
  y = graph.add(ops::Convolution{}, {y, weights}, "conv", {{0.08F}, {130}});
  y = graph.add(ops::Clamp{0, 6}, {y});
  y = graph.add(ops::Binary{}, {y, x}, "sum", {{0.1F}, {60}});
  y = graph.add(ops::Pool{.kernel = {2, 2}}, {y});
  y = graph.add(ops::Softmax{}, {y}, "softmax", {{1 / 256.0F}, {0}});
  graph.outputs = {y, y, x, weights};
  EXPECT_THAT(converted(graph),
              ElementsAre("uint8 Quantize int8", "int8 Pad int8", "int8 Convolution int8",
                          "int8 Clamp int8", "int8 Binary int8", "int8 Pool int8",
                          "int8 Softmax int8", "int8 Quantize uint8"));
}

TEST(Uint8ToInt8, ShiftsConstantsAndEachOfTheirZeroPoints) {
  Graph graph;
  const Tensor stored({2, 2}, std::vector<std::uint8_t>{0, 127, 128, 255});
  const ValueId weights = add_constant(graph, stored, {{1, 2}, {0, 255}});
  graph.outputs = {graph.add(ops::Dequantize{}, {graph.add(ops::Transpose{{1, 0}}, {weights})})};

  const Graph changed = check_pass(uint8_to_int8, graph);
  const Operand shifted = changed.operands(changed.nodes[0])[0];
  const auto* elements = shifted.as<std::int8_t>();
  EXPECT_THAT(std::vector(elements, elements + 4), ElementsAre(-128, -1, 0, 127));
  EXPECT_THAT(shifted.quantization().zero_points, ElementsAre(-128, 127));
  EXPECT_EQ(changed.values.size(), 3);
}

TEST(Uint8ToInt8, AddsNoNodeToAnInt8NetworkWithUint8Edges) {
  Graph graph;
  ValueId y = graph.add(ops::Quantize{}, {graph.add_input("x", kImage)}, "in", {{0.07F}, {-3}});
  y = graph.add(ops::Clamp{0}, {y});
  graph.outputs = {graph.add(ops::Quantize{DataType::uint8}, {y}, "out", kUnsigned)};
  EXPECT_THAT(converted(graph),
              ElementsAre("uint8 Quantize int8", "int8 Clamp int8", "int8 Quantize uint8"));
}

TEST(Uint8ToInt8, AddsNoNodeToAUint8NetworkWithFloatEdges) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats({50}));
  const ValueId y = graph.add(ops::Quantize{DataType::uint8}, {x}, "in", kUnsigned);
  graph.outputs = {graph.add(ops::Dequantize{}, {graph.add(ops::Clamp{0}, {y})})};
  EXPECT_THAT(converted(graph),
              ElementsAre("float32 Quantize int8", "int8 Clamp int8", "int8 Dequantize float32"));

  graph.outputs.push_back(y);
  EXPECT_THAT(converted(graph), ElementsAre("float32 Quantize int8", "int8 Clamp int8",
                                            "int8 Dequantize float32", "int8 Quantize uint8"));
}

TEST(Uint8ToInt8, KeepsStoredValuesForCastsAndPlainBytes) {
  Graph graph;
  const ValueId x = graph.add_input("x", kImage);
  const ValueId bytes = graph.add_input("bytes", {DataType::uint8, {2, 3}});
  const ValueId clamped = graph.add(ops::Clamp{0}, {x});
  graph.outputs = {graph.add(ops::Cast{DataType::int32}, {clamped}), clamped,
                   graph.add(ops::Transpose{{1, 0}}, {bytes})};
  EXPECT_THAT(converted(graph),
              ElementsAre("uint8 Quantize int8", "int8 Clamp int8", "int8 Quantize uint8",
                          "uint8 Cast int32", "uint8 Transpose uint8"));
}

TEST(Uint8ToInt8, MovesOnlyTiesThatRoundAwayFromZero) {
  for (const ops::Rounding rounding : {ops::Rounding::nearest_even, ops::Rounding::nearest_away}) {
    Graph graph;
    const ops::Pool average{
        .kind = ops::Pool::Kind::average, .kernel = {1, 2}, .rounding = rounding};
    graph.outputs = {graph.add(average, {graph.add_input("x", kImage)})};
    check_pass(uint8_to_int8, graph, rounding == ops::Rounding::nearest_even ? 0 : 1);
  }
}

TEST(Uint8ToInt8, HandlesALongChain) {
  Graph graph;
  ValueId y = graph.add_input("x", {DataType::uint8, {4}, kUnsigned});
  for (int i = 0; i < kLongChain; ++i) y = graph.add(ops::Clamp{0}, {y});
  graph.outputs = {y};
  EXPECT_EQ(converted(graph).size(), kLongChain + 2);
}

}  // namespace
}  // namespace pinnace::test
