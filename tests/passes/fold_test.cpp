#include <limits>

#include "ops/binary.hpp"
#include "ops/convolution.hpp"
#include "ops/fully_connected.hpp"
#include "ops/mat_mul.hpp"
#include "ops/pad.hpp"
#include "ops/pool.hpp"
#include "ops/transposed_convolution.hpp"
#include "passes/check_pass.hpp"
#include "passes/fold_activations.hpp"

namespace pinnace::test {
namespace {

using namespace passes;
using testing::ElementsAre;
using enum ops::Binary::Kind;

/// A Pad of x [1, height, width, 3] that a convolution reads.
struct PaddedConvolution {
  TensorType x = floats({1, 5, 5, 3});
  std::vector<std::int32_t> pads = {0, 0, 1, 2, 2, 1, 0, 0};
  std::optional<Tensor> value;
  ops::Pad pad;
  ops::Window window;
  std::int64_t kernel = 3;

  Graph graph() const {
    Graph graph;
    std::vector<ValueId> inputs = {graph.add_input("x", x), add_integers(graph, pads, {4, 2})};
    if (value) inputs.push_back(add_constant(graph, *value, x.quantization));
    const ValueId padded = graph.add(pad, inputs, "pad");
    const bool is_float = x.quantization.empty();
    const ValueId weights =
        add_random(graph, {x.dtype,
                           {4, kernel, kernel, graph.type(padded).shape.back()},
                           is_float ? Quantization{} : Quantization{{0.01F}, {0}}});
    graph.outputs = {graph.add(ops::Convolution{window}, {padded, weights}, "conv",
                               is_float ? Quantization{} : Quantization{{1}, {3}})};
    return graph;
  }

  bool folds() const { return check_pass(fold_padding, graph()).nodes.size() == 1; }
};

const TensorType kQuantizedImage{DataType::int8, {1, 5, 5, 3}, {{0.2F}, {45}}};
const ops::Window kSame{.padding = ops::Padding::same};

TEST(FoldPadding, AddsToThePadsOfSamePadding) {
  const Graph folded =
      check_pass(fold_padding, PaddedConvolution{.x = kQuantizedImage, .window = kSame}.graph());
  ASSERT_EQ(folded.nodes.size(), 1);
  EXPECT_EQ(folded.nodes[0].name(), "pad + conv");
  const ops::Window& window = folded.nodes[0].op.as<ops::Convolution>()->window;
  EXPECT_THAT(window.pads_before, ElementsAre(2, 3));
  EXPECT_THAT(window.pads_after, ElementsAre(3, 2));
}

TEST(FoldPadding, KeepsTheResultForRandomWindows) {
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    const auto pair = [&](std::int64_t low, std::int64_t high) {
      return Ints{random.integer(low, high), random.integer(low, high)};
    };
    PaddedConvolution sample{.x = floats({1, random.integer(5, 9), random.integer(5, 9), 3}),
                             .window = {pair(1, 4), pair(1, 2), ops::Padding::same},
                             .kernel = random.integer(1, 3)};
    for (int j = 2; j < 6; ++j) sample.pads[j] = static_cast<std::int32_t>(random.integer(0, 3));
    if (random.coin()) {
      sample.window = {pair(1, 4), pair(1, 2), ops::Padding::given, pair(0, 2), pair(0, 2)};
    }
    ASSERT_TRUE(sample.folds()) << "case " << i;
  }
}

TEST(FoldPadding, NeedsAKnownSizeOnlyForStridedSamePadding) {
  const auto folds = [](const ops::Window& window) {
    return PaddedConvolution{.x = floats({kUnknown, kUnknown, 6, 3}), .window = window}.folds();
  };
  EXPECT_TRUE(folds({.strides = {2, 2}}));
  EXPECT_TRUE(folds({.dilations = {3, 1}, .padding = ops::Padding::same}));
  EXPECT_TRUE(folds({.strides = {1, 2}, .padding = ops::Padding::same}));
  EXPECT_FALSE(folds({.strides = {2, 1}, .padding = ops::Padding::same}));
}

TEST(FoldPadding, LeavesSamePaddingToAnAxisThatMayBeEmpty) {
  PaddedConvolution sample{.x = floats({1, kUnknown, 6, 3}), .pads = {0, 0, 0, 0, 1, 2, 0, 0}};
  EXPECT_TRUE(sample.folds());
  sample.window = kSame;
  EXPECT_FALSE(sample.folds());
}

TEST(FoldPadding, TakesOnlyRealZerosAroundTheSpatialAxes) {
  using Sample = PaddedConvolution;
  const auto real = [](float value) { return Tensor({1}, std::vector{value}); };
  const auto stored = [](std::int8_t value) { return Tensor({1}, std::vector{value}); };
  EXPECT_TRUE((Sample{.value = real(0)}.folds()));
  EXPECT_TRUE((Sample{.x = kQuantizedImage, .value = stored(45)}.folds()));
  EXPECT_FALSE((Sample{.value = real(0.5F)}.folds()));
  EXPECT_FALSE((Sample{.x = kQuantizedImage, .value = stored(0)}.folds()));
  EXPECT_FALSE((Sample{.pad = {ops::Pad::Mode::reflect}}.folds()));
  EXPECT_FALSE((Sample{.pads = {0, 1, 1, 1, 1, 1, 0, 0}}.folds()));
  EXPECT_FALSE((Sample{.pads = {0, 0, 1, 1, 1, 1, 1, 0}}.folds()));
}

TEST(FoldPadding, ServesEveryConvolutionAndKeepsThePadForOtherReaders) {
  Graph graph = PaddedConvolution{}.graph();
  const std::vector<ValueId> inputs = graph.nodes[1].inputs;
  graph.outputs.push_back(graph.add(ops::Convolution{kSame}, inputs));
  EXPECT_THAT(operator_names(check_pass(fold_padding, graph)),
              ElementsAre("Convolution", "Convolution"));

  graph.outputs.push_back(graph.add(ops::Pool{.kernel = {2, 2}}, {inputs[0]}));
  const Graph folded = check_pass(fold_padding, graph);
  ASSERT_THAT(operator_names(folded), ElementsAre("Pad", "Convolution", "Convolution", "Pool"));
  EXPECT_EQ(folded.nodes[2].inputs[0], folded.inputs[0]);
}

// Outputs are sums of at most 27 products of numbers below 1, and folding changes the rounding of
// each term by about 2^-24 for each folded node.
constexpr double kTolerance = 1e-5;

void fold_scale_and_bias(Graph& graph) {
  fold_scale(graph);
  fold_bias(graph);
}

/// A graph whose output [1, 4, 4, 4] is that of one linear layer, until `then` extends it.
struct Layer {
  explicit Layer(const Operator& op = ops::FullyConnected{}, const Shape& weights = {4, 3},
                 bool has_bias = true) {
    std::vector<ValueId> inputs = {graph.add_input("x", floats({1, 4, 4, 3})),
                                   add_random(graph, floats(weights))};
    if (has_bias) inputs.push_back(add_random(graph, floats({weights[0]})));
    graph.outputs = {graph.add(op, inputs, "layer")};
  }

