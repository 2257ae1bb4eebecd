// Seeing inside a program: its graphs, and the tensors of a run.

#include <stdexcept>

#include "runtime/models.hpp"

namespace pinnace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string names_of(const std::vector<GraphTensor>& tensors) {
  std::vector<std::string> names;
  names.reserve(tensors.size());
  for (const GraphTensor& tensor : tensors) names.push_back(tensor.name);
  return join(names);
}

/// Such as "0: c = a, b", where 0 is the graph.
std::vector<std::string> wiring(const Program& program) {
  std::vector<std::string> lines;
  for (const NodePlacement& node : program.placement()) {
    std::vector<GraphTensor> inputs;
    inputs.reserve(node.inputs.size());
    for (const auto& input : node.inputs) inputs.push_back(input.value_or(GraphTensor{"none"}));
    lines.push_back(
        fmt::format("{}: {} = {}", node.graph, names_of(node.outputs), names_of(inputs)));
  }
  return lines;
}

TEST(Outline, NodesListTheirTensors) {
  const Program program = compile(diamond({kUnknown, 3}), kOnReference);
  EXPECT_THAT(wiring(program), ElementsAre("0: a = x", "0: b = a, a", "0: c = a, b"));
  EXPECT_EQ(program.placement()[1].outputs[0].type, floats({kUnknown, 3}));
  ASSERT_EQ(program.graphs().size(), 1U);
  EXPECT_EQ(program.graphs()[0].node, std::nullopt);
  EXPECT_EQ(names_of(program.graphs()[0].inputs), "x");
  EXPECT_EQ(names_of(program.graphs()[0].outputs), "c");
}

TEST(Outline, TensorsThatShareANameGetOthers) {
  Net net;
  const Handle first = net.negate(net.input("n#2", floats({2})), "n");
  const Model model = net.finish({net.negate(net.negate(first, "n"), "n")});
  EXPECT_THAT(wiring(compile(model, {.optimize = false})),
              ElementsAre("0: n#4 = n#2", "0: n#3 = n#4", "0: n = n#3"));
}

TEST(Outline, AConstantOutlivesItsProgram) {
  const std::vector<NodePlacement> nodes = [] {
    Net net;
    const Handle x = net.input("x", floats({2}));
    return compile(net.finish({net.binary("add", x, net.constant(list({5, 7})))})).placement();
  }();
  EXPECT_EQ(nodes[0].inputs[0]->constant, nullptr);
  EXPECT_THAT(std::span(static_cast<const float*>(nodes[0].inputs[1]->constant()), 2),
              ElementsAre(5, 7));
}

TEST(Outline, BodiesKnowTheirNode) {
  for (const Shape& shape : {Shape{2}, Shape{kUnknown}}) {
    const Program program = compile(fibonacci(shape), kOnReference);
    std::vector<std::size_t> graphs;
    for (const NodePlacement& node : program.placement()) graphs.push_back(node.graph);
    EXPECT_THAT(graphs, ElementsAre(0, 1, 2, 2, 2, 2, 2, 0));
    ASSERT_EQ(program.graphs().size(), 3U);
    const GraphInfo body = program.graphs()[2];
    EXPECT_EQ(body.node, 0U);
    EXPECT_EQ(body.body, 1U);
    EXPECT_EQ(names_of(body.inputs), "n, a, b");
    EXPECT_EQ(names_of(body.outputs), "subtract, b, add");
  }
}

class Watching : public testing::TestWithParam<const char*> {
 protected:
  Program watched(const Model& model, std::vector<std::string> names = {}) {
    const auto record = [this](const WatchedTensor& tensor, const TensorView& elements) {
      tensors.push_back(tensor);
      std::vector<std::string> values;
      for (const double x : stored_values(Tensor(elements))) values.push_back(fmt::format("{}", x));
      seen.push_back(fmt::format("{} = {}", tensor.name, join(values)));
    };
    return compile(
        model, {.backends = {GetParam()}, .watcher = record, .watched_tensors = std::move(names)});
  }

  std::vector<WatchedTensor> tensors;
  std::vector<std::string> seen;
};

