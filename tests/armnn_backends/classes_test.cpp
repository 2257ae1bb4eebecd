// The classes that a backend, or its own tests, use with no runtime.
#include "armnn/backends/MemCopyWorkload.hpp"
#include "backends/make_workload.hpp"
#include "spy.hpp"

namespace armnn::test {
namespace {

using Classes = Spy;
using testing::ElementsAre;

TEST(Registry, HoldsEachIdOnce) {
  BackendRegistry registry;
  const auto factory = [] { return IBackendInternalUniquePtr(); };
  const BackendRegistry::StaticRegistryInitializer initializer(registry, "B", factory);
  registry.Register("A", factory);
  EXPECT_THROW(registry.Register("A", factory), InvalidArgumentException);
  EXPECT_EQ(registry.GetBackendIdsAsString(), "A, B");
  registry.Deregister("A");
  EXPECT_THROW(registry.GetFactory("A"), InvalidArgumentException);
  EXPECT_EQ(registry.Size(), 1U);
}

struct OlderSupport final : ILayerSupport {
  bool IsDepthwiseConvolutionSupported(const TensorInfo&, const TensorInfo&,
                                       const DepthwiseConvolution2dDescriptor&,
                                       const TensorInfo& weights, const Optional<TensorInfo>& bias,
                                       Optional<std::string&>) const override {
    return weights.GetNumElements() == 9 && !bias;
  }
  bool IsConcatSupported(std::vector<const TensorInfo*> parts, const TensorInfo& whole,
                         const OriginsDescriptor&, Optional<std::string&>) const override {
    return parts.size() == 2 && whole.GetNumElements() == 9;
  }
};

TEST(LayerSupport, TheGeneralQuestionReachesTheFunctionOfTheLayer) {
  const OlderSupport support;
  const TensorInfo one = floats({1}), nine = floats({9});
  const DepthwiseConvolution2dDescriptor depthwise;
  const LayerType type = LayerType::DepthwiseConvolution2d;
  EXPECT_TRUE(support.IsLayerSupported(type, {one, one, nine, {}}, depthwise));
  EXPECT_FALSE(support.IsLayerSupported(type, {one, one, nine, one}, depthwise));
  EXPECT_TRUE(support.IsLayerSupported(LayerType::Concat, {one, one, nine}, OriginsDescriptor()));
  EXPECT_THROW(support.IsLayerSupported(type, {one}, depthwise), InvalidArgumentException);
  EXPECT_THROW(support.IsLayerSupported(type, {one, one, nine, {}}, NullDescriptor()),
               InvalidArgumentException);
  std::string reason;
  EXPECT_FALSE(
      support.IsLayerSupported(LayerType::Floor, {one, one}, NullDescriptor(), {}, {}, reason));
  EXPECT_EQ(reason, "it does not implement Floor");
}

TEST_F(Classes, ALayerIsAskedAboutInAnotherType) {
  accepted = {LayerType::FullyConnected};
  FullyConnectedDescriptor descriptor;
  descriptor.m_BiasEnabled = true;
  const IConnectableLayer& layer =
      *feed(network->AddFullyConnectedLayer(descriptor),
            {input({1, 2}), constant({2, 1}, {1, 2}), constant({1}, {3})}, {1, 1});
  std::string reason;
  EXPECT_TRUE(IWorkloadFactory::IsLayerSupported("Spy", layer, DataType::QAsymmU8, reason));
  std::vector<DataType> types;
  for (const TensorInfo& info : asked[LayerType::FullyConnected])
    types.push_back(info.GetDataType());
  EXPECT_THAT(types, ElementsAre(DataType::QAsymmU8, DataType::QAsymmU8, DataType::QAsymmU8,
                                 DataType::Signed32));
  EXPECT_FALSE(IWorkloadFactory::IsLayerSupported("Nobody", layer, {}, reason));
  EXPECT_EQ(reason, "the backend 'Nobody' is not registered");
}

TEST_F(Classes, EachHeldTensorIsInItsMemberOfTheQueueDescriptor) {
  const Floats numbers{0, 1, 2, 3};
  const auto tensor = [&](int index) { return ConstTensor(floats({1}), &numbers[index]); };
  const ConstTensor zero = tensor(0), one = tensor(1), two = tensor(2), three = tensor(3);
  LstmInputParams params;
  params.m_InputToForgetWeights = params.m_InputToCellWeights = params.m_InputToOutputWeights =
      &zero;
  params.m_RecurrentToForgetWeights = params.m_RecurrentToOutputWeights = &zero;
  params.m_ForgetGateBias = params.m_OutputGateBias = &zero;
  params.m_RecurrentToCellWeights = &one;
  params.m_CellBias = &two;
  params.m_ProjectionWeights = &three;
  LstmDescriptor descriptor;
  descriptor.m_CifgEnabled = descriptor.m_ProjectionEnabled = true;

  Floats got;
  const auto note = [&](std::initializer_list<const ConstTensorHandle*> handles) {
    for (const auto* handle : handles)
      got.push_back(handle ? *handle->GetConstTensor<float>() : -1);
  };
  make_work = [&](LayerType, const QueueDescriptor& queued, const WorkloadInfo&) {
    if (const auto* q = dynamic_cast<const LstmQueueDescriptor*>(&queued)) {
      note(
          {q->m_RecurrentToCellWeights, q->m_CellBias, q->m_ProjectionWeights, q->m_InputGateBias});
    } else if (const auto* norm = dynamic_cast<const BatchNormalizationQueueDescriptor*>(&queued)) {
      note({norm->m_Mean, norm->m_Variance, norm->m_Beta, norm->m_Gamma});
    }
    return Work();
  };
  IConnectableLayer* x = input({1});
  const auto factory = BackendRegistryInstance().GetFactory("Spy")()->CreateWorkloadFactory();
  for (const IConnectableLayer* layer :
       {feed(network->AddLstmLayer(descriptor, params), {x, x, x}, {1}),
        feed(network->AddBatchNormalizationLayer({}, zero, one, two, three), {x}, {1})}) {
    adapter::make_workload(*factory, adapter::Layer::of(*layer), {});
  }
  EXPECT_THAT(got, ElementsAre(1, 2, 3, -1, 0, 1, 2, 3));
}

TEST(MemCopy, SkipsThePaddingOfRows) {
  struct Padded final : PassthroughTensorHandle {
    using PassthroughTensorHandle::PassthroughTensorHandle;
    TensorShape GetStrides() const override { return {12, 4}; }
  };
  const TensorInfo info = floats({2, 2});
  Floats dense{1, 2, 3, 4}, padded(6, 9);
  PassthroughTensorHandle from(info, dense.data());
  Padded to(info, padded.data());
  MemCopyQueueDescriptor tensors;
  tensors.m_Inputs = {&from};
  EXPECT_THROW(CopyMemGenericWorkload(tensors, {{info}, {info}}), InvalidArgumentException);
  tensors.m_Outputs = {&to};
  CopyMemGenericWorkload(tensors, {{info}, {info}}).Execute();
  EXPECT_THAT(padded, ElementsAre(1, 2, 9, 3, 4, 9));
}

}  // namespace
}  // namespace armnn::test