  Layer& then(ops::Binary::Kind kind, const Shape& shape, bool is_swapped = false) {
    std::vector<ValueId> inputs = {graph.outputs[0], add_random(graph, floats(shape))};
    if (is_swapped) std::swap(inputs[0], inputs[1]);
    graph.outputs[0] = graph.add(ops::Binary{kind}, inputs, std::string(name_of(kind)));
    return *this;
  }

  Graph folded() const { return check_pass(fold_scale_and_bias, graph, kTolerance); }
  bool is_left_alone() const { return folded().nodes.size() == graph.nodes.size(); }

  Graph graph;
};

TEST(FoldScaleAndBias, FoldChainsIntoEveryKindOfLayer) {
  const std::vector<std::pair<Operator, Shape>> layers = {
      {ops::FullyConnected{}, {4, 3}},
      {ops::Convolution{kSame}, {4, 3, 3, 3}},
      {ops::Convolution{kSame, 3}, {6, 3, 3, 1}},
      {ops::TransposedConvolution{{.strides = {2, 2}}}, {4, 2, 2, 3}},
  };
  for (const auto& [op, weights] : layers) {
    for (const bool has_bias : {false, true}) {
      const std::int64_t channels = weights[0];
      Layer layer(op, weights, has_bias);
      layer.then(multiply, {channels}).then(multiply, {}, true);
      layer.then(add, {1, 1, 1, channels}, true).then(subtract, {1, channels}).then(add, {1});
      const Graph folded = layer.folded();
      ASSERT_EQ(folded.nodes.size(), 1) << op.name();
      EXPECT_EQ(folded.nodes[0].name(), "layer + multiply + add + subtract");
      EXPECT_EQ(folded.values.size(), 4);
    }
  }
}

TEST(FoldScaleAndBias, FoldIntoAProductWithOneMatrix) {
  const ops::MatMul transposed{.transpose_b = true};
  for (Layer layer : {Layer(ops::MatMul{}, {3, 4}, false), Layer(transposed, {4, 3})}) {
    EXPECT_EQ(layer.then(multiply, {4}).then(add, {4}).folded().nodes.size(), 1);
  }
  EXPECT_TRUE(Layer(ops::MatMul{}, {4, 3, 4}, false).then(add, {4}).is_left_alone());

  Graph large = Layer(ops::MatMul{}, {3, 100'000}, false).then(multiply, {}).graph;
  fold_scale(large);
  EXPECT_EQ(large.nodes.size(), 2);
}

TEST(FoldScaleAndBias, LeaveWhatIsNotAFiniteConstantPerChannel) {
  EXPECT_TRUE(Layer().then(subtract, {4}, true).is_left_alone());
  EXPECT_TRUE(Layer().then(maximum, {4}).is_left_alone());
  for (const ops::Binary::Kind kind : {add, multiply}) {
    EXPECT_TRUE(Layer().then(kind, {4, 1}).is_left_alone());
    EXPECT_TRUE(Layer().then(kind, {4, 4}).is_left_alone());
    EXPECT_TRUE(Layer().then(kind, {1, 1, 1, 1, 4}).is_left_alone());
    EXPECT_TRUE(Layer(ops::FullyConnected{}, {1, 3}).then(kind, {4}).is_left_alone());

    Graph graph = Layer().graph;
    const ValueId infinity = add_scalar(graph, std::numeric_limits<float>::infinity());
    graph.outputs = {graph.add(ops::Binary{kind}, {graph.outputs[0], infinity})};
    fold_scale_and_bias(graph);
    EXPECT_EQ(graph.nodes.size(), 2);
  }
}

TEST(FoldScaleAndBias, LeaveALayerWithAnotherReaderOrAVariableOperand) {
  for (const ops::Binary::Kind kind : {add, multiply}) {
    const Layer plain = Layer().then(kind, {4});
    const ValueId intermediate = plain.graph.nodes[0].outputs[0];
    Layer layer = plain;
    layer.graph.outputs.push_back(intermediate);
    EXPECT_TRUE(layer.is_left_alone());
    layer.graph.outputs.back() = add_negate(layer.graph, intermediate);
    EXPECT_TRUE(layer.is_left_alone());

    const std::vector<Node>& nodes = plain.graph.nodes;
    for (const ValueId id : {nodes[0].inputs[1], nodes[0].inputs[2], nodes[1].inputs[1]}) {
      layer = plain;
      layer.graph.values[id].constant = {};
      layer.graph.inputs.push_back(id);
      EXPECT_TRUE(layer.is_left_alone());
    }
  }
}

TEST(FoldScaleAndBias, LeaveAQuantizedLayer) {
  Graph graph = PaddedConvolution{.x = kQuantizedImage}.graph();
  const ValueId factors = add_random(graph, {DataType::int8, {4}, {{0.01F}, {0}}});
  graph.outputs = {graph.add(ops::Binary{multiply}, {graph.outputs[0], factors}, "", {{1}, {0}})};
  EXPECT_EQ(check_pass(fold_scale_and_bias, graph).nodes.size(), 3);
}

TEST(FoldScaleAndBias, DoNotChangeParametersThatAnotherLayerShares) {
  Layer layer = Layer().then(multiply, {4}).then(add, {4});
  layer.graph.outputs.push_back(layer.graph.add_node(layer.graph.nodes[0]).outputs[0]);
  EXPECT_THAT(operator_names(layer.folded()), ElementsAre("FullyConnected", "FullyConnected"));
}

TEST(FoldScaleAndBias, HandleLongChains) {
  Graph graph = Layer(ops::FullyConnected{}, {4, 3}, false).graph;
  const ValueId minus_one = add_scalar(graph, -1.0F);
  for (int i = 0; i < kLongChain; ++i) {
    const ops::Binary op{i < kLongChain / 2 ? multiply : (i % 2 == 0 ? add : subtract)};
    graph.outputs[0] = graph.add(op, {graph.outputs[0], minus_one}, std::to_string(i));
  }
  const Graph folded = check_pass(fold_scale_and_bias, graph, kTolerance);
  ASSERT_EQ(folded.nodes.size(), 1);
  EXPECT_EQ(folded.nodes[0].origins.size(), kLongChain + 1);
}

/// The names of each chain's nodes, run together, for a backend that fuses all that it can or
/// nothing.
std::vector<std::string> chains_of(const Graph& graph, bool fuses = true) {
  const auto can_absorb = [=](const Chain& /*chain*/, const Node& /*next*/) { return fuses; };
  std::vector<std::string> names;
  for (const Chain& chain : fold_activations(graph, can_absorb)) {
    names.emplace_back();
    for (const Node* node : chain) names.back() += node->name();
  }
  return names;
}

/// c(a(x) + b(x))
Graph two_branches(const Shape& shape) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats(shape));
  const ValueId a = add_negate(graph, x, "a");
  const ValueId sum = graph.add(ops::Binary{}, {a, add_negate(graph, x, "b")}, "+");
  graph.outputs = {add_negate(graph, sum, "c")};
  return graph;
}

TEST(FoldActivations, JoinsTheLaterBranchIfTheBackendAgrees) {
  EXPECT_THAT(chains_of(two_branches({3})), ElementsAre("a", "b+c"));
  EXPECT_THAT(chains_of(two_branches({3}), false), ElementsAre("a", "b", "+", "c"));
}

TEST(FoldActivations, KeepsAValueWithAnotherReaderAndWaitsForIt) {
  Graph graph = two_branches({3});
  graph.outputs.push_back(graph.nodes[1].outputs[0]);
  EXPECT_THAT(chains_of(graph), ElementsAre("b", "a+c"));
}

TEST(FoldActivations, LeavesWhatMightBroadcast) {
  EXPECT_THAT(chains_of(two_branches({kUnknown})), ElementsAre("a", "b", "+", "c"));
  Graph graph;
  const ValueId small = add_negate(graph, graph.add_input("x", floats({1})), "a");
  graph.outputs = {graph.add(ops::Binary{}, {small, graph.add_input("y", floats({3}))}, "+")};
  EXPECT_THAT(chains_of(graph), ElementsAre("a", "+"));
}

}  // namespace
}  // namespace pinnace::test
