#include <armnn/BackendHelper.hpp>
#include <armnn/BackendRegistry.hpp>
#include <armnn/LayerSupport.hpp>
#include <armnn/backends/WorkloadFactory.hpp>

#include "rig.hpp"

namespace armnn::test {
namespace {

TEST(LayerSupport, ItAnswersAsOptimizeWould) {
  ReduceDescriptor product;
  product.m_ReduceOperation = ReduceOperation::Prod;
  const TensorInfo many = floats({2'000'000}), one = floats({1});
  LayerSupportHandle fast = GetILayerSupportByBackendId(Compute::CpuAcc);
  std::string reason;
  EXPECT_TRUE(fast.IsReduceSupported(floats({9}), one, product));
  EXPECT_FALSE(fast.IsReduceSupported(many, one, product, reason));
  EXPECT_THAT(reason, testing::StartsWith("Reduce: "));
  EXPECT_TRUE(GetILayerSupportByBackendId("CpuRef").IsReduceSupported(many, one, product));
}

TEST(LayerSupport, ItChecksTheTensors) {
  const LayerSupportHandle fast = GetILayerSupportByBackendId("CpuAcc");
  Convolution2dDescriptor convolution;
  convolution.m_BiasEnabled = true;
  const TensorInfo image = floats({1, 2, 5, 5}), result = floats({1, 4, 3, 3}), four = floats({4}),
                   x = floats({2, 3});
  std::string reason;
  EXPECT_TRUE(
      fast.IsConvolution2dSupported(image, result, convolution, floats({4, 2, 3, 3}), four, reason))
      << reason;
  EXPECT_FALSE(fast.IsConvolution2dSupported(image, result, convolution, floats({4, 2, 2, 2}), four,
                                             reason));
  EXPECT_THAT(reason, HasSubstr("is declared as"));
  EXPECT_TRUE(
      fast.IsDepthwiseConvolutionSupported(image, result, {}, floats({1, 3, 3, 4}), {}, reason))
      << reason;
  EXPECT_TRUE(
      fast.IsBatchNormalizationSupported(result, result, four, four, four, four, {}, reason))
      << reason;
  EXPECT_TRUE(fast.IsElementwiseBinarySupported(x, x, x, BinaryOperation::Add, reason)) << reason;
  EXPECT_TRUE(fast.IsStackSupported({&x, &x}, floats({2, 2, 3}), {0, 2, x.GetShape()}, reason))
      << reason;
  EXPECT_TRUE(fast.IsConvertFp32ToFp16Supported(x, {{2, 3}, DataType::Float16}, reason)) << reason;
  EXPECT_TRUE(fast.IsResizeBilinearSupported(image, floats({1, 2, 7, 9}), reason)) << reason;
  EXPECT_TRUE(fast.IsInputSupported(x, reason)) << reason;
  EXPECT_FALSE(fast.IsInputSupported({{2, 3}, DataType::BFloat16}));
  EXPECT_FALSE(fast.IsStandInSupported({&x}, {&x}, {1, 1}));
  EXPECT_FALSE(fast.IsLayerSupported(LayerType::Addition, {x}, NullDescriptor()));
}

TEST(LayerSupport, AnUnknownBackendSupportsNothing) {
  const TensorInfo x = floats({2});
  EXPECT_FALSE(GetILayerSupportByBackendId("Nowhere").IsBackendRegistered());
  char reason[12] = "";
  EXPECT_FALSE(IsFloorSupported("Nowhere", x, x, reason, sizeof reason));
  EXPECT_STREQ(reason, "there is no");
  EXPECT_FALSE(HasCapability("NonConstWeights", BackendId("Nowhere")));
}

TEST(LayerSupport, TheRegistryHasTheBuiltInBackends) {
  EXPECT_EQ(BackendRegistryInstance().GetBackendIdsAsString(), "CpuAcc, CpuRef, GpuAcc");
  const BackendId fast = Compute::CpuAcc;
  EXPECT_TRUE(GetCapability("NonConstWeights", fast).value().GetValue().AsBool());
  EXPECT_TRUE(HasCapability("ProtectedContentAllocation", fast));
  EXPECT_FALSE(HasMatchingCapability({"ProtectedContentAllocation", true}, fast));
  EXPECT_TRUE(HasMatchingCapability({"HasFp16", true}, fast));
  EXPECT_FALSE(HasMatchingCapability({"HasFp16", "true"}, fast));

  Rig rig;
  rig.add_squared_sum();
  std::string reason;
  EXPECT_TRUE(IWorkloadFactory::IsLayerSupported(fast, *rig.sum, {}, reason)) << reason;
}

}  // namespace
}  // namespace armnn::test
