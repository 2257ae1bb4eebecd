// The limits that a caller sets on a model.

#include "runtime/models.hpp"
#include "support/errors.hpp"

namespace pinnace::test {
namespace {

constexpr std::uint64_t kMebibyte = 1 << 20;

auto is_past(const std::string& part) { return fails_with(ErrorCode::limit_exceeded, part); }

Model under(const Limits& limits, const Model& model) {
  return Model::from_bytes(model.to_bytes(), limits);
}

/// The sums of the rows of x times its transpose, which is far larger than either.
Model outer_sums(std::int64_t rows = kUnknown) {
  Net net;
  const Handle x = net.input("x", floats({rows, 1}));
  const Handle square = net.named("square", "MatMul", {x, x}, {{"transpose_b", true}});
  return net.finish({net.named("sums", "MatMul", {square, x})});
}

Tensor column(std::int64_t rows) { return {DataType::float32, {rows, 1}}; }

TEST(Limits, AModelAtEachLimitLoads) {
  EXPECT_NO_THROW(under({.rank = 2, .nodes = 3, .nesting = 0}, diamond({2, 2})));
  EXPECT_NO_THROW(under({.nesting = 1}, fibonacci({})));
}

TEST(Limits, AModelPastOneIsRefusedByName) {
  EXPECT_THAT([] { under({.rank = 1}, diamond({2, 2})); },
              is_past("tensor 'x' is float32[2, 2], past the limit of 1 dimensions"));
  EXPECT_THAT([] { under({.nodes = 2}, diamond()); }, is_past("the limit of 2 nodes"));
  EXPECT_THAT([] { under({.nesting = 0}, fibonacci({})); }, is_past("the limit of 0 levels"));
}

TEST(Limits, TheNodesOfBodiesCount) {
  // The main graph has 2, the condition 1 and the body 5.
  EXPECT_NO_THROW(under({.nodes = 8}, fibonacci({})));
  EXPECT_THAT([] { under({.nodes = 7}, fibonacci({})); }, is_past("7 nodes"));
}

TEST(Limits, TwoCannotBeRaised) {
  EXPECT_THAT([] { under({.rank = 9}, diamond()); },
              fails_with(ErrorCode::invalid_argument, "rank is 9, and cannot be above 8"));
  EXPECT_THAT([] { under({.nesting = 33}, diamond()); },
              fails_with(ErrorCode::invalid_argument, "nesting is 33, and cannot be above 32"));
}

TEST(Limits, ABuilderTakesThem) {
  Net net;
  net.output("y", net.negate(net.negate(net.input("x", floats({1})))));
  EXPECT_THAT([&] { net.build({.nodes = 1}); }, is_past("1 nodes"));
}

TEST(MemoryLimit, RefusesInputsThatCouldNotBeMade) {
  EXPECT_THAT([] { under({.memory = kMebibyte}, diamond({1 << 20})); },
              is_past("for its inputs: it needs 4194304 bytes, past the memory limit of 1048576"));
}

TEST(MemoryLimit, RefusesKnownShapesAsItCompiles) {
  const Model model = under({.memory = kMebibyte}, outer_sums(1024));
  EXPECT_THAT([&] { compile(model); }, is_past("'square'"));
}

TEST(MemoryLimit, HoldsForAModelOfOtherShapes) {
  const Model model = under({.memory = kMebibyte}, outer_sums());
  const std::vector<Shape> shapes{{1024, 1}};
  EXPECT_THAT([&] { compile(model.with_input_shapes(shapes)); }, is_past("memory limit"));
}

TEST(MemoryLimit, LeavesARunnerUsable) {
  Runner runner(compile(under({.memory = kMebibyte}, outer_sums())));
  EXPECT_THAT([&] { runner.run({column(1024)}); }, is_past("memory limit"));
  EXPECT_EQ(numbers(runner.run({Tensor({2, 1}, std::vector{1.0F, 2.0F})})), (Numbers{{5, 10}}));
}

TEST(MemoryLimit, IsSharedByRunnersUntilTheyLetGo) {
  // Each needs 400 x 400 floats, which is 61% of the limit.
  const Program program = compile(under({.memory = kMebibyte}, outer_sums()), kOnReference);
  Runner first(program);
  Runner second(program);
  first.run({column(400)});
  EXPECT_THAT([&] { second.run({column(400)}); }, is_past("on top of"));
  first.release_memory();
  EXPECT_NO_THROW(second.run({column(400)}));
}

TEST(MemoryLimit, DoesNotCountResultsThatTheCallerKeeps) {
  Runner runner(compile(under({.memory = kMebibyte}, diamond({1 << 15}))));
  const Tensor x(DataType::float32, {1 << 15});
  std::vector<std::vector<Tensor>> kept(20);  // 2.5 MiB.
  for (std::vector<Tensor>& results : kept) EXPECT_NO_THROW(results = runner.run({x}));
}

TEST(MemoryLimit, ByDefaultRefusesATerabyte) {
  Net net;
  const Handle x = net.input("x", floats({1}));
  const Handle size = net.constant(int_list({std::int64_t{1} << 26}));  // 256 MiB.
  const Handle large = net.add("BroadcastTo", {x, size});
  std::vector<Handle> outputs(4096);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    outputs[i] = net.binary("add", large, net.constant(scalar(static_cast<float>(i + 1))));
  }
  const Model model = net.finish(outputs);
  EXPECT_THAT([&] { compile(model); }, is_past("past the memory limit"));
}

TEST(MemoryLimit, AddsUpResultsWhoseShapesARunFinds) {
  Net net;
  const Handle x = net.input("x", floats({1}));
  const Handle large = net.add("BroadcastTo", {x, net.input("size", {DataType::int64, {1}})});
  Runner runner(compile(under({.memory = kMebibyte}, net.finish(std::vector(9, large)))));
  EXPECT_NO_THROW(runner.run({list({1}), int_list({1 << 14})}));
  EXPECT_THAT([&] { runner.run({list({1}), int_list({1 << 15})}); }, is_past("1179648 bytes"));
}

/// It doubles a constant of 4 bytes, by joining it to itself, and adds the input.
Model doublings(int count) {
  Net net;
  Handle constant = net.constant(list({1}));
  for (int i = 0; i < count; ++i) constant = net.add("Concatenate", {constant, constant});
  return net.finish({net.binary("add", net.input("x", floats({1})), constant)});
}

TEST(FoldingLimit, DoesNotGrowWithWhatWasFolded) {
  // Step n reads and writes 2^(n + 2) bytes each, so 20 steps take 2^24 - 16 of 2^24 + 256.
  EXPECT_EQ(compile(doublings(24), kOnReference).placement().size(), 4 + 1);
}

TEST(FoldingLimit, LeavesMostOfTheMemoryToRuns) {
  Net net;
  const Handle size = net.constant(int_list({1 << 13}));
  std::vector<Handle> sums(40);  // Each of these constants would take 32 KiB.
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const Handle x = net.input("x" + std::to_string(i), floats({1}));
    const Handle number = net.constant(list({static_cast<float>(i + 2)}));
    const Handle terms = net.binary("multiply", x, net.add("BroadcastTo", {number, size}));
    sums[i] = net.add("Reduce", {terms}, {{"kind", "sum"}, {"axes", std::vector<std::int64_t>{0}}});
  }
  Runner runner(compile(under({.memory = kMebibyte}, net.finish(sums)), kOnReference));
  const Tensor one = list({1});
  EXPECT_EQ(numbers(runner.run(std::vector<TensorView>(40, one))).back()[0], 41 << 13);
}

