#pragma once

#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "armnn/Tensor.hpp"
#include "armnn/Types.hpp"

namespace armnn {

struct BaseDescriptor {
  virtual ~BaseDescriptor() = default;
  virtual bool IsNull() const { return false; }
};

/// Of a layer that has no parameters.
struct NullDescriptor : BaseDescriptor {
  bool IsNull() const override { return true; }
};

// C++14 cannot default a comparison.
#define ARMNN_COMPARE_BY(Descriptor, ...)                \
  auto Members() const { return std::tie(__VA_ARGS__); } \
  bool operator==(const Descriptor& other) const { return Members() == other.Members(); }

struct ActivationDescriptor : BaseDescriptor {
  ActivationDescriptor() = default;
  ActivationDescriptor(ActivationFunction function, float a = 0, float b = 0)
      : m_Function(function), m_A(a), m_B(b) {}

  ActivationFunction m_Function = ActivationFunction::Sigmoid;
  float m_A = 0, m_B = 0;
  ARMNN_COMPARE_BY(ActivationDescriptor, m_Function, m_A, m_B)
};

struct ArgMinMaxDescriptor : BaseDescriptor {
  ArgMinMaxFunction m_Function = ArgMinMaxFunction::Min;
  std::int32_t m_Axis = -1;
  DataType m_Output_Type = DataType::Signed32;
  ARMNN_COMPARE_BY(ArgMinMaxDescriptor, m_Function, m_Axis, m_Output_Type)
};

struct BatchMatMulDescriptor : BaseDescriptor {
  BatchMatMulDescriptor() = default;
  BatchMatMulDescriptor(bool transposeX, bool transposeY = false, bool adjointX = false,
                        bool adjointY = false, DataLayout dataLayoutX = DataLayout::NCHW,
                        DataLayout dataLayoutY = DataLayout::NCHW)
      : m_TransposeX(transposeX),
        m_TransposeY(transposeY),
        m_AdjointX(adjointX),
        m_AdjointY(adjointY),
        m_DataLayoutX(dataLayoutX),
        m_DataLayoutY(dataLayoutY) {}

  bool m_TransposeX = false, m_TransposeY = false, m_AdjointX = false, m_AdjointY = false;
  DataLayout m_DataLayoutX = DataLayout::NCHW;
  DataLayout m_DataLayoutY = DataLayout::NCHW;
  ARMNN_COMPARE_BY(BatchMatMulDescriptor, m_TransposeX, m_TransposeY, m_AdjointX, m_AdjointY,
                   m_DataLayoutX, m_DataLayoutY)
};

struct BatchNormalizationDescriptor : BaseDescriptor {
  float m_Eps = 0.0001f;
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(BatchNormalizationDescriptor, m_Eps, m_DataLayout)
};

struct BatchToSpaceNdDescriptor : BaseDescriptor {
  BatchToSpaceNdDescriptor() = default;
  BatchToSpaceNdDescriptor(std::vector<unsigned int> blockShape,
                           std::vector<std::pair<unsigned int, unsigned int>> crops)
      : m_BlockShape(std::move(blockShape)), m_Crops(std::move(crops)) {}

  std::vector<unsigned int> m_BlockShape = {1, 1};
  std::vector<std::pair<unsigned int, unsigned int>> m_Crops = {{0, 0}, {0, 0}};
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(BatchToSpaceNdDescriptor, m_BlockShape, m_Crops, m_DataLayout)
};

struct BroadcastToDescriptor : BaseDescriptor {
  BroadcastToDescriptor() = default;
  explicit BroadcastToDescriptor(const TensorShape& broadcastToShape)
      : m_BroadcastToShape(broadcastToShape) {}

  TensorShape m_BroadcastToShape;
  ARMNN_COMPARE_BY(BroadcastToDescriptor, m_BroadcastToShape)
};

struct ChannelShuffleDescriptor : BaseDescriptor {
  ChannelShuffleDescriptor() = default;
  ChannelShuffleDescriptor(std::uint32_t numGroups, std::uint32_t axis)
      : m_NumGroups(numGroups), m_Axis(axis) {}

  std::uint32_t m_NumGroups = 0, m_Axis = 0;
  ARMNN_COMPARE_BY(ChannelShuffleDescriptor, m_NumGroups, m_Axis)
};

struct ComparisonDescriptor : BaseDescriptor {
  ComparisonDescriptor() = default;
  ComparisonDescriptor(ComparisonOperation operation) : m_Operation(operation) {}

