#include "operator_table.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

namespace pinnace::litert {
namespace {
namespace table {

using namespace schema;
using enum BuiltinOperator;
using enum Member::Kind;
using Rows = std::vector<OperatorRow>;

struct Versioned {
  BuiltinOperator code;
  int newest_version;
};

template <class Options>
void add(Rows& rows, std::initializer_list<Versioned> operators,
         std::initializer_list<Member> members, int bias = abi::kOmitted) {
  for (const auto& [code, newest_version] : operators) {
    rows.push_back(
        {code, newest_version, BuiltinOptionsTraits<Options>::enum_value, members, bias});
  }
}

void add_windows(Rows& rows) {
  add<Conv2DOptions>(rows, {{CONV_2D, 8}},
                     {{padding, Conv2DOptions::VT_PADDING},
                      {word, Conv2DOptions::VT_STRIDE_W},
                      {word, Conv2DOptions::VT_STRIDE_H},
                      {activation, Conv2DOptions::VT_FUSED_ACTIVATION_FUNCTION},
                      {word, Conv2DOptions::VT_DILATION_W_FACTOR},
                      {word, Conv2DOptions::VT_DILATION_H_FACTOR}},
                     /*bias=*/2);
  add<Conv3DOptions>(rows, {{CONV_3D, 1}, {CONV_3D_TRANSPOSE, 1}},
                     {{padding, Conv3DOptions::VT_PADDING},
                      {word, Conv3DOptions::VT_STRIDE_W},
                      {word, Conv3DOptions::VT_STRIDE_H},
                      {word, Conv3DOptions::VT_STRIDE_D},
                      {word, Conv3DOptions::VT_DILATION_W_FACTOR},
                      {word, Conv3DOptions::VT_DILATION_H_FACTOR},
                      {word, Conv3DOptions::VT_DILATION_D_FACTOR},
                      {activation, Conv3DOptions::VT_FUSED_ACTIVATION_FUNCTION}});
  add<DepthwiseConv2DOptions>(rows, {{DEPTHWISE_CONV_2D, 7}},
                              {{padding, DepthwiseConv2DOptions::VT_PADDING},
                               {word, DepthwiseConv2DOptions::VT_STRIDE_W},
                               {word, DepthwiseConv2DOptions::VT_STRIDE_H},
                               {unused},
                               {activation, DepthwiseConv2DOptions::VT_FUSED_ACTIVATION_FUNCTION},
                               {word, DepthwiseConv2DOptions::VT_DILATION_W_FACTOR},
                               {word, DepthwiseConv2DOptions::VT_DILATION_H_FACTOR}});
  add<Pool2DOptions>(rows, {{AVERAGE_POOL_2D, 3}, {L2_POOL_2D, 1}, {MAX_POOL_2D, 3}},
                     {{padding, Pool2DOptions::VT_PADDING},
                      {word, Pool2DOptions::VT_STRIDE_W},
                      {word, Pool2DOptions::VT_STRIDE_H},
                      {word, Pool2DOptions::VT_FILTER_WIDTH},
                      {word, Pool2DOptions::VT_FILTER_HEIGHT},
                      {activation, Pool2DOptions::VT_FUSED_ACTIVATION_FUNCTION}});
  add<ResizeBilinearOptions>(rows, {{RESIZE_BILINEAR, 4}},
                             {{flag, ResizeBilinearOptions::VT_ALIGN_CORNERS},
                              {flag, ResizeBilinearOptions::VT_HALF_PIXEL_CENTERS}});
  add<ResizeNearestNeighborOptions>(rows, {{RESIZE_NEAREST_NEIGHBOR, 4}},
                                    {{flag, ResizeNearestNeighborOptions::VT_ALIGN_CORNERS},
                                     {flag, ResizeNearestNeighborOptions::VT_HALF_PIXEL_CENTERS}});
  add<TransposeConvOptions>(rows, {{TRANSPOSE_CONV, 5}},
                            {{padding, TransposeConvOptions::VT_PADDING},
                             {word, TransposeConvOptions::VT_STRIDE_W},
                             {word, TransposeConvOptions::VT_STRIDE_H},
                             {activation, TransposeConvOptions::VT_FUSED_ACTIVATION_FUNCTION, 4}},
                            /*bias=*/3);
}

void add_recurrent(Rows& rows) {
  add<BidirectionalSequenceLSTMOptions>(
      rows, {{BIDIRECTIONAL_SEQUENCE_LSTM, 3}},
      {{cell_activation, BidirectionalSequenceLSTMOptions::VT_FUSED_ACTIVATION_FUNCTION},
       {word, BidirectionalSequenceLSTMOptions::VT_CELL_CLIP},
       {word, BidirectionalSequenceLSTMOptions::VT_PROJ_CLIP},
       {flag, BidirectionalSequenceLSTMOptions::VT_MERGE_OUTPUTS},
       {flag, BidirectionalSequenceLSTMOptions::VT_TIME_MAJOR},
       {flag, BidirectionalSequenceLSTMOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS}});
  add<BidirectionalSequenceRNNOptions>(
      rows, {{BIDIRECTIONAL_SEQUENCE_RNN, 3}},
      {{flag, BidirectionalSequenceRNNOptions::VT_TIME_MAJOR},
       {cell_activation, BidirectionalSequenceRNNOptions::VT_FUSED_ACTIVATION_FUNCTION},
       {flag, BidirectionalSequenceRNNOptions::VT_MERGE_OUTPUTS},
       {flag, BidirectionalSequenceRNNOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS}});
  // The basic kernel keeps its state by writing to inputs that are not variables.
  add<LSTMOptions>(rows, {{LSTM, 4}},
                   {{cell_activation, LSTMOptions::VT_FUSED_ACTIVATION_FUNCTION},
                    {word, LSTMOptions::VT_CELL_CLIP},
                    {word, LSTMOptions::VT_PROJ_CLIP},
                    {zero},
                    {flag, LSTMOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS}});
  add<RNNOptions>(rows, {{RNN, 3}},
                  {{cell_activation, RNNOptions::VT_FUSED_ACTIVATION_FUNCTION},
                   {flag, RNNOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS}});
  add<SequenceRNNOptions>(rows, {{UNIDIRECTIONAL_SEQUENCE_RNN, 3}},
                          {{flag, SequenceRNNOptions::VT_TIME_MAJOR},
                           {cell_activation, SequenceRNNOptions::VT_FUSED_ACTIVATION_FUNCTION},
                           {flag, SequenceRNNOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS}});
  add<SVDFOptions>(rows, {{SVDF, 4}},
                   {{word, SVDFOptions::VT_RANK},
                    {cell_activation, SVDFOptions::VT_FUSED_ACTIVATION_FUNCTION},
                    {flag, SVDFOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS}});
  add<UnidirectionalSequenceLSTMOptions>(
      rows, {{UNIDIRECTIONAL_SEQUENCE_LSTM, 4}},
      {{cell_activation, UnidirectionalSequenceLSTMOptions::VT_FUSED_ACTIVATION_FUNCTION},
       {word, UnidirectionalSequenceLSTMOptions::VT_CELL_CLIP},
       {word, UnidirectionalSequenceLSTMOptions::VT_PROJ_CLIP},
       {flag, UnidirectionalSequenceLSTMOptions::VT_TIME_MAJOR},
       {flag, UnidirectionalSequenceLSTMOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS},
       {flag, UnidirectionalSequenceLSTMOptions::VT_DIAGONAL_RECURRENT_TENSORS}});
}

void add_arithmetic(Rows& rows) {
  add<AddOptions>(rows, {{ADD, 6}},
                  {{activation, AddOptions::VT_FUSED_ACTIVATION_FUNCTION},
                   {flag, AddOptions::VT_POT_SCALE_INT16}});
  add<BatchMatMulOptions>(rows, {{BATCH_MATMUL, 4}},
                          {{flag, BatchMatMulOptions::VT_ADJ_X},
                           {flag, BatchMatMulOptions::VT_ADJ_Y},
                           {flag, BatchMatMulOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS}});
  add<CumsumOptions>(rows, {{CUMSUM, 1}},
                     {{flag, CumsumOptions::VT_EXCLUSIVE}, {flag, CumsumOptions::VT_REVERSE}});
  add<DivOptions>(rows, {{DIV, 2}}, {{activation, DivOptions::VT_FUSED_ACTIVATION_FUNCTION}});
  add<EmbeddingLookupSparseOptions>(rows, {{EMBEDDING_LOOKUP_SPARSE, 1}},
                                    {{choice, EmbeddingLookupSparseOptions::VT_COMBINER}});
  add<FakeQuantOptions>(rows, {{FAKE_QUANT, 2}},
                        {{word, FakeQuantOptions::VT_MIN},
                         {word, FakeQuantOptions::VT_MAX},
                         {word, FakeQuantOptions::VT_NUM_BITS},
                         {flag, FakeQuantOptions::VT_NARROW_RANGE}});
  // Version 15 brings `quant_spec`.
  add<FullyConnectedOptions>(rows, {{FULLY_CONNECTED, 14}},
                             {{activation, FullyConnectedOptions::VT_FUSED_ACTIVATION_FUNCTION},
                              {choice, FullyConnectedOptions::VT_WEIGHTS_FORMAT},
                              {flag, FullyConnectedOptions::VT_KEEP_NUM_DIMS},
                              {flag, FullyConnectedOptions::VT_ASYMMETRIC_QUANTIZE_INPUTS}},
                             /*bias=*/2);
  add<GeluOptions>(rows, {{GELU, 3}}, {{flag, GeluOptions::VT_APPROXIMATE}});
  add<L2NormOptions>(rows, {{L2_NORMALIZATION, 2}},
                     {{activation, L2NormOptions::VT_FUSED_ACTIVATION_FUNCTION}});
  add<LeakyReluOptions>(rows, {{LEAKY_RELU, 2}}, {{word, LeakyReluOptions::VT_ALPHA}});
  add<LocalResponseNormalizationOptions>(rows, {{LOCAL_RESPONSE_NORMALIZATION, 1}},
                                         {{word, LocalResponseNormalizationOptions::VT_RADIUS},
                                          {word, LocalResponseNormalizationOptions::VT_BIAS},
                                          {word, LocalResponseNormalizationOptions::VT_ALPHA},
                                          {word, LocalResponseNormalizationOptions::VT_BETA}});
  add<MulOptions>(rows, {{MUL, 8}}, {{activation, MulOptions::VT_FUSED_ACTIVATION_FUNCTION}});
  add<ReducerOptions>(rows,
                      {{MEAN, 3},
                       {REDUCE_ALL, 1},
                       {REDUCE_ANY, 1},
                       {REDUCE_MAX, 3},
                       {REDUCE_MIN, 3},
                       {REDUCE_PROD, 2},
                       {SUM, 2}},
                      {{flag, ReducerOptions::VT_KEEP_DIMS}});
  add<SoftmaxOptions>(rows, {{SOFTMAX, 4}}, {{word, SoftmaxOptions::VT_BETA}});
  add<SubOptions>(rows, {{SUB, 5}},
                  {{activation, SubOptions::VT_FUSED_ACTIVATION_FUNCTION},
                   {flag, SubOptions::VT_POT_SCALE_INT16}});
}

void add_movement(Rows& rows) {
  // The host ignores or refuses its activation, depending on the release.
  add<ConcatenationOptions>(rows, {{CONCATENATION, 7}},
                            {{word, ConcatenationOptions::VT_AXIS}, {zero}});
  add<DepthToSpaceOptions>(rows, {{DEPTH_TO_SPACE, 2}},
                           {{word, DepthToSpaceOptions::VT_BLOCK_SIZE}});
  add<GatherOptions>(rows, {{GATHER, 8}},
                     {{word, GatherOptions::VT_AXIS}, {word, GatherOptions::VT_BATCH_DIMS}});
  add<MirrorPadOptions>(rows, {{MIRROR_PAD, 3}}, {{padding, MirrorPadOptions::VT_MODE}});
  add<OneHotOptions>(rows, {{ONE_HOT, 1}}, {{word, OneHotOptions::VT_AXIS}});
  add<PackOptions>(rows, {{PACK, 5}},
                   {{word, PackOptions::VT_VALUES_COUNT}, {word, PackOptions::VT_AXIS}});
  add<ReshapeOptions>(rows, {{RESHAPE, 1}}, {{list, ReshapeOptions::VT_NEW_SHAPE}});
  add<ReverseSequenceOptions>(
      rows, {{REVERSE_SEQUENCE, 1}},
      {{word, ReverseSequenceOptions::VT_SEQ_DIM}, {word, ReverseSequenceOptions::VT_BATCH_DIM}});
  add<SpaceToDepthOptions>(rows, {{SPACE_TO_DEPTH, 2}},
                           {{word, SpaceToDepthOptions::VT_BLOCK_SIZE}});
  add<SparseToDenseOptions>(rows, {{SPARSE_TO_DENSE, 3}},
                            {{flag, SparseToDenseOptions::VT_VALIDATE_INDICES}});
  add<SplitOptions>(rows, {{SPLIT, 5}}, {{word, SplitOptions::VT_NUM_SPLITS}});
  add<SplitVOptions>(rows, {{SPLIT_V, 3}}, {{word, SplitVOptions::VT_NUM_SPLITS}});
  add<SqueezeOptions>(rows, {{SQUEEZE, 2}}, {{list, SqueezeOptions::VT_SQUEEZE_DIMS}});
  add<StridedSliceOptions>(rows, {{STRIDED_SLICE, 8}},
                           {{word, StridedSliceOptions::VT_BEGIN_MASK},
                            {word, StridedSliceOptions::VT_END_MASK},
                            {word, StridedSliceOptions::VT_ELLIPSIS_MASK},
                            {word, StridedSliceOptions::VT_NEW_AXIS_MASK},
                            {word, StridedSliceOptions::VT_SHRINK_AXIS_MASK},
                            {flag, StridedSliceOptions::VT_OFFSET, 8}});
  add<UnpackOptions>(rows, {{UNPACK, 6}},
                     {{word, UnpackOptions::VT_NUM}, {word, UnpackOptions::VT_AXIS}});
}

/// These have no options, or none but the types of their tensors.
// clang-format off
constexpr auto kPlainOperators = std::to_array<Versioned>({
      {ABS, 5}, {ADD_N, 1}, {ARG_MAX, 3}, {ARG_MIN, 3}, {ATAN2, 1}, {BATCH_TO_SPACE_ND, 4},
      {BITCAST, 1}, {BITWISE_XOR, 1}, {BROADCAST_ARGS, 1}, {BROADCAST_TO, 5}, {CAST, 10}, {CEIL, 1},
      {COMPLEX_ABS, 1}, {COS, 2}, {DENSIFY, 1}, {DEQUANTIZE, 10}, {DILATE, 1},
      {DYNAMIC_UPDATE_SLICE, 6}, {ELU, 1}, {EMBEDDING_LOOKUP, 6}, {EQUAL, 5}, {EXP, 2},
      {EXPAND_DIMS, 1}, {FILL, 5}, {FLOOR, 1}, {FLOOR_DIV, 3}, {FLOOR_MOD, 2}, {GATHER_ND, 6},
      {GREATER, 3}, {GREATER_EQUAL, 3}, {HARD_SWISH, 1}, {HASHTABLE_LOOKUP, 1}, {IMAG, 1},
      {LESS, 3}, {LESS_EQUAL, 2}, {LOG, 2}, {LOGICAL_AND, 1}, {LOGICAL_NOT, 1}, {LOGICAL_OR, 1},
      {LOGISTIC, 3}, {LOG_SOFTMAX, 2}, {MATRIX_DIAG, 1}, {MATRIX_SET_DIAG, 1}, {MAXIMUM, 4},
      {MINIMUM, 4}, {NEG, 1}, {NON_MAX_SUPPRESSION_V4, 1}, {NON_MAX_SUPPRESSION_V5, 1},
      {NOT_EQUAL, 4}, {PAD, 6}, {PADV2, 6}, {POW, 1}, {PRELU, 1}, {QUANTIZE, 6}, {RANGE, 2},
      {RANK, 1}, {REAL, 1}, {RELU, 3}, {RELU6, 3}, {RELU_0_TO_1, 1}, {RELU_N1_TO_1, 1},
      {REVERSE_V2, 4}, {RFFT2D, 1}, {RIGHT_SHIFT, 1}, {ROUND, 1}, {RSQRT, 3}, {SCATTER_ND, 1},
      {SEGMENT_SUM, 1}, {SELECT, 4}, {SELECT_V2, 2}, {SHAPE, 1}, {SIGN, 2}, {SIN, 2}, {SLICE, 8},
      {SPACE_TO_BATCH_ND, 4}, {SQRT, 2}, {SQUARE, 1}, {SQUARED_DIFFERENCE, 2}, {TANH, 3}, {TILE, 3},
      {TOPK_V2, 3}, {TRANSPOSE, 9}, {UNIQUE, 1}, {UNSORTED_SEGMENT_MAX, 1},
      {UNSORTED_SEGMENT_MIN, 1}, {UNSORTED_SEGMENT_PROD, 1}, {UNSORTED_SEGMENT_SUM, 1}, {WHERE, 2},
      {ZEROS_LIKE, 1}});
// clang-format on

/// Control flow, resources and random numbers are not here: their state stays with the host.
Rows all_rows() {
  Rows rows;
  add_windows(rows);
  add_recurrent(rows);
  add_arithmetic(rows);
  add_movement(rows);
  for (const auto& [code, newest_version] : kPlainOperators) rows.push_back({code, newest_version});
  return rows;
}

}  // namespace table
}  // namespace

const OperatorRow* find_operator(schema::BuiltinOperator code) {
  static const std::vector<OperatorRow> rows = table::all_rows();
  const auto row = std::ranges::find(rows, code, &OperatorRow::code);
  return row == rows.end() ? nullptr : &*row;
}

bool is_known_custom_operator(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"AveragePool3D", "AvgPool3D", "Convolution2DTransposeBias", "MaxPool3D",
       "MaxPoolingWithArgmax2D", "MaxUnpooling2D", "TFLite_Detection_PostProcess"});
  return std::ranges::count(kNames, name) != 0;
}

}  // namespace pinnace::litert
