// Backends on Arm NN's classes, as an application of its API uses them.
#include <cstdlib>
#include <thread>

#include "spy.hpp"

namespace armnn::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

TEST_F(Spy, IsCalledInTheOrderOfArmNN) {
  creation.m_EnableGpuProfiling = true;
  IConnectableLayer* x = input({2});
  output(sum(sum(x, constant({2}, {10, 20}), "first"), x, "second"));
  load();
  EXPECT_THAT(run({{1, 2}}), ElementsAre(12, 24));
  EXPECT_THAT(run({{3, 4}}), ElementsAre(16, 28));
  runtime->UnloadNetwork(id);
  log.emplace_back("unloaded");
  runtime.reset();
  // The tensors are x, the constant and the two sums.
  EXPECT_EQ(log, (std::vector<std::string>{"Context with profiling",
                                           "BeforeLoad",
                                           "Create Addition",
                                           "Create Addition",
                                           "AfterWorkloadsCreated",
                                           "Allocate 1",
                                           "Manage 0",
                                           "Manage 2",
                                           "Manage 3",
                                           "Allocate 2",
                                           "Allocate 0",
                                           "Allocate 3",
                                           "Configure first",
                                           "Configure second",
                                           "AfterLoad",
                                           "Acquire",
                                           "Execute first",
                                           "Execute second",
                                           "AfterEnqueue",
                                           "Execute first",
                                           "Execute second",
                                           "AfterEnqueue",
                                           "BeforeUnload",
                                           "Release",
                                           "AfterUnload",
                                           "unloaded",
                                           "~Context"}));
}

TEST_F(Spy, SharesANetworkWithAnotherBackend) {
  IConnectableLayer* x = input({3});
  output(sum(relu(sum(x, x, "first")), x, "second"));
  load({"Spy", Compute::CpuRef});
  EXPECT_THAT(run({{-1, 0, 2}}), ElementsAre(-1, 0, 6));
  EXPECT_THAT(log, testing::IsSupersetOf({"Execute first", "Execute second"}));
  EXPECT_THAT(log, Contains("BeforeLoad").Times(1));
}

TEST_F(Spy, HearsNothingOfANetworkThatItHasNoPartIn) {
  output(relu(input({1})));
  load({"Spy", Compute::CpuRef});
  EXPECT_THAT(run({{-1}}), ElementsAre(0));
  runtime.reset();
  EXPECT_THAT(log, ElementsAre("Context", "~Context"));
}

TEST_F(Spy, ItsReasonIsInTheErrorOfOptimize) {
  output(relu(input({1})));
  EXPECT_THAT([&] { load(); },
              ThrowsMessage<InvalidArgumentException>(HasSubstr("Spy: Activation: not today")));
}

TEST_F(Spy, GetsTheNewerSpellingOfASumIfItTakesThat) {
  accepted.insert(LayerType::ElementwiseBinary);
  output(sum(input({1}), input({1})));
  load();
  EXPECT_THAT(run({{1}, {2}}), ElementsAre(3));
  EXPECT_THAT(log, Contains("Create ElementwiseBinary"));
}

TEST_F(Spy, ALayerWithNoWorkloadMovesOnAlone) {
  accepted.insert(LayerType::Activation);
  make_work = [](LayerType type, const QueueDescriptor& tensors, const WorkloadInfo& info) {
    return type == LayerType::Addition ? sum_or_clamp(type, tensors, info) : Work();
  };
  output(relu(sum(input({2}), input({2}))));
  load({"Spy", Compute::CpuRef});
  EXPECT_THAT(run({{1, 2}, {-5, 5}}), ElementsAre(0, 7));
  EXPECT_THAT(log, Contains("Execute sum"));
  EXPECT_THAT([&] { load(); },
              ThrowsMessage<InvalidArgumentException>(HasSubstr("no workload for Activation")));
}

TEST_F(Spy, AWorkloadThatThrowsFailsThatRunAlone) {
  bool is_broken = true;
  make_work = [&](LayerType type, const QueueDescriptor& tensors,
                  const WorkloadInfo& info) -> Work {
    return [&, work = sum_or_clamp(type, tensors, info)] {
      is_broken ? throw TimeoutException("too slow") : work();
    };
  };
  output(sum(input({1}), input({1})));
  load();
  EXPECT_THAT(run({{1}, {2}}), ElementsAre());
  is_broken = false;
  EXPECT_THAT(run({{1}, {2}}), ElementsAre(3));
}