  ComparisonOperation m_Operation = ComparisonOperation::Equal;
  ARMNN_COMPARE_BY(ComparisonDescriptor, m_Operation)
};

struct Convolution2dDescriptor : BaseDescriptor {
  std::uint32_t GetNumInputs() const { return m_BiasEnabled ? 3 : 2; }

  std::uint32_t m_PadLeft = 0, m_PadRight = 0, m_PadTop = 0, m_PadBottom = 0, m_StrideX = 1;
  std::uint32_t m_StrideY = 1, m_DilationX = 1, m_DilationY = 1;
  bool m_BiasEnabled = false;
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(Convolution2dDescriptor, m_PadLeft, m_PadRight, m_PadTop, m_PadBottom, m_StrideX,
                   m_StrideY, m_DilationX, m_DilationY, m_BiasEnabled, m_DataLayout)
};

struct Convolution3dDescriptor : BaseDescriptor {
  std::uint32_t GetNumInputs() const { return m_BiasEnabled ? 3 : 2; }

  std::uint32_t m_PadLeft = 0, m_PadRight = 0, m_PadTop = 0, m_PadBottom = 0, m_PadFront = 0;
  std::uint32_t m_PadBack = 0, m_StrideX = 1, m_StrideY = 1, m_StrideZ = 1, m_DilationX = 1;
  std::uint32_t m_DilationY = 1, m_DilationZ = 1;
  bool m_BiasEnabled = false;
  DataLayout m_DataLayout = DataLayout::NDHWC;
  ARMNN_COMPARE_BY(Convolution3dDescriptor, m_PadLeft, m_PadRight, m_PadTop, m_PadBottom,
                   m_PadFront, m_PadBack, m_StrideX, m_StrideY, m_StrideZ, m_DilationX, m_DilationY,
                   m_DilationZ, m_BiasEnabled, m_DataLayout)
};

struct DepthwiseConvolution2dDescriptor : BaseDescriptor {
  std::uint32_t GetNumInputs() const { return m_BiasEnabled ? 3 : 2; }

  std::uint32_t m_PadLeft = 0, m_PadRight = 0, m_PadTop = 0, m_PadBottom = 0, m_StrideX = 1;
  std::uint32_t m_StrideY = 1, m_DilationX = 1, m_DilationY = 1;
  bool m_BiasEnabled = false;
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(DepthwiseConvolution2dDescriptor, m_PadLeft, m_PadRight, m_PadTop, m_PadBottom,
                   m_StrideX, m_StrideY, m_DilationX, m_DilationY, m_BiasEnabled, m_DataLayout)
};

struct DetectionPostProcessDescriptor : BaseDescriptor {
  std::uint32_t m_MaxDetections = 0, m_MaxClassesPerDetection = 1, m_DetectionsPerClass = 1;
  float m_NmsScoreThreshold = 0, m_NmsIouThreshold = 0;
  std::uint32_t m_NumClasses = 0;
  bool m_UseRegularNms = false;
  float m_ScaleX = 0, m_ScaleY = 0, m_ScaleW = 0, m_ScaleH = 0;
  ARMNN_COMPARE_BY(DetectionPostProcessDescriptor, m_MaxDetections, m_MaxClassesPerDetection,
                   m_DetectionsPerClass, m_NmsScoreThreshold, m_NmsIouThreshold, m_NumClasses,
                   m_UseRegularNms, m_ScaleX, m_ScaleY, m_ScaleW, m_ScaleH)
};

struct ElementwiseBinaryDescriptor : BaseDescriptor {
  ElementwiseBinaryDescriptor() = default;
  ElementwiseBinaryDescriptor(BinaryOperation operation) : m_Operation(operation) {}

  BinaryOperation m_Operation = BinaryOperation::Add;
  ARMNN_COMPARE_BY(ElementwiseBinaryDescriptor, m_Operation)
};

struct ElementwiseUnaryDescriptor : BaseDescriptor {
  ElementwiseUnaryDescriptor() = default;
  ElementwiseUnaryDescriptor(UnaryOperation operation) : m_Operation(operation) {}