INSTANTIATE_TEST_SUITE_P(On, Watching, testing::Values("reference", "cpu"));

TEST_P(Watching, SeesEveryTensorAndChangesNoReport) {
  const Program program = watched(diamond({kUnknown}));
  expect_diamond(program);
  EXPECT_THAT(seen, ElementsAre("x = 3, 4", "a = -3, -4", "b = 9, 16", "c = 6, 12"));
  EXPECT_EQ(tensors[0].node, std::nullopt);
  EXPECT_EQ(tensors[2].node, 1U);
  EXPECT_EQ(tensors[2].node_name, "b");
  EXPECT_EQ(tensors[2].type, floats({2}));
  EXPECT_EQ(report(program), report(compile(diamond({kUnknown}), {.backends = {GetParam()}})));
}

TEST_P(Watching, SeesEachIterationOfALoop) {
  for (const Shape& shape : {Shape{1}, Shape{kUnknown}}) {
    seen.clear();
    const Program program = watched(fibonacci(shape), {"add", "loop:2"});
    Runner(program).run({scalar(3), list({1}), list({2})});
    EXPECT_THAT(seen, ElementsAre("add = 3", "add = 5", "add = 8", "loop:2 = 8"));
    EXPECT_EQ(tensors[0].graph, 2U);
    EXPECT_EQ(program.placement()[*tensors[0].node].name, "add");
    EXPECT_EQ(tensors[3].index, 2U);
  }
}

TEST_P(Watching, SeesWhatABackendWouldFuseAway) {
  Net net;
  const Handle weights = net.constant(Tensor({2, 2}, std::vector<float>{1, 2, -3, -4}));
  const Handle product =
      net.named("dense", "FullyConnected", {net.input("x", floats({1, 2})), weights});
  const Model model = net.finish({net.binary("add", product, net.constant(list({10, 20})))});
  const Tensor x({1, 2}, std::vector<float>{1, 1});
  EXPECT_EQ(numbers(Runner(watched(model, {"dense"})).run({x})), (Numbers{{13, 13}}));
  EXPECT_THAT(seen, ElementsAre("dense = 3, -7"));
}

TEST_P(Watching, SeesArithmeticOnShapes) {
  Net net;
  const Handle x = net.input("x", floats({kUnknown}));
  const Model model = net.finish({net.named("size", "ShapeOf", {x})});
  Runner runner(watched(model, {"size"}));
  runner.run({list({1, 1, 1})});
  runner.run({list({1})});
  EXPECT_THAT(seen, ElementsAre("size = 3", "size = 1"));
}

TEST_P(Watching, GivesTheQuantization) {
  Net net;
  const Quantization halves{{0.5F}, {1}};
  const Handle bytes = net.add("Quantize", {net.input("x", floats({2}))}, {{"to", "int8"}}, halves);
  Runner(watched(net.finish({bytes}), {"Quantize_0"})).run({list({1, -2})});
  EXPECT_THAT(seen, ElementsAre("Quantize_0 = 3, -3"));
  EXPECT_EQ(tensors[0].type, (TensorType{DataType::int8, {2}, halves}));
}

TEST_P(Watching, AnUnknownNameIsAnError) {
  EXPECT_THAT([&] { watched(diamond(), {"a", "d"}); },
              ThrowsMessage<Error>(HasSubstr("cannot watch 'd': no input and no node's output")));
}

TEST(Watcher, NamesNeedOne) {
  EXPECT_THAT([] { compile(diamond(), {.watched_tensors = {"a"}}); },
              ThrowsMessage<Error>(HasSubstr("there is no watcher")));
}

TEST(Watcher, WhatItThrowsEndsTheRun) {
  const auto object = [](const WatchedTensor&, const TensorView&) { throw std::range_error("no"); };
  Runner runner(compile(diamond(), {.watcher = object, .watched_tensors = {"b"}}));
  EXPECT_THAT([&] { runner.run({list({3, 4})}); },
              ThrowsMessage<Error>(HasSubstr("the watcher failed on 'b': no")));
}

}  // namespace
}  // namespace pinnace::test