TEST_F(Spy, WithoutItsDeviceItIsPassedOver) {
  has_device = false;
  output(sum(input({1}), input({1})));
  load({"Spy", Compute::CpuRef});
  EXPECT_THAT(run({{1}, {2}}), ElementsAre(3));
  EXPECT_THAT(messages, Contains(HasSubstr("no device is plugged in")));
  EXPECT_THAT(runtime->GetDeviceSpec().GetSupportedBackends(), Not(Contains(BackendId("Spy"))));
}

TEST_F(Spy, TensorsThatCannotBeMappedAreCopied) {
  can_map = false;
  output(sum(input({2}), constant({2}, {10, 20})));
  load();
  EXPECT_THAT(run({{1, 2}}), ElementsAre(11, 22));
}

TEST_F(Spy, GetsItsModelOptionsWithTheirTypes) {
  OptimizerOptionsOpaque options;
  options.AddModelOption({"Spy", {{"Fast", true}, {"Level", -1}, {"Cores", 2U}, {"Gain", 3.0F}}});
  options.AddModelOption(
      {"Spy", {{"Tiny", 1.17e-7F}, {"Path", "a \"b\"\\=c"}, {"Word", "true"}, {"None", ""}}});
  output(sum(input({1}), input({1})));
  load({"Spy"}, options);
  std::map<std::string, BackendOptions::Var> got;
  ParseOptions(
      model_options, "Spy",
      [&](const std::string& name, const BackendOptions::Var& value) { got.emplace(name, value); });
  EXPECT_TRUE(got.at("Fast").AsBool());
  EXPECT_EQ(got.at("Level").AsInt(), -1);
  EXPECT_EQ(got.at("Cores").AsUnsignedInt(), 2U);
  EXPECT_EQ(got.at("Gain").AsFloat(), 3.0F);
  EXPECT_EQ(got.at("Tiny").AsFloat(), 1.17e-7F);
  EXPECT_EQ(got.at("Path").AsString(), "a \"b\"\\=c");
  EXPECT_EQ(got.at("Word").AsString(), "true");
  EXPECT_EQ(got.at("None").AsString(), "");
}

TEST_F(Spy, GetsTheWeightsOfAConvolution) {
  accepted = {LayerType::Convolution2d};
  Convolution2dDescriptor descriptor;
  descriptor.m_StrideX = 2;
  descriptor.m_StrideY = 1;
  descriptor.m_DataLayout = DataLayout::NHWC;
  output(feed(network->AddConvolution2dLayer(descriptor),
              {input({1, 1, 4, 1}), constant({1, 1, 2, 1}, {5, 7})}, {1, 1, 2, 1}));
  make_work = [](LayerType, const QueueDescriptor& tensors, const WorkloadInfo&) -> Work {
    return [queued = dynamic_cast<const Convolution2dQueueDescriptor&>(tensors)] {
      const float* x = elements_of(queued.m_Inputs[0]);
      EXPECT_EQ(queued.m_Bias, nullptr);
      // One weight is read as older backends do, and one as newer ones do.
      for (unsigned i = 0; i < 2; ++i, x += queued.m_Parameters.m_StrideX) {
        elements_of(queued.m_Outputs[0])[i] = x[0] * queued.m_Weight->GetConstTensor<float>()[0] +
                                              x[1] * elements_of(queued.m_Inputs[1])[1];
      }
    };
  };
  load();
  EXPECT_THAT(run({{1, 2, 3, 4}}), ElementsAre(19, 43));
  const std::vector<TensorInfo>& infos = asked[LayerType::Convolution2d];
  ASSERT_EQ(infos.size(), 4U);
  EXPECT_EQ(infos[0].GetShape(), TensorShape({1, 1, 4, 1}));
  EXPECT_FALSE(infos[1].IsConstant());
  EXPECT_TRUE(infos[2].IsConstant());
  EXPECT_EQ(infos[3], TensorInfo());
}

TEST_F(Spy, ComputedWeightsNeedACapability) {
  accepted = {LayerType::FullyConnected};
  FullyConnectedDescriptor descriptor;
  descriptor.m_ConstantWeights = false;
  descriptor.m_TransposeWeightMatrix = true;
  output(feed(network->AddFullyConnectedLayer(descriptor), {input({1, 2}), input({3, 2})}, {1, 3}));
  EXPECT_THAT([&] { load(); },
              ThrowsMessage<InvalidArgumentException>(HasSubstr("NonConstWeights")));
  capabilities.AddOption({"NonConstWeights", true});
  load();
  EXPECT_THAT(log, Contains("Create FullyConnected"));
}