  UnaryOperation m_Operation = UnaryOperation::Abs;
  ARMNN_COMPARE_BY(ElementwiseUnaryDescriptor, m_Operation)
};

struct FakeQuantizationDescriptor : BaseDescriptor {
  float m_Min = -6, m_Max = 6;
  ARMNN_COMPARE_BY(FakeQuantizationDescriptor, m_Min, m_Max)
};

struct FillDescriptor : BaseDescriptor {
  FillDescriptor() = default;
  FillDescriptor(float value) : m_Value(value) {}

  float m_Value = 0;
  ARMNN_COMPARE_BY(FillDescriptor, m_Value)
};

struct FullyConnectedDescriptor : BaseDescriptor {
  std::uint32_t GetNumInputs() const { return m_BiasEnabled ? 3 : 2; }

  bool m_BiasEnabled = false, m_TransposeWeightMatrix = false, m_ConstantWeights = true;
  ARMNN_COMPARE_BY(FullyConnectedDescriptor, m_BiasEnabled, m_TransposeWeightMatrix,
                   m_ConstantWeights)
};

struct FusedDescriptor : BaseDescriptor {
  FusedDescriptor() = default;
  FusedDescriptor(std::uint32_t numInputSlots, std::uint32_t numOutputSlots = 2,
                  FusedKernelType kernel = FusedKernelType::AddMulAdd)
      : m_NumInputSlots(numInputSlots),
        m_NumOutputSlots(numOutputSlots),
        m_FusedKernelType(kernel) {}

  std::uint32_t m_NumInputSlots = 4, m_NumOutputSlots = 2;
  FusedKernelType m_FusedKernelType = FusedKernelType::AddMulAdd;
  ARMNN_COMPARE_BY(FusedDescriptor, m_NumInputSlots, m_NumOutputSlots, m_FusedKernelType)
};

struct GatherDescriptor : BaseDescriptor {
  GatherDescriptor() = default;
  GatherDescriptor(std::int32_t axis) : m_Axis(axis) {}

  std::int32_t m_Axis = 0;
  ARMNN_COMPARE_BY(GatherDescriptor, m_Axis)
};

struct InstanceNormalizationDescriptor : BaseDescriptor {
  float m_Gamma = 1, m_Beta = 0, m_Eps = 1e-12f;
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(InstanceNormalizationDescriptor, m_Gamma, m_Beta, m_Eps, m_DataLayout)
};

struct L2NormalizationDescriptor : BaseDescriptor {
  float m_Eps = 1e-12f;
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(L2NormalizationDescriptor, m_Eps, m_DataLayout)
};

struct LogicalBinaryDescriptor : BaseDescriptor {
  LogicalBinaryDescriptor() = default;
  LogicalBinaryDescriptor(LogicalBinaryOperation operation) : m_Operation(operation) {}

  LogicalBinaryOperation m_Operation = LogicalBinaryOperation::LogicalAnd;
  ARMNN_COMPARE_BY(LogicalBinaryDescriptor, m_Operation)
};

struct LstmDescriptor : BaseDescriptor {
  std::uint32_t m_ActivationFunc = 1;
  float m_ClippingThresCell = 0, m_ClippingThresProj = 0;
  bool m_CifgEnabled = true, m_PeepholeEnabled = false, m_ProjectionEnabled = false;
  bool m_LayerNormEnabled = false, m_TimeMajor = false;
  float m_InputIntermediateScale = 0, m_ForgetIntermediateScale = 0, m_CellIntermediateScale = 0;
  float m_OutputIntermediateScale = 0;
  std::int32_t m_HiddenStateZeroPoint = 0;
  float m_HiddenStateScale = 0;
  ARMNN_COMPARE_BY(LstmDescriptor, m_ActivationFunc, m_ClippingThresCell, m_ClippingThresProj,
                   m_CifgEnabled, m_PeepholeEnabled, m_ProjectionEnabled, m_LayerNormEnabled,
                   m_TimeMajor, m_InputIntermediateScale, m_ForgetIntermediateScale,
                   m_CellIntermediateScale, m_OutputIntermediateScale, m_HiddenStateZeroPoint,
                   m_HiddenStateScale)
};

struct MeanDescriptor : BaseDescriptor {
  MeanDescriptor() = default;
  MeanDescriptor(std::vector<unsigned int> axis, bool keepDims)
      : m_Axis(std::move(axis)), m_KeepDims(keepDims) {}