TEST(WorkLimit, CountsMultiplyAddsOfOneNode) {
  Runner runner(compile(under({.node_work = 100}, outer_sums())));
  EXPECT_NO_THROW(runner.run({column(10)}));
  EXPECT_THAT([&] { runner.run({column(11)}); },
              is_past("it takes 121 operations, past the limit of 100 for one node"));
}

TEST(FoldingLimit, LeavesTheRestToEachRun) {
  Net net;
  const Handle x = net.input("x", floats({2}));
  const Model model = net.finish({net.binary("add", x, net.negate(net.constant(list({1, 2}))))});
  // The negation reads 8 bytes and writes 8.
  for (const auto& [work, nodes] : {std::pair{16U, 1U}, std::pair{15U, 2U}}) {
    const Program program = compile(under({.folding_work = work}, model));
    EXPECT_EQ(program.placement().size(), nodes);
    EXPECT_EQ(numbers(Runner(program).run({list({5, 5})})), (Numbers{{4, 3}}));
  }
}

TEST(LoopLimit, CountsEachRunAnew) {
  // A loop of known shapes is planned whole, and the other is cut into segments.
  for (const Shape& shape : {Shape{1}, Shape{kUnknown}}) {
    Runner runner(compile(under({.loop_iterations = 10}, fibonacci(shape))));
    const auto run = [&](float steps) { return runner.run({scalar(steps), list({0}), list({1})}); };
    EXPECT_EQ(numbers(run(10))[0][0], 55);
    EXPECT_THAT([&] { run(11); }, is_past("the limit of 10 iterations"));
    EXPECT_EQ(numbers(run(10))[0][0], 55);
  }
}

TEST(LoopLimit, AddsUpTheLoopsOfARun) {
  Net net;
  const std::vector<Handle> inputs = fibonacci_inputs(net, {});
  const auto first = net.add({"While", inputs, {}, {}, fibonacci_bodies({})});
  const auto second =
      net.add({"While", {inputs[0], first[1], first[2]}, {}, {}, fibonacci_bodies({})});
  Runner runner(compile(under({.loop_iterations = 10}, net.finish({second[1]}))));
  EXPECT_EQ(numbers(runner.run({scalar(5), scalar(0), scalar(1)})), (Numbers{{55}}));
  EXPECT_THAT([&] { runner.run({scalar(6), scalar(0), scalar(1)}); }, is_past("10 iterations"));
}

}  // namespace
}  // namespace pinnace::test
