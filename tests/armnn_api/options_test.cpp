#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iterator>

#include "rig.hpp"

namespace armnn::test {
namespace {

TEST(Backends, ALayerGoesToTheFirstThatRunsIt) {
  Rig rig(Rig::with_plugins());
  rig.add_squared_sum();
  rig.backends = {"Nowhere", "sample", Compute::CpuRef};
  rig.options.AddModelOption({"Nowhere", {{"Anything", 1}}});
  const std::string drawing = rig.drawing();
  EXPECT_THAT(drawing, HasSubstr("sum\\nsample"));
  EXPECT_THAT(drawing, HasSubstr("square\\nCpuRef"));
  EXPECT_THAT(rig.messages, ElementsAre("WARNING: there is no backend 'Nowhere'"));
  EXPECT_THAT(rig.run({{1, 2, 3}, {1, 1, 1}}), ElementsAre(4, 9, 16));
}

TEST(Backends, OptimizeFailsIfNoListedOneRunsALayer) {
  Rig rig(Rig::with_plugins());
  rig.add_squared_sum();
  rig.backends = {"sample"};
  EXPECT_REFUSED(rig.optimize(), InvalidArgumentException, "layer 'square'; sample: ");
  EXPECT_THAT(rig.messages, ElementsAre(testing::StartsWith("ERROR: no listed backend can run")));
  rig.backends = {};
  EXPECT_REFUSED(rig.optimize(), InvalidArgumentException, "none of the preferred backends");
}

TEST(Backends, OnlyASmallLayerThatCpuAccLacksMayFallBack) {
  const auto product_of = [](unsigned count, std::vector<BackendId> backends) {
    Rig rig;
    rig.backends = std::move(backends);
    ReduceDescriptor product;
    product.m_ReduceOperation = ReduceOperation::Prod;
    rig.output(
        Rig::make(rig->AddReduceLayer(product, "all"), {rig.input(floats({count}))}, floats({1})));
    return rig.drawing();
  };
  EXPECT_THAT(product_of(1000, {"CpuAcc"}), HasSubstr("all\\nCpuRef"));
  EXPECT_REFUSED(product_of(2'000'000, {"CpuAcc"}), InvalidArgumentException,
                 "Reduce of layer 'all'; CpuAcc: ");
  EXPECT_THAT(product_of(2'000'000, {"CpuAcc", "CpuRef"}), HasSubstr("all\\nCpuRef"));
}

TEST(Backends, AHintPutsAListedOneFirst) {
  Rig rig;
  rig.add_squared_sum();
  rig.sum->BackendSelectionHint(BackendId("CpuRef"));
  EXPECT_THAT(rig.drawing(), Not(HasSubstr("CpuRef")));
  EXPECT_THAT(rig.log.take(), HasSubstr("the hint for layer 'sum' has no effect"));
  rig.backends = {"CpuAcc", "CpuRef"};
  EXPECT_THAT(rig.drawing(),
              testing::AllOf(HasSubstr("sum\\nCpuRef"), HasSubstr("square\\nCpuAcc")));
}

TEST(Backends, AnUndefinedOneIsNoHint) {
  Rig rig;
  rig.add_squared_sum();
  rig.sum->SetBackendId(BackendId());
  rig.optimize();
  EXPECT_THAT(rig.messages, IsEmpty());
}

TEST(Backends, NamesStayTextInADrawing) {
  Rig rig;
  rig.output(Rig::make(rig->AddFloorLayer("a\"]; b\\"), {rig.input(floats({1}))}, floats({1})));
  EXPECT_THAT(rig.drawing(), HasSubstr(R"(a\"]; b\\\nCpuAcc"];)"));
}

TEST(Options, WrongOnesAreErrors) {
  const std::pair<BackendOptions, const char*> cases[] = {
      {{"CpuAcc", {{"FastMath", true}}}, "there are FastMathEnabled, "},
      {{"CpuRef", {{"NumberOfThreads", 2U}}}, "no such option"},
      {{"CpuACC", {{"FastMathEnabled", true}}}, "no such backend"},
      {{"CpuAcc", {{"FastMathEnabled", "yes"}}}, "is a string, not a bool"},
      {{"CpuAcc", {{"NumberOfThreads", -1}}}, "from 0 to 256, not -1"},
      {{"GpuAcc", {{"TuningLevel", 4}}}, "'TuningLevel' of 'GpuAcc': it is from 0 to 3"},
      {{"CpuAcc", {{"MemoryOptimizerStrategy", "Best"}}}, "not 'Best'"}};
  for (const auto& each : cases) {
    IRuntime::CreationOptions creation;
    creation.m_BackendOptions = {each.first};
    EXPECT_REFUSED(IRuntime::Create(creation), InvalidArgumentException, each.second);
    Rig rig;
    rig.add_squared_sum();
    rig.options.AddModelOption(each.first);
    EXPECT_REFUSED(rig.optimize(), InvalidArgumentException, each.second);
  }
  EXPECT_REFUSED(INetwork::Create({{"CpuAcc", {{"Turbo", true}}}}), InvalidArgumentException,
                 "'Turbo'");
  IRuntime::CreationOptions guarded;
  guarded.m_ProtectedMode = true;
  EXPECT_REFUSED(IRuntime::Create(guarded), InvalidArgumentException, "protected mode");
}

TEST(Options, IdleOnesGetANoticeUnlessTheyAskForNothing) {
  Rig rig;
  rig.add_squared_sum();
  rig.options.AddModelOption(
      {"GpuAcc",
       {{"FastMathEnabled", false}, {"MLGOTuningFilePath", ""}, {"CachedFileDescriptor", -1}}});
  rig.optimize();
  EXPECT_THAT(rig.messages, IsEmpty());
  rig.options.AddModelOption({"GpuAcc", {{"MLGOTuningFilePath", "gemm.mlgo"}}});
  rig.optimize();
  EXPECT_THAT(rig.messages,
              ElementsAre("WARNING: the option 'MLGOTuningFilePath' of 'GpuAcc' has no effect"));
  EXPECT_THAT(rig.log.take(), HasSubstr("Warning: the option 'MLGOTuningFilePath'"));
}

TEST(Options, APluginGetsItsOwn) {
  Rig rig(Rig::with_plugins());
  rig.add_squared_sum();
  rig.backends = {"sample", "CpuAcc"};
  rig.options.AddModelOption({"sample", {{"fuse", "perhaps"}}});
  EXPECT_REFUSED(rig.optimize(), InvalidArgumentException, "'fuse' is 'yes' or 'no'");
}

constexpr unsigned kSide = 32, kDepth = 64;

Floats ramp(unsigned count) {
  Floats values(count);
  for (unsigned i = 0; i < count; ++i) values[i] = static_cast<float>(i % 37) / 64 - 0.3F;
  return values;
}

/// Runs one 3 x 3 convolution on an image that has one NaN.
Floats convolve(Rig& rig) {
  Convolution2dDescriptor convolution;
  convolution.m_DataLayout = DataLayout::NHWC;
  rig.output(Rig::make(rig->AddConvolution2dLayer(convolution),
                       {rig.input(floats({1, kSide, kSide, kDepth})),
                        rig.constant(floats({kDepth, 3, 3, kDepth}), ramp(kDepth * 9 * kDepth))},
                       floats({1, kSide - 2, kSide - 2, kDepth})));
  Floats image = ramp(kSide * kSide * kDepth);
  image[(kSide + 1) * kDepth] = NAN;
  return rig.run({image});
}

TEST(Options, FastMathAllowsWinogradsMethod) {
  const auto spoiled = [](bool fast) {
    Rig rig;
    if (fast) rig.options.AddModelOption({"CpuAcc", {{"FastMathEnabled", true}}});
    return std::ranges::count_if(convolve(rig), [](float value) { return std::isnan(value); });
  };
  // Four windows cover that pixel. The method spreads it over a tile.
  EXPECT_EQ(spoiled(false), 4 * kDepth);
  EXPECT_GT(spoiled(true), 4 * kDepth);
}

TEST(Options, NumberOfThreadsSizesThePool) {
  const auto threads_after = [](unsigned count) {
    Rig rig;
    rig.options.AddModelOption({"CpuAcc", {{"NumberOfThreads", count}}});
    convolve(rig);
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process, which has no pool yet.
  EXPECT_EXIT(std::_Exit(static_cast<int>(threads_after(1))), testing::ExitedWithCode(1), "");
  EXPECT_EXIT(std::_Exit(static_cast<int>(threads_after(5))), testing::ExitedWithCode(5), "");
}

/// It ignores the alignment, as many do.
struct CountingAllocator : ICustomAllocator {
  void* allocate(std::size_t size, std::size_t /*alignment*/) override {
    total += size;
    ++live;
    char* block = new char[size + 1];
    return block + 1;
  }
  void free(void* memory) override {
    --live;
    delete[] (static_cast<char*>(memory) - 1);
  }
  MemorySource GetMemorySourceType() override { return MemorySource::Malloc; }

  std::size_t total = 0;
  int live = 0;
};

TEST(Options, AMemoryStrategySetsWhatACustomAllocatorIsAskedFor) {
  constexpr unsigned kCount = 10'000, kLayers = 8;
  const auto tensors_under = [&](const char* strategy) {
    const auto allocator = std::make_shared<CountingAllocator>();
    IRuntime::CreationOptions creation;
    creation.m_CustomAllocatorMap = {{"CpuAcc", allocator}};
    creation.m_BackendOptions = {{"CpuAcc", {{"MemoryOptimizerStrategy", strategy}}}};
    Rig rig(creation);
    IOutputSlot* x = rig.input(floats({kCount}));
    for (unsigned i = 0; i < kLayers; ++i)
      x = Rig::make(rig->AddSoftmaxLayer({}), {x}, floats({kCount}));
    rig.output(x);
    EXPECT_THAT(rig.run({Floats(kCount)}), testing::Each(testing::FloatEq(1.0F / kCount)));
    rig.runtime->UnloadNetwork(rig.id);
    EXPECT_EQ(allocator->live, 0);
    return allocator->total / (kCount * sizeof(float));
  };
  // A runner has room for its input and its output too.
  EXPECT_LE(tensors_under("SingleAxisPriorityList"), 4);
  EXPECT_EQ(tensors_under("ConstantMemoryStrategy"), kLayers + 1);
}

TEST(Options, ShapesAreInferredOnlyOnRequest) {
  for (const bool by_name : {false, true}) {
    Rig rig;
    rig.output(Rig::make(rig->AddMeanLayer({{0}, false}, "mean"), {rig.input(floats({2, 3}))},
                         unshaped()));
    EXPECT_REFUSED(rig.optimize(), LayerValidationException, "Mean layer 'mean' is not specified");
    if (by_name) rig.options.AddModelOption({"ShapeInferenceMethod", {{"InferAndValidate", true}}});
    if (!by_name) rig.options.SetShapeInferenceMethod(ShapeInferenceMethod::InferAndValidate);
    EXPECT_THAT(rig.run({{1, 2, 3, 3, 4, 5}}), ElementsAre(2, 3, 4));
    EXPECT_EQ(rig.runtime->GetOutputTensorInfo(rig.id, 0).GetShape(), TensorShape({3}));
  }
}

TEST(Options, DimensionsOf1AreOverlookedOnlyOnRequest) {
  for (const bool by_name : {false, true}) {
    Rig rig;
    rig.output(Rig::make(rig->AddFloorLayer(), {rig.input(floats({2}))}, floats({1, 2, 1})));
    EXPECT_REFUSED(rig.optimize(), LayerValidationException, "needs AllowExpandedDims");
    if (by_name) rig.options.AddModelOption({"AllowExpandedDims", {{"AllowExpandedDims", true}}});
    if (!by_name) rig.options.SetAllowExpandedDims(true);
    EXPECT_THAT(rig.run({{1.5F, 2.5F}}), ElementsAre(1, 2));
  }
}

}  // namespace
}  // namespace armnn::test