  std::vector<unsigned int> m_Axis;
  bool m_KeepDims = false;
  ARMNN_COMPARE_BY(MeanDescriptor, m_Axis, m_KeepDims)
};

struct NormalizationDescriptor : BaseDescriptor {
  NormalizationAlgorithmChannel m_NormChannelType = NormalizationAlgorithmChannel::Across;
  NormalizationAlgorithmMethod m_NormMethodType = NormalizationAlgorithmMethod::LocalBrightness;
  std::uint32_t m_NormSize = 0;
  float m_Alpha = 0, m_Beta = 0, m_K = 0;
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(NormalizationDescriptor, m_NormChannelType, m_NormMethodType, m_NormSize,
                   m_Alpha, m_Beta, m_K, m_DataLayout)
};

struct PadDescriptor : BaseDescriptor {
  PadDescriptor() = default;
  PadDescriptor(std::vector<std::pair<unsigned int, unsigned int>> padList, float padValue = 0,
                PaddingMode paddingMode = PaddingMode::Constant)
      : m_PadList(std::move(padList)), m_PadValue(padValue), m_PaddingMode(paddingMode) {}

  std::vector<std::pair<unsigned int, unsigned int>> m_PadList;
  float m_PadValue = 0;
  PaddingMode m_PaddingMode = PaddingMode::Constant;
  ARMNN_COMPARE_BY(PadDescriptor, m_PadList, m_PadValue, m_PaddingMode)
};

struct PermuteDescriptor : BaseDescriptor {
  PermuteDescriptor() = default;
  PermuteDescriptor(const PermutationVector& dimMappings) : m_DimMappings(dimMappings) {}

  PermutationVector m_DimMappings = {};
  ARMNN_COMPARE_BY(PermuteDescriptor, m_DimMappings)
};

struct Pooling2dDescriptor : BaseDescriptor {
  PoolingAlgorithm m_PoolType = PoolingAlgorithm::Max;
  std::uint32_t m_PadLeft = 0, m_PadRight = 0, m_PadTop = 0, m_PadBottom = 0, m_PoolWidth = 0;
  std::uint32_t m_PoolHeight = 0, m_StrideX = 0, m_StrideY = 0;
  OutputShapeRounding m_OutputShapeRounding = OutputShapeRounding::Floor;
  PaddingMethod m_PaddingMethod = PaddingMethod::Exclude;
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(Pooling2dDescriptor, m_PoolType, m_PadLeft, m_PadRight, m_PadTop, m_PadBottom,
                   m_PoolWidth, m_PoolHeight, m_StrideX, m_StrideY, m_OutputShapeRounding,
                   m_PaddingMethod, m_DataLayout)
};

struct Pooling3dDescriptor : BaseDescriptor {
  PoolingAlgorithm m_PoolType = PoolingAlgorithm::Max;
  std::uint32_t m_PadLeft = 0, m_PadRight = 0, m_PadTop = 0, m_PadBottom = 0, m_PadFront = 0;
  std::uint32_t m_PadBack = 0, m_PoolWidth = 0, m_PoolHeight = 0, m_PoolDepth = 0, m_StrideX = 0;
  std::uint32_t m_StrideY = 0, m_StrideZ = 0;
  OutputShapeRounding m_OutputShapeRounding = OutputShapeRounding::Floor;
  PaddingMethod m_PaddingMethod = PaddingMethod::Exclude;
  DataLayout m_DataLayout = DataLayout::NCDHW;
  ARMNN_COMPARE_BY(Pooling3dDescriptor, m_PoolType, m_PadLeft, m_PadRight, m_PadTop, m_PadBottom,
                   m_PadFront, m_PadBack, m_PoolWidth, m_PoolHeight, m_PoolDepth, m_StrideX,
                   m_StrideY, m_StrideZ, m_OutputShapeRounding, m_PaddingMethod, m_DataLayout)
};

struct PreCompiledDescriptor : BaseDescriptor {
  PreCompiledDescriptor() = default;
  PreCompiledDescriptor(std::uint32_t numInputSlots, std::uint32_t numOutputSlots = 1)
      : m_NumInputSlots(numInputSlots), m_NumOutputSlots(numOutputSlots) {}

