#pragma once

// A network for each kind of layer that release 20.08 can run.

#include <map>
#include <utility>

#include "trial.hpp"

class Layers {
 public:
  Layers() {
    add_elementwise();
    add_products();
    add_images();
    add_reductions();
    add_movement();
    add_parts();
    add_lstm();
    add_quantized_lstm();
    add_detection();
  }

  std::map<std::string, INetworkPtr> networks;

 private:
  using Infos = std::vector<TensorInfo>;

  void add(const std::string& name, IConnectableLayer* layer, const Infos& inputs,
           const Infos& outputs, unsigned unread = 0) {
    net_.leave(net_.enter(layer, inputs), outputs, unread);
    networks.emplace(name, std::exchange(net_.network, INetwork::Create()));
  }

  IConnectableLayer* add_positive(IConnectableLayer* layer, const TensorInfo& info) {
    return net_.chain(net_.enter(net_->AddActivationLayer(ActivationFunction::Abs), {info}), info,
                      layer);
  }

  void add_elementwise() {
    const TensorInfo x = floats({2, 3, 4}), row = floats({1, 1, 4}),
                     mask({2, 3, 4}, DataType::Boolean);
    for (int kind = 0; kind <= static_cast<int>(ActivationFunction::HardSwish); ++kind) {
      const ActivationDescriptor activation(static_cast<ActivationFunction>(kind), 0.75F, -0.5F);
      IConnectableLayer* layer = net_->AddActivationLayer(activation);
      const std::string name = GetActivationFunctionAsCString(activation.m_Function);
      if (name == "Sqrt") add_positive(layer, x);
      add("Activation-" + name, layer, Infos(name == "Sqrt" ? 0 : 1, x), {x});
    }
    for (int kind = 0; kind <= static_cast<int>(UnaryOperation::Neg); ++kind) {
      const auto operation = static_cast<UnaryOperation>(kind);
      add(std::string("Unary-") + GetUnaryOperationAsCString(operation),
          add_positive(net_->AddElementwiseUnaryLayer(operation), x), {}, {x});
    }
    for (int kind = 0; kind <= static_cast<int>(ComparisonOperation::NotEqual); ++kind) {
      const auto operation = static_cast<ComparisonOperation>(kind);
      add(std::string("Comparison-") + GetComparisonOperationAsCString(operation),
          net_->AddComparisonLayer(operation), {x, row}, {mask});
    }
    add("Addition", net_->AddAdditionLayer(), {x, row}, {x});
    add("Addition-uint8", net_->AddAdditionLayer(), {bytes({9}), bytes({9}, 0.01F, 7)},
        {bytes({9}, 0.04F)});
    add("Subtraction", net_->AddSubtractionLayer(), {x, row}, {x});
    add("Multiplication", net_->AddMultiplicationLayer(), {row, x}, {x});
    add("Division", net_->AddDivisionLayer(), {x, row}, {x});
    add("Maximum", net_->AddMaximumLayer(), {x, x}, {x});
    add("Minimum", net_->AddMinimumLayer(), {x, row}, {x});
    add("Prelu", net_->AddPreluLayer(), {x, row}, {x});
    add("Floor", net_->AddFloorLayer(), {x}, {x});
    add("Quantize", net_->AddQuantizeLayer(), {x}, {bytes({2, 3, 4})});
    add("Dequantize", net_->AddDequantizeLayer(), {bytes({2, 3, 4})}, {x});
  }

  template <typename Descriptor>
  static Descriptor window(DataLayout layout) {
    Descriptor descriptor;
    descriptor.m_PadLeft = descriptor.m_PadBottom = descriptor.m_StrideY = 1;
    descriptor.m_PadRight = descriptor.m_StrideX = 2;
    descriptor.m_DataLayout = layout;
    return descriptor;
  }

