#include <cstdlib>
#include <filesystem>

#include "runtime/models.hpp"
#include "support/allocation_counter.hpp"

namespace pinnace::test {
namespace {

/// Inputs, and outputs to match, of a runner that has run on them once.
struct SteadyCall {
  SteadyCall(Runner& target, std::vector<Tensor> tensors)
      : runner(target),
        inputs(std::move(tensors)),
        input_views(inputs.begin(), inputs.end()),
        outputs(runner.run(input_views)),
        output_views(outputs.begin(), outputs.end()) {}

  void operator()() const { runner.run(input_views, output_views); }

  Runner& runner;
  std::vector<Tensor> inputs;
  std::vector<TensorView> input_views;
  std::vector<Tensor> outputs;
  std::vector<MutableTensorView> output_views;
};

TEST(Allocations, TheCounterSeesEachKind) {
  EXPECT_EQ(count_allocations([] { const std::vector<int> plain(1); }), 1);
  EXPECT_EQ(count_allocations([] { allocate(1); }), 2);  // The aligned bytes, and their owner.
  EXPECT_EQ(count_allocations([] {
              void* volatile memory = std::malloc(1);
              std::free(memory);
            }),
            1);
}

TEST(Allocations, NoneInALoopWithStateEvenWhenShapesAlternate) {
  Runner runner(compile(fibonacci({kUnknown}), kOnReference));
  const SteadyCall small(runner, {scalar(5), list({0}), list({1})});
  const SteadyCall large(runner, {scalar(6), list({0, 2}), list({1, 1})});
  EXPECT_EQ(count_allocations([&] {
              small();
              large();
              runner.reset();
              large();
            }),
            0);
  EXPECT_EQ(numbers(large.outputs), (Numbers{{8, 18}, {13, 29}, {6}}));
}

TEST(Allocations, NoneForAMisalignedInput) {
  Runner runner(compile(fibonacci({}), kOnReference));
  SteadyCall call(runner, {scalar(1), scalar(1), scalar(1)});
  const Tensor zeros(DataType::float32, {2});
  call.input_views[1].data = zeros.bytes().data() + 1;
  EXPECT_EQ(count_allocations(call), 0);
  EXPECT_EQ(numbers(call.outputs), (Numbers{{1}, {1}, {2}}));
}

TEST(Allocations, AnyThatFailsIsAnErrorThatLeavesTheRunnerUsable) {
  const Model model = fibonacci({kUnknown});
  const std::vector<Tensor> inputs{scalar(2), list({1}), list({2})};
  const std::vector<TensorView> views(inputs.begin(), inputs.end());
  std::size_t successes = 0;
  for (bool refused = true; refused && !HasFailure(); ++successes) {
    std::optional<Runner> runner;
    std::optional<ErrorCode> code;
    refused = refuse_allocation(successes, [&] {
      try {
        runner.emplace(compile(model, kOnReference)).run(views);
      } catch (const Error& error) {
        code = error.code();
      }
    });
    EXPECT_EQ(code, refused ? std::optional(ErrorCode::out_of_memory) : std::nullopt) << successes;
    if (!runner) continue;
    runner->reset();
    EXPECT_EQ(numbers(runner->run(views)), (Numbers{{3}, {5}, {2}})) << successes;
  }
  if (successes == 1) GTEST_SKIP() << "allocations cannot be refused under a sanitizer";
}

void expect_steady_on_cpu(const Model& model, std::size_t threads) {
  const Program program = compile(model, {.backends = {"cpu"}, .threads = threads});
  for (const NodePlacement& node : program.placement()) {
    EXPECT_EQ(node.backend, node.op == "DetectionPostProcess" ? "reference" : "cpu")
        << node.op << " '" << node.name << "' "
        << (node.refusals.empty() ? "" : node.refusals[0].reason);
  }
  Random random(1);
  std::vector<Tensor> inputs;
  for (const TensorInfo& input : model.inputs()) {
    inputs.push_back(random.tensor(input.type.dtype, input.default_shape));
  }
  Runner runner(program);
  const SteadyCall call(runner, inputs);
  EXPECT_EQ(count_allocations(call), 0);
}

TEST(Allocations, NoneInTheVisionModelsWhichRunOnCpu) {
  const std::filesystem::path folder = PINNACE_SHARED_MODELS "/vision";
  if (!exists(folder)) GTEST_SKIP() << folder << " is absent";
  int models = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".tflite") continue;
    ++models;
    const Model model = Model::load(entry.path());
    for (const std::size_t threads : {1, 2}) {
      SCOPED_TRACE(testing::Message() << entry.path().filename() << " on " << threads);
      expect_steady_on_cpu(model, threads);
    }
  }
  EXPECT_GT(models, 0);
}

}  // namespace
}  // namespace pinnace::test