  std::uint32_t m_NumInputSlots = 1, m_NumOutputSlots = 1;
  ARMNN_COMPARE_BY(PreCompiledDescriptor, m_NumInputSlots, m_NumOutputSlots)
};

struct QLstmDescriptor : BaseDescriptor {
  float m_CellClip = 0, m_ProjectionClip = 0;
  bool m_CifgEnabled = true, m_PeepholeEnabled = false, m_ProjectionEnabled = false;
  bool m_LayerNormEnabled = false;
  float m_InputIntermediateScale = 0, m_ForgetIntermediateScale = 0, m_CellIntermediateScale = 0;
  float m_OutputIntermediateScale = 0;
  std::int32_t m_HiddenStateZeroPoint = 0;
  float m_HiddenStateScale = 0;
  ARMNN_COMPARE_BY(QLstmDescriptor, m_CellClip, m_ProjectionClip, m_CifgEnabled, m_PeepholeEnabled,
                   m_ProjectionEnabled, m_LayerNormEnabled, m_InputIntermediateScale,
                   m_ForgetIntermediateScale, m_CellIntermediateScale, m_OutputIntermediateScale,
                   m_HiddenStateZeroPoint, m_HiddenStateScale)
};

struct ReduceDescriptor : BaseDescriptor {
  bool m_KeepDims = false;
  std::vector<unsigned int> m_vAxis;
  ReduceOperation m_ReduceOperation = ReduceOperation::Sum;
  ARMNN_COMPARE_BY(ReduceDescriptor, m_KeepDims, m_vAxis, m_ReduceOperation)
};

struct ReshapeDescriptor : BaseDescriptor {
  ReshapeDescriptor() = default;
  ReshapeDescriptor(const TensorShape& targetShape) : m_TargetShape(targetShape) {}

  TensorShape m_TargetShape;
  ARMNN_COMPARE_BY(ReshapeDescriptor, m_TargetShape)
};

struct ResizeBilinearDescriptor : BaseDescriptor {
  std::uint32_t m_TargetWidth = 0, m_TargetHeight = 0;
  DataLayout m_DataLayout = DataLayout::NCHW;
  bool m_AlignCorners = false, m_HalfPixelCenters = false;
  ARMNN_COMPARE_BY(ResizeBilinearDescriptor, m_TargetWidth, m_TargetHeight, m_DataLayout,
                   m_AlignCorners, m_HalfPixelCenters)
};

struct ResizeDescriptor : BaseDescriptor {
  std::uint32_t m_TargetWidth = 0, m_TargetHeight = 0;
  ResizeMethod m_Method = ResizeMethod::NearestNeighbor;
  DataLayout m_DataLayout = DataLayout::NCHW;
  bool m_AlignCorners = false, m_HalfPixelCenters = false;
  ARMNN_COMPARE_BY(ResizeDescriptor, m_TargetWidth, m_TargetHeight, m_Method, m_DataLayout,
                   m_AlignCorners, m_HalfPixelCenters)
};

struct ScatterNdDescriptor : BaseDescriptor {
  ScatterNdDescriptor() = default;
  ScatterNdDescriptor(ScatterNdFunction function, bool inputEnabled = true)
      : m_Function(function), m_InputEnabled(inputEnabled) {}
  ScatterNdDescriptor(ScatterNdFunction function, bool inputEnabled, std::int32_t axis)
      : m_Function(function), m_InputEnabled(inputEnabled), m_Axis(axis), m_AxisEnabled(true) {}

  ScatterNdFunction m_Function = ScatterNdFunction::Update;
  bool m_InputEnabled = true;
  std::int32_t m_Axis = 0;
  bool m_AxisEnabled = false;
  ARMNN_COMPARE_BY(ScatterNdDescriptor, m_Function, m_InputEnabled, m_Axis, m_AxisEnabled)
};

struct SliceDescriptor : BaseDescriptor {
  SliceDescriptor() = default;
  SliceDescriptor(std::vector<unsigned int> begin, std::vector<unsigned int> size)
      : m_Begin(std::move(begin)), m_Size(std::move(size)) {}

  std::vector<unsigned int> m_Begin;
  std::vector<unsigned int> m_Size;
  ARMNN_COMPARE_BY(SliceDescriptor, m_Begin, m_Size)
};

struct SoftmaxDescriptor : BaseDescriptor {
  float m_Beta = 1;
  std::int32_t m_Axis = -1;
  ARMNN_COMPARE_BY(SoftmaxDescriptor, m_Beta, m_Axis)
};

struct SpaceToBatchNdDescriptor : BaseDescriptor {
  SpaceToBatchNdDescriptor() = default;
  SpaceToBatchNdDescriptor(std::vector<unsigned int> blockShape,
                           std::vector<std::pair<unsigned int, unsigned int>> padList)
      : m_BlockShape(std::move(blockShape)), m_PadList(std::move(padList)) {}