  void add_products() {
    using Bias = Optional<ConstTensor>;
    auto plain = window<Convolution2dDescriptor>(DataLayout::NCHW);
    plain.m_DilationY = 2;
    add("Convolution2d-NCHW",
        net_->AddConvolution2dLayer(plain, net_.draw(floats({4, 3, 2, 3})), EmptyOptional()),
        {floats({1, 3, 6, 8})}, {floats({1, 4, 5, 5})});

    auto biased = window<Convolution2dDescriptor>(DataLayout::NHWC);
    biased.m_BiasEnabled = true;
    const TensorInfo sums({4}, DataType::Signed32, 0.02F * 0.02F);
    add("Convolution2d-uint8",
        net_->AddConvolution2dLayer(biased, net_.draw(bytes({4, 2, 3, 3})), Bias(net_.draw(sums))),
        {bytes({1, 6, 8, 3})}, {bytes({1, 6, 5, 4}, 0.25F)});

    auto depthwise = window<DepthwiseConvolution2dDescriptor>(DataLayout::NHWC);
    depthwise.m_BiasEnabled = true;
    add("DepthwiseConvolution2d",
        net_->AddDepthwiseConvolution2dLayer(depthwise, net_.draw(floats({2, 3, 2, 3})),
                                             Bias(net_.draw(floats({6})))),
        {floats({1, 6, 8, 3})}, {floats({1, 6, 5, 6})});

    const auto transposed = window<TransposeConvolution2dDescriptor>(DataLayout::NHWC);
    add("TransposeConvolution2d",
        net_->AddTransposeConvolution2dLayer(transposed, net_.draw(floats({2, 2, 3, 3})),
                                             EmptyOptional()),
        {floats({1, 3, 4, 3})}, {floats({1, 3, 6, 2})});

    FullyConnectedDescriptor dense;
    add("FullyConnected",
        net_->AddFullyConnectedLayer(dense, net_.draw(floats({6, 4})), EmptyOptional()),
        {floats({2, 3, 2, 1})}, {floats({2, 4})});
    dense.m_BiasEnabled = dense.m_TransposeWeightMatrix = true;
    add("FullyConnected-transposed",
        net_->AddFullyConnectedLayer(dense, net_.draw(floats({4, 6})),
                                     Bias(net_.draw(floats({4})))),
        {floats({2, 6})}, {floats({2, 4})});
  }

  void add_images() {
    for (const auto kind :
         {PoolingAlgorithm::Max, PoolingAlgorithm::Average, PoolingAlgorithm::L2}) {
      auto pool = window<Pooling2dDescriptor>(DataLayout::NCHW);
      pool.m_PoolType = kind;
      pool.m_PoolWidth = 3;
      pool.m_PoolHeight = 2;
      if (kind == PoolingAlgorithm::Average) pool.m_PaddingMethod = PaddingMethod::IgnoreValue;
      add(std::string("Pooling2d-") + GetPoolingAlgorithmAsCString(kind),
          net_->AddPooling2dLayer(pool), {floats({1, 2, 6, 8})}, {floats({1, 2, 6, 5})});
    }
    const TensorInfo image = floats({1, 4, 6, 4});
    ResizeDescriptor resize;
    resize.m_TargetHeight = 8;
    resize.m_TargetWidth = 3;
    resize.m_DataLayout = DataLayout::NHWC;
    add("Resize-nearest", net_->AddResizeLayer(resize), {image}, {floats({1, 8, 3, 4})});
    resize.m_Method = ResizeMethod::Bilinear;
    add("Resize-bilinear", net_->AddResizeLayer(resize), {image}, {floats({1, 8, 3, 4})});

    const SpaceToDepthDescriptor block(2, DataLayout::NHWC);
    add("SpaceToDepth", net_->AddSpaceToDepthLayer(block), {image}, {floats({1, 2, 3, 16})});
    add("DepthToSpace", net_->AddDepthToSpaceLayer(block), {image}, {floats({1, 8, 12, 1})});
    SpaceToBatchNdDescriptor spread({2, 3}, {{0, 2}, {1, 2}});
    spread.m_DataLayout = DataLayout::NHWC;
    add("SpaceToBatchNd", net_->AddSpaceToBatchNdLayer(spread), {image}, {floats({6, 3, 3, 4})});
    BatchToSpaceNdDescriptor gather({2, 3}, {{0, 2}, {1, 2}});
    gather.m_DataLayout = DataLayout::NHWC;
    add("BatchToSpaceNd", net_->AddBatchToSpaceNdLayer(gather), {floats({6, 3, 3, 4})}, {image});
  }