TEST_F(Spy, GetsTheOriginsOfAConcatenation) {
  accepted = {LayerType::Concat};
  const std::vector<TensorShape> shapes{{2, 1}, {2, 3}};
  output(feed(
      network->AddConcatLayer(CreateDescriptorForConcatenation(shapes.begin(), shapes.end(), 1)),
      {input(shapes[0]), input(shapes[1])}, {2, 4}));
  std::vector<std::vector<unsigned>> origins;
  make_work = [&](LayerType, const QueueDescriptor& tensors, const WorkloadInfo&) -> Work {
    for (const auto& view : dynamic_cast<const ConcatQueueDescriptor&>(tensors).m_ViewOrigins)
      origins.push_back(view.m_Origin);
    return [] {};
  };
  load();
  EXPECT_THAT(origins, ElementsAre(ElementsAre(0, 0), ElementsAre(0, 1)));
}

struct PlainAllocator final : ICustomAllocator {
  explicit PlainAllocator(MemorySource given) : source(given) {}

  void* allocate(std::size_t size, std::size_t) override { return std::malloc(size); }
  void free(void* memory) override { std::free(memory); }
  MemorySource GetMemorySourceType() override { return source; }

  MemorySource source;
};

TEST_F(Spy, FindsItsCustomAllocatorInTheRegistry) {
  output(sum(input({1}), input({1})));
  creation.m_CustomAllocatorMap["Spy"] = std::make_shared<PlainAllocator>(MemorySource::Malloc);
  load();
  EXPECT_EQ(BackendRegistryInstance().GetAllocators(),
            (std::unordered_map(creation.m_CustomAllocatorMap.begin(),
                                creation.m_CustomAllocatorMap.end())));
  runtime.reset();
  EXPECT_TRUE(BackendRegistryInstance().GetAllocators().empty());
  creation.m_CustomAllocatorMap["Spy"] = std::make_shared<PlainAllocator>(MemorySource::Gralloc);
  EXPECT_THAT([&] { load(); },
              ThrowsMessage<InvalidArgumentException>(HasSubstr("it is not Malloc")));
}

using Dynamic = Spy;

TEST_F(Dynamic, IsRegisteredForAsLongAsARuntimeHasIt) {
  creation.m_DynamicBackendsPath = EXAMPLE_BACKENDS;
  IRuntimePtr other = IRuntime::Create(creation);
  output(relu(sum(input({2, 3}), input({2, 3}))));
  load({"Adder", "Fuser"});
  other.reset();
  EXPECT_THAT(run({{1, 2, 3, 4, 5, 6}, {1, -9, 1, 1, -9, 1}}), ElementsAre(2, 0, 4, 5, 0, 7));
  EXPECT_TRUE(BackendRegistryInstance().IsBackendRegistered("Adder"));
  runtime.reset();
  EXPECT_FALSE(BackendRegistryInstance().IsBackendRegistered("Adder"));
}

TEST_F(Dynamic, YieldsToOneThatIsRegisteredAlready) {
  BackendRegistryInstance().Register("Adder", BackendRegistryInstance().GetFactory("Spy"));
  creation.m_DynamicBackendsPath = EXAMPLE_BACKENDS;
  output(sum(input({1}), input({1})));
  load({"Adder"});
  runtime.reset();
  EXPECT_THAT(log, Contains("Create Addition"));
  EXPECT_TRUE(BackendRegistryInstance().IsBackendRegistered("Adder"));
  BackendRegistryInstance().Deregister("Adder");
}

TEST_F(Dynamic, ThreadsTakeTurnsWithItsTensors) {
  creation.m_DynamicBackendsPath = EXAMPLE_BACKENDS;
  IConnectableLayer* x = input({500});
  output(sum(sum(x, x, "first"), x, "second"));
  load({"Adder"});
  const auto triple = [&](float number) {
    const auto memory = runtime->CreateWorkingMemHandle(id);
    const Floats given(500, number);
    for (int i = 0; i < 50; ++i) {
      Floats got(500);
      runtime->Execute(*memory, {{0, ConstTensor(floats({500}), given)}},
                       {{0, Tensor(floats({500}), got.data())}});
      ASSERT_EQ(got, Floats(500, 3 * number));
    }
  };
  const std::jthread one(triple, 1.0F), two(triple, 2.0F);
}

}  // namespace
}  // namespace armnn::test
