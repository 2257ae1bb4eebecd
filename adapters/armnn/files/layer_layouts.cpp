#include "files/layer_layouts.hpp"

#include <algorithm>

namespace armnn::adapter {
namespace {

using Fields = std::vector<flatbuffers::voffset_t>;

/// In the order of network/lstm_tensors.hpp.
template <class W>
Fields lstm_fields() {
  return {W::VT_X_FORGET,        W::VT_X_CELL,     W::VT_X_OUTPUT,    W::VT_H_FORGET,
          W::VT_H_CELL,          W::VT_H_OUTPUT,   W::VT_BIAS_FORGET, W::VT_BIAS_CELL,
          W::VT_BIAS_OUTPUT,     W::VT_X_INPUT,    W::VT_H_INPUT,     W::VT_BIAS_INPUT,
          W::VT_C_INPUT,         W::VT_C_FORGET,   W::VT_C_OUTPUT,    W::VT_PROJECTION,
          W::VT_BIAS_PROJECTION, W::VT_NORM_INPUT, W::VT_NORM_FORGET, W::VT_NORM_CELL,
          W::VT_NORM_OUTPUT};
}

Fields fields_from(flatbuffers::voffset_t first, flatbuffers::voffset_t count) {
  Fields fields;
  while (fields.size() < count) fields.push_back(flatbuffers::FieldIndexToOffset(first++));
  return fields;
}

#define RETIRED(Tag, Type) LayerType::Type, schema::Layer::Tag, schema::LayerCode::Tag
#define IMPLIED(Tag, Type, operation) \
  RETIRED(Tag, Type), nullptr, nullptr, {}, false, std::make_shared<Type##Descriptor>(operation)
#define PLAIN(Type) RETIRED(Type, Type)
#define OPTIONS(Descriptor, Table) \
  read_descriptor<Descriptor, schema::Table>, write_descriptor<Descriptor, schema::Table>
#define STORED_AS(Type, Table) PLAIN(Type), OPTIONS(Type##Descriptor, Table)
#define DESCRIBED(Type) STORED_AS(Type, Type##Options)

const std::vector<LayerLayout>& layouts() {
  // clang-format off
  static const std::vector<LayerLayout> all = {
      {PLAIN(Addition)}, {PLAIN(Cast)}, {PLAIN(Dequantize)}, {PLAIN(Division)}, {PLAIN(Floor)},
      {PLAIN(GatherNd)}, {PLAIN(Input)}, {PLAIN(Maximum)}, {PLAIN(Merge)}, {PLAIN(Minimum)},
      {PLAIN(Multiplication)}, {PLAIN(Output)}, {PLAIN(Prelu)}, {PLAIN(Quantize)}, {PLAIN(Rank)},
      {PLAIN(ReverseV2)}, {PLAIN(Shape)}, {PLAIN(Subtraction)}, {PLAIN(Switch)},

      {DESCRIBED(Activation)}, {DESCRIBED(ArgMinMax)}, {DESCRIBED(BatchMatMul)},
      {DESCRIBED(ChannelShuffle)}, {DESCRIBED(Comparison)}, {DESCRIBED(Convolution3d)},
      {DESCRIBED(Fill)}, {DESCRIBED(Gather)}, {DESCRIBED(InstanceNormalization)},
      {DESCRIBED(L2Normalization)}, {DESCRIBED(LogSoftmax)}, {DESCRIBED(Mean)},
      {DESCRIBED(Normalization)}, {DESCRIBED(Pad)}, {DESCRIBED(Pooling2d)}, {DESCRIBED(Pooling3d)},
      {DESCRIBED(Reduce)}, {DESCRIBED(Resize)}, {DESCRIBED(ScatterNd)}, {DESCRIBED(Slice)},
      {DESCRIBED(Softmax)}, {DESCRIBED(Splitter)}, {DESCRIBED(Stack)}, {DESCRIBED(StandIn)},
      {DESCRIBED(StridedSlice)},

      {STORED_AS(BatchToSpaceNd, SpaceBatchOptions)}, {STORED_AS(SpaceToBatchNd, SpaceBatchOptions)},
      {STORED_AS(DepthToSpace, DepthSpaceOptions)}, {STORED_AS(SpaceToDepth, DepthSpaceOptions)},
      {STORED_AS(ElementwiseBinary, BinaryOptions)}, {STORED_AS(ElementwiseUnary, UnaryOptions)},
      {STORED_AS(LogicalBinary, LogicalOptions)}, {STORED_AS(Concat, Origins)},
      {STORED_AS(Permute, List)}, {STORED_AS(Reshape, List)}, {STORED_AS(Tile, List)},
      {STORED_AS(Transpose, List)},

      {PLAIN(Constant), nullptr, nullptr, fields_from(1, 1)},
      {DESCRIBED(BatchNormalization), fields_from(2, 4)},
      {DESCRIBED(Convolution2d), fields_from(2, 2)},
      {STORED_AS(DepthwiseConvolution2d, Convolution2dOptions), fields_from(2, 2)},
      {STORED_AS(DetectionPostProcess, DetectionOptions), fields_from(2, 1)},
      {DESCRIBED(FullyConnected), fields_from(2, 2)},
      {DESCRIBED(TransposeConvolution2d), fields_from(2, 2)},
      {DESCRIBED(Lstm), lstm_fields<schema::LstmWeights>(), true},
      {DESCRIBED(QLstm), lstm_fields<schema::QLstmWeights>(), true},
      {PLAIN(QuantizedLstm), nullptr, nullptr, fields_from(0, 12), true},
      {STORED_AS(UnidirectionalSequenceLstm, LstmOptions), lstm_fields<schema::LstmWeights>(), true},

      // These come last, so that they are only read.
      {IMPLIED(Abs, ElementwiseUnary, UnaryOperation::Abs)},
      {IMPLIED(Rsqrt, ElementwiseUnary, UnaryOperation::Rsqrt)},
      {IMPLIED(Equal, Comparison, ComparisonOperation::Equal)},
      {IMPLIED(Greater, Comparison, ComparisonOperation::Greater)},
      {RETIRED(Merger, Concat), read_descriptor<OriginsDescriptor, schema::Origins>},
      {RETIRED(ResizeBilinear, Resize),
       read_descriptor<ResizeDescriptor, schema::ResizeBilinearOptions>},
  };
  // clang-format on
  return all;
}

#undef RETIRED
#undef IMPLIED
#undef PLAIN
#undef OPTIONS
#undef STORED_AS
#undef DESCRIBED

const LayerLayout* find_layout(auto key, auto member) {
  const auto found = std::ranges::find(layouts(), key, member);
  return found == layouts().end() ? nullptr : &*found;
}

constexpr std::pair<DataType, schema::ElementType> kStoredTypes[] = {
    {DataType::Float16, schema::ElementType::Float16},
    {DataType::Float32, schema::ElementType::Float32},
    {DataType::Signed32, schema::ElementType::Int32},
    {DataType::Signed64, schema::ElementType::Int64},
    {DataType::Boolean, schema::ElementType::Bool},
    {DataType::QAsymmU8, schema::ElementType::Uint8},
    {DataType::QAsymmS8, schema::ElementType::Int8},
    {DataType::QSymmS8, schema::ElementType::SymmetricInt8},
    {DataType::QSymmS16, schema::ElementType::Int16},
    {DataType::QAsymmU8, schema::ElementType::OldUint8},
    {DataType::QSymmS16, schema::ElementType::OldInt16}};

}  // namespace

const LayerLayout* layout_of(LayerType type) { return find_layout(type, &LayerLayout::type); }

const LayerLayout* layout_of(schema::Layer tag) { return find_layout(tag, &LayerLayout::tag); }

DataType from_file(schema::ElementType element) {
  for (const auto& [type, stored] : kStoredTypes) {
    if (stored == element) return type;
  }
  fail("a tensor has the unknown data type ", static_cast<int>(element));
}

schema::ElementType to_file(DataType type) {
  for (const auto& [known, stored] : kStoredTypes) {
    if (known == type) return stored;
  }
  fail("tensors of ", GetDataTypeName(type), " are not supported");
}

}  // namespace armnn::adapter