  void add_reductions() {
    const TensorInfo x = floats({2, 3, 2, 4});
    const std::vector<float> variances = {0.5F, 1, 2};
    add("BatchNormalization",
        net_->AddBatchNormalizationLayer(BatchNormalizationDescriptor(), net_.draw(floats({3})),
                                         ConstTensor(floats({3}), variances),
                                         net_.draw(floats({3})), net_.draw(floats({3}))),
        {x}, {x});
    InstanceNormalizationDescriptor instance;
    instance.m_Gamma = 2;
    instance.m_Beta = 0.5F;
    instance.m_Eps = 0.01F;
    add("InstanceNormalization", net_->AddInstanceNormalizationLayer(instance), {x}, {x});
    add("L2Normalization", net_->AddL2NormalizationLayer(L2NormalizationDescriptor()), {x}, {x});
    NormalizationDescriptor local;
    local.m_NormSize = 3;
    local.m_Alpha = 0.25F;
    local.m_Beta = 0.75F;
    local.m_K = 2;
    add("Normalization", net_->AddNormalizationLayer(local), {x}, {x});
    SoftmaxDescriptor softmax;
    softmax.m_Beta = 0.5F;
    add("Softmax", net_->AddSoftmaxLayer(softmax), {x}, {x});
    softmax.m_Axis = 1;
    add("LogSoftmax", net_->AddLogSoftmaxLayer(softmax), {x}, {x});
    add("Mean", net_->AddMeanLayer({{1, 3}, false}), {x}, {floats({2, 2})});
    add("Mean-kept", net_->AddMeanLayer({{1}, true}), {x}, {floats({2, 1, 2, 4})});
    add("Mean-all", net_->AddMeanLayer({}), {x}, {floats({1})});
    ArgMinMaxDescriptor most;
    most.m_Function = ArgMinMaxFunction::Max;
    most.m_Axis = 1;
    add("ArgMinMax", net_->AddArgMinMaxLayer(most), {x},
        {TensorInfo({2, 2, 4}, DataType::Signed32)});
    add("Rank", net_->AddRankLayer(), {x},
        {TensorInfo(TensorShape(Dimensionality::Scalar), DataType::Signed32)});
  }

  void add_movement() {
    const TensorInfo x = floats({2, 3, 4}), list({2}, DataType::Signed32);
    add("Reshape", net_->AddReshapeLayer(TensorShape({6, 4})), {x}, {floats({6, 4})});
    add("Permute", net_->AddPermuteLayer(PermutationVector({1, 2, 0})), {x}, {floats({4, 2, 3})});
    add("Transpose", net_->AddTransposeLayer(PermutationVector({1, 2, 0})), {x},
        {floats({3, 4, 2})});
    add("Pad", net_->AddPadLayer({{{0, 1}, {2, 0}, {1, 1}}, 1.5F}), {x}, {floats({3, 5, 6})});
    add("Slice", net_->AddSliceLayer({{1, 0, 1}, {1, 2, 3}}), {x}, {floats({1, 2, 3})});
    StridedSliceDescriptor strided({1, 0, 3}, {2, 2, 0}, {1, 1, -2});
    strided.m_ShrinkAxisMask = 1;
    strided.m_EndMask = 2;
    add("StridedSlice", net_->AddStridedSliceLayer(strided), {x}, {floats({3, 2})});

    IConnectableLayer* gather = net_->AddGatherLayer(GatherDescriptor());
    net_.feed<int>(gather, 1, list, {3, 1});
    add("Gather", gather, {floats({4, 3})}, {floats({2, 3})});
    IConnectableLayer* fill = net_->AddFillLayer(2.5F);
    net_.feed<int>(fill, 0, list, {2, 3});
    IConnectableLayer* sum = net_->AddAdditionLayer();
    fill->GetOutputSlot(0).SetTensorInfo(floats({2, 3}));
    fill->GetOutputSlot(0).Connect(sum->GetInputSlot(1));
    add("Fill", sum, {floats({2, 3})}, {floats({2, 3})});
  }

  void add_parts() {
    const std::vector<TensorShape> shapes = {{2, 1, 4}, {2, 3, 4}};
    const Infos parts = {floats(shapes[0]), floats(shapes[1])};
    add("Concat",
        net_->AddConcatLayer(CreateDescriptorForConcatenation(shapes.begin(), shapes.end(), 1)),
        parts, {floats({2, 4, 4})});
    ViewsDescriptor views(2, 3);
    views.SetViewOriginCoord(1, 1, 1);
    for (unsigned i = 0; i < 6; ++i) views.SetViewSize(i / 3, i % 3, shapes[i / 3][i % 3]);
    add("Splitter", net_->AddSplitterLayer(views), {floats({2, 4, 4})}, parts);
    add("Stack", net_->AddStackLayer({1, 2, shapes[1]}), {parts[1], parts[1]},
        {floats({2, 2, 3, 4})});
  }

