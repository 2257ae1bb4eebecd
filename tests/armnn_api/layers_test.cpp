// The layers and spellings that came after release 20.08, against values worked out by hand.

#include <Half.hpp>
#include <armnnDeserializer/IDeserializer.hpp>
#include <armnnSerializer/ISerializer.hpp>

#include "rig.hpp"

namespace armnn::test {
namespace {

/// Finishes the network with a layer, and runs it as built and as read back from its file.
void expect_gives(Rig& rig, IConnectableLayer* layer, const std::vector<IOutputSlot*>& sources,
                  const TensorShape& shape, const Floats& x, const Floats& expected) {
  if (layer) rig.output(Rig::make(layer, sources, floats(shape)));
  EXPECT_THAT(rig.run({x}), testing::Pointwise(testing::FloatNear(1e-5F), expected));

  const auto serializer = armnnSerializer::ISerializer::Create();
  serializer->Serialize(*rig.network);
  std::stringstream file;
  ASSERT_TRUE(serializer->SaveSerializedToStream(file));
  Rig again;
  again.network = armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(file);
  EXPECT_THAT(again.run({x}), testing::Pointwise(testing::FloatNear(1e-5F), expected));
}

IOutputSlot* integers(Rig& rig, const TensorShape& shape, const std::vector<int>& elements) {
  return rig.constant({shape, DataType::Signed32}, elements);
}

TEST(NewLayers, ConvolutionReadsWeightsAndBiasFromSlots) {
  Rig rig;
  Convolution2dDescriptor convolution;
  convolution.m_BiasEnabled = true;
  convolution.m_DataLayout = DataLayout::NHWC;
  expect_gives(rig, rig->AddConvolution2dLayer(convolution),
               {rig.input(floats({1, 1, 3, 1})), rig.constant(floats({1, 1, 2, 1}), {1, 10}),
                rig.constant(floats({1}), {100})},
               {1, 1, 2, 1}, {1, 2, 3}, {121, 132});
}

TEST(NewLayers, DepthwiseWeightsHaveTheirOutputsLast) {
  Rig rig;
  DepthwiseConvolution2dDescriptor depthwise;
  depthwise.m_DataLayout = DataLayout::NHWC;
  expect_gives(rig, rig->AddDepthwiseConvolution2dLayer(depthwise),
               {rig.input(floats({1, 1, 1, 2})), rig.constant(floats({1, 1, 1, 4}), {1, 2, 3, 4})},
               {1, 1, 1, 4}, {1, 10}, {1, 2, 30, 40});
}

TEST(NewLayers, FullyConnectedTakesComputedWeights) {
  Rig rig;
  FullyConnectedDescriptor dense;
  dense.m_ConstantWeights = false;
  IOutputSlot* x = rig.input(floats({2, 2}));
  expect_gives(rig, rig->AddFullyConnectedLayer(dense), {x, x}, {2, 2}, {1, 2, 3, 4},
               {7, 10, 15, 22});
}

TEST(NewLayers, BatchMatMul) {
  Rig rig;
  IOutputSlot* x = rig.input(floats({1, 2, 2}));
  expect_gives(rig, rig->AddBatchMatMulLayer({false, true}), {x, x}, {1, 2, 2}, {1, 2, 3, 4},
               {5, 11, 11, 25});
}

TEST(NewLayers, Convolution3d) {
  Rig rig;
  Convolution3dDescriptor convolution;
  convolution.m_PadFront = 1;
  expect_gives(rig, rig->AddConvolution3dLayer(convolution),
               {rig.input(floats({1, 2, 1, 1, 1})), rig.constant(floats({2, 1, 1, 1, 1}), {1, 10})},
               {1, 2, 1, 1, 1}, {1, 2}, {10, 21});
}

TEST(NewLayers, Pooling3d) {
  Rig rig;
  Pooling3dDescriptor pool;
  pool.m_PoolWidth = pool.m_PoolHeight = pool.m_StrideX = pool.m_StrideY = pool.m_StrideZ = 1;
  pool.m_PoolDepth = 2;
  expect_gives(rig, rig->AddPooling3dLayer(pool), {rig.input(floats({1, 1, 2, 1, 2}))},
               {1, 1, 1, 1, 2}, {1, 5, 3, 4}, {3, 5});
}

TEST(NewLayers, ElementwiseBinary) {
  using enum BinaryOperation;
  const std::pair<BinaryOperation, float> cases[] = {{Add, 9},     {Div, 3.5F}, {Maximum, 7},
                                                     {Minimum, 2}, {Mul, 14},   {Sub, 5},
                                                     {SqDiff, 25}, {Power, 49}, {FloorDiv, 3}};
  for (const auto& [operation, result] : cases) {
    Rig rig;
    expect_gives(rig, rig->AddElementwiseBinaryLayer(operation),
                 {rig.input(floats({1, 1})), rig.constant(floats({1}), {2})}, {1, 1}, {7},
                 {result});
  }
}

TEST(NewLayers, ElementwiseUnary) {
  using enum UnaryOperation;
  for (const auto& [operation, result] :
       {std::pair(Log, -0.693147F), {Sin, 0.479426F}, {Ceil, 1}}) {
    Rig rig;
    expect_gives(rig, rig->AddElementwiseUnaryLayer(operation), {rig.input(floats({1}))}, {1},
                 {0.5F}, {result});
  }
}

TEST(NewLayers, LogicalBinaryAndCast) {
  Rig rig;
  const TensorInfo mask({3}, DataType::Boolean);
  IOutputSlot* is_large = Rig::make(rig->AddComparisonLayer(ComparisonOperation::Greater),
                                    {rig.input(floats({3})), rig.constant(floats({1}), {2})}, mask);
  IOutputSlot* either = Rig::make(rig->AddLogicalBinaryLayer(LogicalBinaryOperation::LogicalOr),
                                  {is_large, rig.constant<std::uint8_t>(mask, {1, 0, 0})}, mask);
  expect_gives(rig, rig->AddCastLayer(), {either}, {3}, {1, 2, 3}, {1, 0, 1});
}

TEST(NewLayers, Shape) {
  Rig rig;
  IOutputSlot* shape =
      Rig::make(rig->AddShapeLayer(), {rig.input(floats({1, 3}))}, {{2}, DataType::Signed32});
  expect_gives(rig, rig->AddCastLayer(), {shape}, {2}, {0, 0, 0}, {1, 3});
}

TEST(NewLayers, Reduce) {
  Rig rig;
  ReduceDescriptor reduce;
  reduce.m_ReduceOperation = ReduceOperation::Prod;
  reduce.m_vAxis = {0};
  expect_gives(rig, rig->AddReduceLayer(reduce), {rig.input(floats({2, 2}))}, {2}, {1, 2, 3, 4},
               {3, 8});
}

TEST(NewLayers, ChannelShuffle) {
  Rig rig;
  expect_gives(rig, rig->AddChannelShuffleLayer({2, 1}), {rig.input(floats({1, 6}))}, {1, 6},
               {0, 1, 2, 3, 4, 5}, {0, 3, 1, 4, 2, 5});
}

TEST(NewLayers, MirroredPad) {
  Rig rig;
  expect_gives(rig, rig->AddPadLayer({{{2, 0}}, 0, PaddingMode::Reflect}), {rig.input(floats({3}))},
               {5}, {1, 2, 3}, {3, 2, 1, 2, 3});
}

TEST(NewLayers, BroadcastToAndTile) {
  Rig rig;
  IOutputSlot* rows = Rig::make(rig->AddBroadcastToLayer(BroadcastToDescriptor({2, 2})),
                                {rig.input(floats({2}))}, floats({2, 2}));
  expect_gives(rig, rig->AddTileLayer(TileDescriptor({1, 2})), {rows}, {2, 4}, {1, 2},
               {1, 2, 1, 2, 1, 2, 1, 2});
}

TEST(NewLayers, ReverseV2AndGatherNd) {
  Rig rig;
  IOutputSlot* reversed =
      Rig::make(rig->AddReverseV2Layer(), {rig.input(floats({2, 2})), integers(rig, {1}, {1})},
                floats({2, 2}));
  expect_gives(rig, rig->AddGatherNdLayer(), {reversed, integers(rig, {2, 2}, {1, 0, 0, 1})}, {2},
               {1, 2, 3, 4}, {4, 1});
}

TEST(NewLayers, ScatterNd) {
  Rig rig;
  expect_gives(
      rig, rig->AddScatterNdLayer(ScatterNdFunction::Sub),
      {rig.input(floats({3})), integers(rig, {1, 1}, {2}), rig.constant(floats({1}), {10})}, {3},
      {1, 2, 3}, {1, 2, -7});
}

TEST(NewLayers, UnidirectionalSequenceLstm) {
  // Every gate is a half, and with no activation the cell becomes (c + x) / 2.
  const Floats zero = {0}, one = {1};
  const ConstTensor none(floats({1, 1}), zero), same(floats({1, 1}), one), bias(floats({1}), zero);
  LstmInputParams p;
  p.m_InputToCellWeights = &same;
  p.m_InputToForgetWeights = p.m_InputToOutputWeights = p.m_RecurrentToForgetWeights = &none;
  p.m_RecurrentToCellWeights = p.m_RecurrentToOutputWeights = &none;
  p.m_ForgetGateBias = p.m_CellBias = p.m_OutputGateBias = &bias;
  UnidirectionalSequenceLstmDescriptor lstm;
  lstm.m_ActivationFunc = 0;

  Rig rig;
  IConnectableLayer* layer = rig->AddUnidirectionalSequenceLstmLayer(lstm, p);
  IOutputSlot* state = rig.constant(floats({1, 1}), zero);
  Rig::make(layer, {rig.input(floats({1, 2, 1})), state, state}, floats({1, 1}));
  layer->GetOutputSlot(1).SetTensorInfo(floats({1, 1}));
  layer->GetOutputSlot(2).SetTensorInfo(floats({1, 2, 1}));
  rig.output(&layer->GetOutputSlot(2));
  expect_gives(rig, nullptr, {}, {}, {8, 4}, {2, 2});
}

// Release 20.08 has this layer, but its CpuRef does not run it.
TEST(NewLayers, QuantizedLstm) {
  const auto byte = [](const TensorShape& shape) {
    return TensorInfo(shape, DataType::QAsymmU8, 0x1p-7F, 128);
  };
  const TensorInfo state_info = byte({1, 1}), cell_info({1, 1}, DataType::QSymmS16, 0x1p-11F);
  // For the gates input, forget, cell and output, no two alike.
  const std::uint8_t from_x[] = {224, 64, 255, 160}, from_state[] = {96, 208, 48, 240};
  const int biases[] = {4096, 16384, -8192, -12288};
  std::vector<ConstTensor> t;
  for (int gate = 0; gate < 4; ++gate) {
    t.emplace_back(state_info, &from_x[gate]);
    t.emplace_back(state_info, &from_state[gate]);
    t.emplace_back(TensorInfo({1}, DataType::Signed32, 0x1p-14F), &biases[gate]);
  }
  QuantizedLstmInputParams p;
  const auto set = [&](std::size_t gate, auto& x, auto& state, auto& bias) {
    x = &t[3 * gate];
    state = &t[3 * gate + 1];
    bias = &t[3 * gate + 2];
  };
  set(0, p.m_InputToInputWeights, p.m_RecurrentToInputWeights, p.m_InputGateBias);
  set(1, p.m_InputToForgetWeights, p.m_RecurrentToForgetWeights, p.m_ForgetGateBias);
  set(2, p.m_InputToCellWeights, p.m_RecurrentToCellWeights, p.m_CellBias);
  set(3, p.m_InputToOutputWeights, p.m_RecurrentToOutputWeights, p.m_OutputGateBias);

  Rig rig;
  IConnectableLayer* layer = rig->AddQuantizedLstmLayer(p);
  rig.output(Rig::make(layer, {rig.input(state_info), rig.input(cell_info), rig.input(state_info)},
                       cell_info));
  layer->GetOutputSlot(1).SetTensorInfo(state_info);
  rig.output(&layer->GetOutputSlot(1));
  rig.load();
  std::uint8_t x = 224, state = 64;  // 0.75 and -0.5
  std::int16_t cell = 2048;          // 1
  ASSERT_EQ(rig.runtime->EnqueueWorkload(
                rig.id, {{0, {state_info, &x}}, {1, {cell_info, &cell}}, {2, {state_info, &state}}},
                {{0, {cell_info, &cell}}, {1, {state_info, &state}}}),
            Status::Success);
  // The gates' sums are 0.9375, 0.3125, 0.5566 and -1, so the gates are 0.7186, 0.5775, 0.5055 and
  // 0.2689. The cell is 0.5775 + 0.7186 * 0.5055, and the state 0.2689 times its tanh.
  EXPECT_NEAR(cell, 0.9407 * 2048, 2);
  EXPECT_NEAR(state, 128 + 0.1978 * 128, 1);
}

TEST(NewLayers, CpuAccAloneRunsALargeProductInFloat16) {
  constexpr unsigned kSide = 512;
  const TensorInfo row({1, kSide}, DataType::Float16);
  Rig rig;
  IOutputSlot* weights = rig.constant({{kSide, kSide}, DataType::Float16},
                                      std::vector<Half>(std::size_t{kSide} * kSide, 0.25F));
  rig.output(Rig::make(rig->AddFullyConnectedLayer({}), {rig.input(row), weights}, row));
  rig.load();
  std::vector<Half> x(kSide, -0.5F), y(kSide);
  x[0] += 4;
  ASSERT_EQ(rig.runtime->EnqueueWorkload(rig.id, {{0, {row, x}}}, {{0, {row, y.data()}}}),
            Status::Success);
  EXPECT_THAT(Floats(y.begin(), y.end()), testing::Each(-63));
}

TEST(NewLayers, AnInputSlotMayOverrideItsSource) {
  Rig rig;
  IConnectableLayer* transpose = rig->AddTransposeLayer(PermutationVector({1, 0}));
  transpose->GetInputSlot(0).SetTensorInfo(floats({2, 2}));
  expect_gives(rig, transpose, {rig.input(floats({4}))}, {2, 2}, {1, 2, 3, 4}, {1, 3, 2, 4});
}

TEST(NewLayers, WhatNoBackendRunsIsRefusedByName) {
  Rig rig;
  rig.output(
      Rig::make(rig->AddStandInLayer({1, 1}, "mystery"), {rig.input(floats({1}))}, floats({1})));
  EXPECT_REFUSED(rig.optimize(), InvalidArgumentException, "mystery");

  Rig merging;
  IOutputSlot* x = merging.input(floats({1}));
  merging.output(Rig::make(merging->AddMergeLayer(), {x, x}, floats({1})));
  EXPECT_REFUSED(merging.optimize(), InvalidArgumentException, "Merge");

  Rig fusing;
  x = fusing.input(floats({1}));
  fusing.output(Rig::make(fusing->AddFusedLayer({4, 1}, "three"), {x, x, x, x}, floats({1})));
  EXPECT_REFUSED(fusing.optimize(), InvalidArgumentException, "Fused layer 'three'");
}

TEST(NewLayers, ACycleIsRefused) {
  Rig rig;
  IConnectableLayer* sum = rig->AddAdditionLayer("loop");
  rig.output(Rig::make(sum, {rig.input(floats({1})), &sum->GetOutputSlot(0)}, floats({1})));
  EXPECT_REFUSED(rig.optimize(), GraphValidationException, "'loop' depends on a cycle");
}

}  // namespace
}  // namespace armnn::test
