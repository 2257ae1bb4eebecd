#include <algorithm>
#include <unordered_map>

#include "basics/conversions.hpp"
#include "files/layer_layouts.hpp"
#include "files/network_file.hpp"
#include "files/storable.hpp"

namespace armnn::adapter {
namespace {

template <class T>
using Offset = flatbuffers::Offset<T>;

class NetworkWriter {
 public:
  std::vector<std::byte> write(const Network& network) && {
    const std::vector<const Layer*> layers = network.sorted();
    for (const Layer* layer : layers) indices_.emplace(layer, indices_.size());
    std::vector<Offset<schema::Entry>> entries;
    for (const Layer* layer : layers)
      about(layer->describe(), [&] { entries.push_back(write_layer(*layer)); });

    const auto ids_of = [&](LayerType type) {
      std::vector<int> ids;
      for (const Layer* port : network.ports(type)) ids.push_back(port->spec.binding);
      return ids;
    };
    const std::vector<int> inputs = ids_of(LayerType::Input), outputs = ids_of(LayerType::Output);
    const auto versions = schema::CreateVersions(builder_, 1, 1, 1);
    schema::FinishNetworkBuffer(
        builder_, schema::CreateNetworkDirect(builder_, &entries, &inputs, &outputs, versions));
    const auto* first = reinterpret_cast<const std::byte*>(builder_.GetBufferPointer());
    return {first, first + builder_.GetSize()};
  }

 private:
  Offset<schema::Entry> write_layer(const Layer& layer) {
    const LayerLayout* layout = layout_of(layer.GetType());
    if (!layout) fail("only a backend may make such a layer");
    const Offset<schema::Head> head = write_head(layer, layout->code);

    TableWriter table(builder_);
    if (layer.GetType() == LayerType::Input || layer.GetType() == LayerType::Output) {
      table.add(schema::CreateBinding(builder_, head, layer.spec.binding).Union());
    } else {
      table.add(head.Union());
    }
    if (layout->write_options) table.add(layout->write_options(builder_, layer.GetParameters()));

    std::vector<AnyOffset> tensors;
    tensors.reserve(layer.spec.constants.size());
    for (const auto& constant : layer.spec.constants)
      tensors.push_back(constant ? write_constant(*constant) : AnyOffset());
    if (layout->nests_tensors) {
      const flatbuffers::uoffset_t start = builder_.StartTable();
      for (std::size_t i = 0; i < tensors.size(); ++i)
        builder_.AddOffset(layout->tensors.at(i), tensors[i]);
      tensors = {builder_.EndTable(start)};
    }
    for (const AnyOffset tensor : tensors) table.add(tensor);
    return schema::CreateEntry(builder_, layout->tag, table.finish());
  }

  Offset<schema::Head> write_head(const Layer& layer, schema::LayerCode code) {
    std::vector<Offset<schema::InputSlot>> inputs;
    for (const InputSlot& slot : layer.inputs) {
      const OutputSlot& source = slot.connected_source();
      const schema::Link link(indices_.at(&source.layer()), source.CalculateIndexOnOwner());
      const bool overridden = slot.IsTensorInfoOverridden();
      const auto seen_as =
          overridden ? write_info(slot.GetTensorInfo()) : Offset<schema::TensorType>();
      inputs.push_back(
          schema::CreateInputSlot(builder_, slot.GetSlotIndex(), &link, overridden, seen_as));
    }
    std::vector<Offset<schema::OutputSlot>> outputs;
    outputs.reserve(layer.outputs.size());
    for (const OutputSlot& slot : layer.outputs) {
      outputs.push_back(schema::CreateOutputSlot(builder_, slot.CalculateIndexOnOwner(),
                                                 write_info(slot.GetTensorInfo())));
    }
    return schema::CreateHeadDirect(builder_, indices_.at(&layer), layer.GetName(), code, &inputs,
                                    &outputs);
  }

  Offset<schema::TensorType> write_info(const TensorInfo& info) {
    const TensorShape& shape = info.GetShape();
    std::vector<unsigned> sizes;
    std::vector<std::uint8_t> known;
    for (unsigned axis = 0; has_rank(shape) && axis < shape.GetNumDimensions(); ++axis) {
      known.push_back(shape.GetDimensionSpecificity(axis));
      sizes.push_back(known.back() ? shape[axis] : 0);
    }
    auto kind = has_rank(shape) ? schema::RankKind::Known : schema::RankKind::Unknown;
    if (shape.GetDimensionality() == Dimensionality::Scalar) kind = schema::RankKind::Scalar;

    const std::vector<float> scales = info.GetQuantizationScales();
    const Optional<unsigned> axis = info.GetQuantizationDim();
    if (scales.size() > 1 && (!axis || info.GetQuantizationOffset() != 0)) {
      fail("a tensor with several scales needs a quantization dimension, and an offset of 0");
    }
    return schema::CreateTensorTypeDirect(builder_, &sizes, to_file(info.GetDataType()),
                                          info.GetQuantizationScale(), info.GetQuantizationOffset(),
                                          scales.size() > 1 ? &scales : nullptr,
                                          axis ? axis.value() : 0, kind, &known, info.IsConstant());
  }

  AnyOffset write_constant(const Constant& constant) {
    // The rest is room for the layers that follow.
    constexpr std::size_t kMostBytes = FLATBUFFERS_MAX_BUFFER_SIZE - (std::size_t{64} << 20);
    if (builder_.GetSize() + std::uint64_t{constant.bytes.size()} > kMostBytes)
      fail("the network's constants are past the limit of 2 GiB");

    const unsigned width = GetDataTypeSize(constant.info.GetDataType());
    std::uint8_t* elements = nullptr;
    builder_.ForceVectorAlignment(constant.bytes.size() / width, width, sizeof(std::int64_t));
    TableWriter holder(builder_);
    holder.add(builder_.CreateUninitializedVector(constant.bytes.size() / width, width, &elements));
    std::ranges::copy(constant.bytes, reinterpret_cast<std::byte*>(elements));
    const AnyOffset table = holder.finish();

    using enum schema::Elements;
    const auto kind = width == 1 ? Bytes1 : width == 2 ? Bytes2 : width == 4 ? Bytes4 : Bytes8;
    return schema::CreateTensor(builder_, write_info(constant.info), kind, table).Union();
  }

  Builder builder_;
  std::unordered_map<const Layer*, std::uint32_t> indices_;
};

}  // namespace

std::vector<std::byte> write_network(const Network& network) {
  return NetworkWriter().write(*storable_copy(network));
}

}  // namespace armnn::adapter