  std::vector<unsigned int> m_BlockShape = {1, 1};
  std::vector<std::pair<unsigned int, unsigned int>> m_PadList = {{0, 0}, {0, 0}};
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(SpaceToBatchNdDescriptor, m_BlockShape, m_PadList, m_DataLayout)
};

struct SpaceToDepthDescriptor : BaseDescriptor {
  SpaceToDepthDescriptor() = default;
  SpaceToDepthDescriptor(std::uint32_t blockSize, DataLayout dataLayout)
      : m_BlockSize(blockSize), m_DataLayout(dataLayout) {}

  std::uint32_t m_BlockSize = 1;
  DataLayout m_DataLayout = DataLayout::NHWC;
  ARMNN_COMPARE_BY(SpaceToDepthDescriptor, m_BlockSize, m_DataLayout)
};

struct StackDescriptor : BaseDescriptor {
  StackDescriptor() = default;
  StackDescriptor(std::uint32_t axis, std::uint32_t numInputs, const TensorShape& inputShape)
      : m_Axis(axis), m_NumInputs(numInputs), m_InputShape(inputShape) {}

  std::uint32_t m_Axis = 0, m_NumInputs = 0;
  TensorShape m_InputShape;
  ARMNN_COMPARE_BY(StackDescriptor, m_Axis, m_NumInputs, m_InputShape)
};

struct StandInDescriptor : BaseDescriptor {
  StandInDescriptor() = default;
  StandInDescriptor(std::uint32_t numInputs, std::uint32_t numOutputs)
      : m_NumInputs(numInputs), m_NumOutputs(numOutputs) {}

  std::uint32_t m_NumInputs = 0, m_NumOutputs = 0;
  ARMNN_COMPARE_BY(StandInDescriptor, m_NumInputs, m_NumOutputs)
};

struct StridedSliceDescriptor : BaseDescriptor {
  StridedSliceDescriptor() = default;
  StridedSliceDescriptor(std::vector<int> begin, std::vector<int> end, std::vector<int> stride)
      : m_Begin(std::move(begin)), m_End(std::move(end)), m_Stride(std::move(stride)) {}

  /// The first index that is taken, and the one at which to stop, after masks and wrapping.
  int GetStartForAxis(const TensorShape& input, unsigned int axis) const;
  int GetStopForAxis(const TensorShape& input, unsigned int axis, int start) const;

  std::vector<int> m_Begin;
  std::vector<int> m_End;
  std::vector<int> m_Stride;
  std::int32_t m_BeginMask = 0, m_EndMask = 0, m_ShrinkAxisMask = 0, m_EllipsisMask = 0;
  std::int32_t m_NewAxisMask = 0;
  DataLayout m_DataLayout = DataLayout::NCHW;
  ARMNN_COMPARE_BY(StridedSliceDescriptor, m_Begin, m_End, m_Stride, m_BeginMask, m_EndMask,
                   m_ShrinkAxisMask, m_EllipsisMask, m_NewAxisMask, m_DataLayout)
};

struct TileDescriptor : BaseDescriptor {
  TileDescriptor() = default;
  explicit TileDescriptor(std::vector<unsigned int> multiples)
      : m_Multiples(std::move(multiples)) {}

  std::vector<unsigned int> m_Multiples;
  ARMNN_COMPARE_BY(TileDescriptor, m_Multiples)
};

struct TransposeConvolution2dDescriptor : BaseDescriptor {
  std::uint32_t m_PadLeft = 0, m_PadRight = 0, m_PadTop = 0, m_PadBottom = 0, m_StrideX = 0;
  std::uint32_t m_StrideY = 0;
  bool m_BiasEnabled = false;
  DataLayout m_DataLayout = DataLayout::NCHW;
  bool m_OutputShapeEnabled = false;
  std::vector<unsigned int> m_OutputShape;
  ARMNN_COMPARE_BY(TransposeConvolution2dDescriptor, m_PadLeft, m_PadRight, m_PadTop, m_PadBottom,
                   m_StrideX, m_StrideY, m_BiasEnabled, m_DataLayout, m_OutputShapeEnabled,
                   m_OutputShape)
};

struct TransposeDescriptor : BaseDescriptor {
  TransposeDescriptor() = default;
  TransposeDescriptor(const PermutationVector& dimMappings) : m_DimMappings(dimMappings) {}

