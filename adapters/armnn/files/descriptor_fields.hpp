#pragma once

// What a descriptor is in a file, for reading and writing alike. Each function calls `each` with
// pairs of a member and the accessor of its field, in the order of the table's fields.

#include <array>
#include <concepts>
#include <utility>

#include "armnn/Descriptors.hpp"
#include "armnn/schema_generated.h"

namespace armnn::adapter {

namespace schema = pinnace::armnn_file::schema;

// A file numbers the enumerators as the API does, but for these.
constexpr auto in_file_order(DataLayout) {
  using enum DataLayout;
  return std::array{NHWC, NCHW, NDHWC, NCDHW};
}
constexpr auto in_file_order(UnaryOperation) {
  using enum UnaryOperation;
  return std::array{Abs, Rsqrt, Sqrt, Exp, Neg, LogicalNot, Log, Sin, Ceil};
}
constexpr auto in_file_order(ResizeMethod) {
  return std::array{ResizeMethod::NearestNeighbor, ResizeMethod::Bilinear};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FIELDS(Descriptor, Table)          \
  template <std::same_as<schema::Table> T> \
  void list_fields(const T*, Descriptor& d, auto each)
#define F(member, field) std::pair(&d.m_##member, &T::field)
// NOLINTEND(bugprone-macro-parentheses)

FIELDS(ActivationDescriptor, ActivationOptions) { each(F(Function, kind), F(A, a), F(B, b)); }
FIELDS(ArgMinMaxDescriptor, ArgMinMaxOptions) { each(F(Function, kind), F(Axis, axis)); }
FIELDS(BatchMatMulDescriptor, BatchMatMulOptions) {
  each(F(TransposeX, transpose_x), F(TransposeY, transpose_y), F(AdjointX, adjoint_x),
       F(AdjointY, adjoint_y), F(DataLayoutX, layout_x), F(DataLayoutY, layout_y));
}
FIELDS(BatchNormalizationDescriptor, BatchNormalizationOptions) {
  each(F(Eps, epsilon), F(DataLayout, layout));
}
FIELDS(BatchToSpaceNdDescriptor, SpaceBatchOptions) {
  each(F(BlockShape, block), F(Crops, margins), F(DataLayout, layout));
}
FIELDS(ChannelShuffleDescriptor, ChannelShuffleOptions) {
  each(F(Axis, axis), F(NumGroups, groups));
}
FIELDS(ComparisonDescriptor, ComparisonOptions) { each(F(Operation, kind)); }
FIELDS(Convolution2dDescriptor, Convolution2dOptions) {
  each(F(PadLeft, left), F(PadRight, right), F(PadTop, top), F(PadBottom, bottom),
       F(StrideX, stride_x), F(StrideY, stride_y), F(DilationX, dilation_x),
       F(DilationY, dilation_y), F(BiasEnabled, has_bias), F(DataLayout, layout));
}
FIELDS(Convolution3dDescriptor, Convolution3dOptions) {
  each(F(PadLeft, left), F(PadRight, right), F(PadTop, top), F(PadBottom, bottom),
       F(PadFront, front), F(PadBack, back), F(StrideX, stride_x), F(StrideY, stride_y),
       F(StrideZ, stride_z), F(DilationX, dilation_x), F(DilationY, dilation_y),
       F(DilationZ, dilation_z), F(BiasEnabled, has_bias), F(DataLayout, layout));
}
FIELDS(DepthwiseConvolution2dDescriptor, Convolution2dOptions) {
  each(F(PadLeft, left), F(PadRight, right), F(PadTop, top), F(PadBottom, bottom),
       F(StrideX, stride_x), F(StrideY, stride_y), F(DilationX, dilation_x),
       F(DilationY, dilation_y), F(BiasEnabled, has_bias), F(DataLayout, layout));
}
FIELDS(DetectionPostProcessDescriptor, DetectionOptions) {
  each(F(MaxDetections, max_detections), F(MaxClassesPerDetection, classes_per_detection),
       F(DetectionsPerClass, detections_per_class), F(NmsScoreThreshold, score_threshold),
       F(NmsIouThreshold, overlap_threshold), F(NumClasses, classes), F(UseRegularNms, per_class),
       F(ScaleX, scale_x), F(ScaleY, scale_y), F(ScaleW, scale_width), F(ScaleH, scale_height));
}
FIELDS(ElementwiseBinaryDescriptor, BinaryOptions) { each(F(Operation, kind)); }
FIELDS(ElementwiseUnaryDescriptor, UnaryOptions) { each(F(Operation, kind)); }
FIELDS(FillDescriptor, FillOptions) { each(F(Value, value)); }
FIELDS(FullyConnectedDescriptor, FullyConnectedOptions) {
  each(F(BiasEnabled, has_bias), F(TransposeWeightMatrix, transposed),
       F(ConstantWeights, constant_weights));
}
FIELDS(GatherDescriptor, GatherOptions) { each(F(Axis, axis)); }
FIELDS(InstanceNormalizationDescriptor, InstanceNormalizationOptions) {
  each(F(Gamma, gamma), F(Beta, beta), F(Eps, epsilon), F(DataLayout, layout));
}
FIELDS(L2NormalizationDescriptor, L2NormalizationOptions) {
  each(F(DataLayout, layout), F(Eps, epsilon));
}
FIELDS(LogicalBinaryDescriptor, LogicalOptions) { each(F(Operation, kind)); }
FIELDS(LogSoftmaxDescriptor, LogSoftmaxOptions) { each(F(Beta, beta), F(Axis, axis)); }
FIELDS(LstmDescriptor, LstmOptions) {
  each(F(ActivationFunc, activation), F(ClippingThresCell, cell_clip),
       F(ClippingThresProj, projection_clip), F(CifgEnabled, coupled), F(PeepholeEnabled, peephole),
       F(ProjectionEnabled, projection), F(LayerNormEnabled, layer_norm), F(TimeMajor, time_major));
}
FIELDS(MeanDescriptor, MeanOptions) { each(F(Axis, axes), F(KeepDims, keep_dimensions)); }
FIELDS(NormalizationDescriptor, NormalizationOptions) {
  each(F(NormChannelType, neighbours), F(NormMethodType, kind), F(NormSize, size), F(Alpha, alpha),
       F(Beta, beta), F(K, k), F(DataLayout, layout));
}
FIELDS(PadDescriptor, PadOptions) {
  each(F(PadList, margins), F(PadValue, value), F(PaddingMode, kind));
}
FIELDS(PermuteDescriptor, List) { each(F(DimMappings, values)); }
FIELDS(Pooling2dDescriptor, Pooling2dOptions) {
  each(F(PoolType, kind), F(PadLeft, left), F(PadRight, right), F(PadTop, top),
       F(PadBottom, bottom), F(PoolWidth, width), F(PoolHeight, height), F(StrideX, stride_x),
       F(StrideY, stride_y), F(OutputShapeRounding, rounding), F(PaddingMethod, padding),
       F(DataLayout, layout));
}
FIELDS(Pooling3dDescriptor, Pooling3dOptions) {
  each(F(PoolType, kind), F(PadLeft, left), F(PadRight, right), F(PadTop, top),
       F(PadBottom, bottom), F(PadFront, front), F(PadBack, back), F(PoolWidth, width),
       F(PoolHeight, height), F(PoolDepth, depth), F(StrideX, stride_x), F(StrideY, stride_y),
       F(StrideZ, stride_z), F(OutputShapeRounding, rounding), F(PaddingMethod, padding),
       F(DataLayout, layout));
}
FIELDS(QLstmDescriptor, QLstmOptions) {
  each(F(CifgEnabled, coupled), F(PeepholeEnabled, peephole), F(ProjectionEnabled, projection),
       F(LayerNormEnabled, layer_norm), F(CellClip, cell_clip), F(ProjectionClip, projection_clip),
       F(InputIntermediateScale, input_scale), F(ForgetIntermediateScale, forget_scale),
       F(CellIntermediateScale, cell_scale), F(OutputIntermediateScale, output_scale),
       F(HiddenStateZeroPoint, hidden_zero_point), F(HiddenStateScale, hidden_scale));
}
FIELDS(ReduceDescriptor, ReduceOptions) {
  each(F(KeepDims, keep_dimensions), F(vAxis, axes), F(ReduceOperation, kind));
}
FIELDS(ReshapeDescriptor, List) { each(F(TargetShape, values)); }
FIELDS(ResizeDescriptor, ResizeOptions) {
  each(F(TargetHeight, height), F(TargetWidth, width), F(Method, kind), F(DataLayout, layout),
       F(AlignCorners, align_corners), F(HalfPixelCenters, half_pixel));
}
FIELDS(ResizeDescriptor, ResizeBilinearOptions) {
  d.m_Method = ResizeMethod::Bilinear;
  each(F(TargetWidth, width), F(TargetHeight, height), F(DataLayout, layout),
       F(AlignCorners, align_corners), F(HalfPixelCenters, half_pixel));
}
FIELDS(ScatterNdDescriptor, ScatterNdOptions) {
  each(F(Function, kind), F(InputEnabled, has_data), F(Axis, axis), F(AxisEnabled, has_axis));
}
FIELDS(SliceDescriptor, SliceOptions) { each(F(Begin, begin), F(Size, size)); }
FIELDS(SoftmaxDescriptor, SoftmaxOptions) { each(F(Beta, beta), F(Axis, axis)); }
FIELDS(SpaceToBatchNdDescriptor, SpaceBatchOptions) {
  each(F(BlockShape, block), F(PadList, margins), F(DataLayout, layout));
}
FIELDS(SpaceToDepthDescriptor, DepthSpaceOptions) {
  each(F(BlockSize, block), F(DataLayout, layout));
}
FIELDS(StackDescriptor, StackOptions) {
  each(F(Axis, axis), F(NumInputs, inputs), F(InputShape, input_shape));
}
FIELDS(StandInDescriptor, StandInOptions) { each(F(NumInputs, inputs), F(NumOutputs, outputs)); }
FIELDS(StridedSliceDescriptor, StridedSliceOptions) {
  each(F(Begin, begin), F(End, end), F(Stride, stride), F(BeginMask, begin_mask),
       F(EndMask, end_mask), F(ShrinkAxisMask, shrink_mask), F(EllipsisMask, ellipsis_mask),
       F(NewAxisMask, new_axis_mask), F(DataLayout, layout));
}
FIELDS(TileDescriptor, List) { each(F(Multiples, values)); }
FIELDS(TransposeDescriptor, List) { each(F(DimMappings, values)); }
FIELDS(TransposeConvolution2dDescriptor, TransposeConvolution2dOptions) {
  each(F(PadLeft, left), F(PadRight, right), F(PadTop, top), F(PadBottom, bottom),
       F(StrideX, stride_x), F(StrideY, stride_y), F(BiasEnabled, has_bias), F(DataLayout, layout));
}

#undef FIELDS
#undef F

}  // namespace armnn::adapter
