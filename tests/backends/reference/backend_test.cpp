#include "backends/reference/backend.hpp"

#include "ops/fully_connected.hpp"
#include "ops/gather.hpp"
#include "ops/reshape.hpp"
#include "support/graphs.hpp"
#include "support/tensors.hpp"

namespace pinnace {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

std::unique_ptr<const Plan> plan_for(const Graph& graph, const TensorType& input) {
  const Operand operand{&input};
  return reference::make_backend()->compile(graph)->plan({&operand, 1}, 1);
}

void run(const Plan& plan, const void* input, void* output) {
  Team team(1);
  plan.run({{&input, 1}, {&output, 1}, allocate(plan.workspace_bytes()).get()}, {team});
}

TEST(ReferenceBackend, RunsNodesInTurnAndViewsForFree) {
  Graph graph;
  ValueId x = graph.add_input("x", test::floats({kUnknown}));
  x = graph.add(ops::Reshape{}, {test::add_negate(graph, x), test::add_integers(graph, {-1, 2})},
                "rows");
  const ValueId weights = test::add_constant(graph, Tensor({1, 2}, std::vector<float>{1, 10}));
  x = graph.add(ops::FullyConnected{}, {x, weights, kNoValue}, "dense");
  graph.outputs = {graph.add(ops::Squeeze{{1}}, {x}, "flat")};

  const auto plan = plan_for(graph, test::floats({4}));
  const std::array<float, 4> input{1, 2, 3, 4};
  std::array<float, 2> output{};
  run(*plan, input.data(), output.data());
  EXPECT_THAT(output, ElementsAre(-21, -43));
  std::vector<std::tuple<std::string, std::string, std::string, std::int64_t>> steps;
  for (const StepInfo& step : plan->steps()) {
    steps.emplace_back(step.name(), step.op, step.kernel, step.multiply_adds);
  }
  EXPECT_THAT(steps, ElementsAre(FieldsAre("negate", "Unary", "reference", 0),
                                 FieldsAre("rows", "Reshape", "view", 0),
                                 FieldsAre("dense", "FullyConnected", "reference", 4),
                                 FieldsAre("flat", "Squeeze", "view", 0)));
}

TEST(ReferenceBackend, CopiesAViewFromAnInputToAnOutput) {
  Graph graph;
  graph.outputs = {graph.add(ops::Unsqueeze{{0}}, {graph.add_input("x", test::floats({}))})};
  const float input = 7;
  float output = 0;
  run(*plan_for(graph, test::floats({})), &input, &output);
  EXPECT_EQ(output, 7);
}

TEST(ReferenceBackend, NamesTheNodeThatFailsAsItRuns) {
  Graph graph;
  const TensorType index_type{DataType::int32, {}};
  const ValueId table = test::add_integers(graph, {5, 6});
  graph.outputs = {graph.add(ops::Gather{}, {table, graph.add_input("i", index_type)}, "look up")};
  const std::int32_t index = 2;
  std::int32_t output = 0;
  EXPECT_THAT([&] { run(*plan_for(graph, index_type), &index, &output); },
              test::fails_with(ErrorCode::invalid_argument, "Gather 'look up': the index 2"));
}

}  // namespace
}  // namespace pinnace