  PermutationVector m_DimMappings = {};
  ARMNN_COMPARE_BY(TransposeDescriptor, m_DimMappings)
};

/// Where each part of a concatenation starts in the whole.
struct OriginsDescriptor : BaseDescriptor {
  OriginsDescriptor() = default;
  OriginsDescriptor(std::uint32_t views, std::uint32_t rank = 4)
      : rank_(rank), origins_(views, std::vector<std::uint32_t>(rank)) {}

  std::uint32_t GetNumViews() const { return static_cast<std::uint32_t>(origins_.size()); }
  std::uint32_t GetNumDimensions() const { return rank_; }
  const std::uint32_t* GetViewOrigin(std::uint32_t view) const;
  Status SetViewOriginCoord(std::uint32_t view, std::uint32_t axis, std::uint32_t value);
  void ReorderOrigins(const unsigned int* order, unsigned int count);
  unsigned int GetConcatAxis() const { return axis_; }
  void SetConcatAxis(unsigned int axis) { axis_ = axis; }

 private:
  unsigned int axis_ = 1;
  std::uint32_t rank_ = 0;
  std::vector<std::vector<std::uint32_t>> origins_;

 public:
  ARMNN_COMPARE_BY(OriginsDescriptor, axis_, rank_, origins_)
};

/// Where each part of a split starts in the whole, and its size.
struct ViewsDescriptor : BaseDescriptor {
  ViewsDescriptor() = default;
  ViewsDescriptor(std::uint32_t views, std::uint32_t rank = 4)
      : origins_(views, rank), sizes_(views, rank) {}

  std::uint32_t GetNumViews() const { return origins_.GetNumViews(); }
  std::uint32_t GetNumDimensions() const { return origins_.GetNumDimensions(); }
  const OriginsDescriptor& GetOrigins() const { return origins_; }
  const std::uint32_t* GetViewOrigin(std::uint32_t view) const {
    return origins_.GetViewOrigin(view);
  }
  const std::uint32_t* GetViewSizes(std::uint32_t view) const { return sizes_.GetViewOrigin(view); }
  Status SetViewOriginCoord(std::uint32_t view, std::uint32_t axis, std::uint32_t value) {
    return origins_.SetViewOriginCoord(view, axis, value);
  }
  Status SetViewSize(std::uint32_t view, std::uint32_t axis, std::uint32_t value) {
    return sizes_.SetViewOriginCoord(view, axis, value);
  }
  bool HasAxis() const { return axis_.has_value(); }
  std::int32_t GetAxis() const { return axis_ ? axis_.value() : 0; }
  void SetAxis(std::int32_t axis) { axis_ = axis; }

 private:
  OriginsDescriptor origins_, sizes_;
  Optional<std::int32_t> axis_;

 public:
  ARMNN_COMPARE_BY(ViewsDescriptor, origins_, sizes_, axis_)
};

#undef ARMNN_COMPARE_BY

using ConcatDescriptor = OriginsDescriptor;
using DepthToSpaceDescriptor = SpaceToDepthDescriptor;
using LogSoftmaxDescriptor = SoftmaxDescriptor;
using MergerDescriptor = OriginsDescriptor;
using SplitterDescriptor = ViewsDescriptor;
using UnidirectionalSequenceLstmDescriptor = LstmDescriptor;

OriginsDescriptor CreateDescriptorForConcatenation(const std::vector<TensorShape>& shapes,
                                                   unsigned int axis);

template <typename Iterator>
OriginsDescriptor CreateDescriptorForConcatenation(Iterator first, Iterator last,
                                                   unsigned int axis) {
  return CreateDescriptorForConcatenation(std::vector<TensorShape>(first, last), axis);
}

template <typename Iterator>
OriginsDescriptor CreateMergerDescriptorForConcatenation(Iterator first, Iterator last,
                                                         unsigned int axis) {
  return CreateDescriptorForConcatenation(first, last, axis);
}

}  // namespace armnn