  template <typename Params>
  void draw_gates(Params& p, const TensorInfo& of_input, const TensorInfo& of_output,
                  const TensorInfo& bias) {
    for (auto* weights : {&p.m_InputToInputWeights, &p.m_InputToForgetWeights,
                          &p.m_InputToCellWeights, &p.m_InputToOutputWeights})
      *weights = &net_.draw(of_input);
    for (auto* weights : {&p.m_RecurrentToInputWeights, &p.m_RecurrentToForgetWeights,
                          &p.m_RecurrentToCellWeights, &p.m_RecurrentToOutputWeights})
      *weights = &net_.draw(of_output);
    for (auto* each : {&p.m_InputGateBias, &p.m_ForgetGateBias, &p.m_CellBias, &p.m_OutputGateBias})
      *each = &net_.draw(bias);
  }

  void add_lstm() {
    LstmDescriptor lstm;
    lstm.m_ActivationFunc = 4;
    lstm.m_CifgEnabled = false;
    lstm.m_PeepholeEnabled = lstm.m_ProjectionEnabled = lstm.m_LayerNormEnabled = true;
    lstm.m_ClippingThresCell = 1.5F;
    lstm.m_ClippingThresProj = 2.5F;
    LstmInputParams p;
    draw_gates(p, floats({4, 5}), floats({4, 3}), floats({4}));
    for (auto* weights :
         {&p.m_CellToInputWeights, &p.m_CellToForgetWeights, &p.m_CellToOutputWeights,
          &p.m_InputLayerNormWeights, &p.m_ForgetLayerNormWeights, &p.m_CellLayerNormWeights,
          &p.m_OutputLayerNormWeights})
      *weights = &net_.draw(floats({4}));
    p.m_ProjectionWeights = &net_.draw(floats({3, 4}));
    p.m_ProjectionBias = &net_.draw(floats({3}));
    const TensorInfo output = floats({2, 3}), cell = floats({2, 4});
    add("Lstm", net_->AddLstmLayer(lstm, p), {floats({2, 5}), output, cell},
        {floats({2, 16}), output, cell, output}, 1);
  }

  void add_quantized_lstm() {
    QLstmDescriptor lstm;
    lstm.m_CifgEnabled = false;
    lstm.m_InputIntermediateScale = lstm.m_ForgetIntermediateScale = 1.0F / 4096;
    lstm.m_CellIntermediateScale = lstm.m_OutputIntermediateScale = 1.0F / 4096;
    lstm.m_HiddenStateScale = 0.007F;
    LstmInputParams p;
    draw_gates(p, {{4, 5}, DataType::QSymmS8, 0.008F}, {{4, 4}, DataType::QSymmS8, 0.008F},
               {{4}, DataType::Signed32, 0.008F / 128});
    const TensorInfo input({2, 5}, DataType::QAsymmS8, 1.0F / 128),
        output({2, 4}, DataType::QAsymmS8, 0.007F), cell({2, 4}, DataType::QSymmS16, 1.0F / 2048);
    add("QLstm", net_->AddQLstmLayer(lstm, p), {input, output, cell}, {output, cell, output}, 2);
  }

  void add_detection() {
    DetectionPostProcessDescriptor boxes;
    boxes.m_MaxDetections = boxes.m_DetectionsPerClass = 3;
    boxes.m_NumClasses = 2;
    boxes.m_NmsIouThreshold = 0.5F;
    boxes.m_ScaleX = 10;
    boxes.m_ScaleY = 8;
    boxes.m_ScaleW = 5;
    boxes.m_ScaleH = 4;
    const std::vector<float> anchors = {0, 0, 1, 1, 0, 0, 1, 1, 0,  5, 1, 2,
                                        5, 0, 2, 1, 9, 9, 1, 1, 20, 9, 1, 1};
    add("DetectionPostProcess",
        net_->AddDetectionPostProcessLayer(boxes, ConstTensor(floats({6, 4}), anchors)),
        {floats({1, 6, 4}), floats({1, 6, 3})},
        {floats({1, 3, 4}), floats({1, 3}), floats({1, 3}), floats({1})});
  }

  Draft net_;
};
