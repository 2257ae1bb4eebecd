#include <map>

#include "basics/conversions.hpp"
#include "files/layer_layouts.hpp"
#include "files/network_file.hpp"

namespace armnn::adapter {
namespace {

constexpr flatbuffers::voffset_t kOptionsField = schema::Activation::VT_OPTIONS;

template <class Table>
std::span<const std::byte> elements_in(const void* table) {
  const auto& data = present(static_cast<const Table*>(table)->data(), "a constant's elements");
  return {reinterpret_cast<const std::byte*>(data.Data()), data.size() * sizeof(*data.data())};
}

TensorShape stored_shape(const schema::TensorType& type) {
  if (type.rank_kind() == schema::RankKind::Scalar) return TensorShape(Dimensionality::Scalar);
  const std::vector<unsigned> sizes = to_vector(type.shape());
  if (type.rank_kind() == schema::RankKind::Unknown || sizes.empty())
    return TensorShape(Dimensionality::NotSpecified);
  if (type.rank_kind() != schema::RankKind::Known) fail("a tensor has an unknown kind of shape");

  const std::vector<std::uint8_t> known = to_vector(type.known_dimensions());
  if (!known.empty() && known.size() != sizes.size())
    fail("a shape has ", sizes.size(), " sizes but ", known.size(), " flags");
  TensorShape shape(static_cast<unsigned>(sizes.size()), false);
  for (unsigned axis = 0; axis < sizes.size(); ++axis) {
    if (known.empty() || known[axis] != 0) shape.SetDimensionSize(axis, sizes[axis]);
  }
  return shape;
}

/// Gives the layers weights as inputs, in the newest layout.
void modernize(Network& network, Layer& layer, bool has_old_depthwise_weights) {
  const auto held = std::exchange(layer.spec.constants, {});
  for (std::size_t i = 0; i < held.size() && i + 1 < layer.inputs.size(); ++i) {
    if (held[i])
      network.feed(layer.inputs[i + 1], held[i], layer.spec.name + (i == 0 ? ":weights" : ":bias"));
  }
  if (layer.GetType() != LayerType::DepthwiseConvolution2d || !has_old_depthwise_weights) return;
  if (!held[0]) fail("its weights are an input, but in the old layout");
  Layer& weights = layer.inputs[1].source()->layer();
  weights.spec.constants[0] = with_outputs_last(*held[0]);
  weights.outputs[0].SetTensorInfo(weights.spec.constants[0]->info);
}

class NetworkReader {
 public:
  explicit NetworkReader(std::span<const std::byte> file)
      : file_(file), budget_(kBudgetPerByte * file.size()) {}

  std::unique_ptr<Network> read() && {
    if (file_.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
        !verifier().VerifyBuffer<schema::Network>(nullptr)) {
      fail("it is no .armnn file, or is cut off or corrupt: its tables do not fit in its ",
           file_.size(), " bytes");
    }
    const schema::Network& root = *schema::GetNetwork(file_.data());
    const schema::Versions* versions = root.versions();
    if (versions && std::max({versions->binding_ids(), versions->depthwise_weights(),
                              versions->weights_as_inputs()}) > 1) {
      fail("it has a feature version past 1");
    }
    for (const schema::Entry* entry : present(root.layers(), "its layers")) add_layer(*entry);
    for (const auto& [index, stored] : layers_) {
      about(stored.layer->describe(), [&] {
        connect(*stored.layer, *stored.head);
        if (takes_weights_as_inputs(stored.layer->GetType())) {
          modernize(*network_, *stored.layer, !versions || versions->depthwise_weights() == 0);
        }
        for (const InputSlot& input : stored.layer->inputs) {
          if (!input.source()) fail("input slot ", input.GetSlotIndex(), " is not connected");
        }
      });
    }
    network_->shape_rules = {.infer = true, .allow_expanded = true};  // A file does not say.
    return std::move(network_);
  }

 private:
  struct StoredLayer {
    Layer* layer;
    const schema::Head* head;
  };

  /// A file's tables may share their parts, and each gets a copy.
  static constexpr std::size_t kBudgetPerByte = 16;

  void charge(std::size_t bytes) {
    if (bytes > budget_)
      fail("its shared parts would take over ", kBudgetPerByte, " times its size");
    budget_ -= bytes;
  }

  flatbuffers::Verifier verifier() const {
    constexpr flatbuffers::uoffset_t kMostDepth = 16;
    const auto most_tables =
        static_cast<flatbuffers::uoffset_t>(file_.size() / sizeof(flatbuffers::uoffset_t));
    return {reinterpret_cast<const std::uint8_t*>(file_.data()), file_.size(), kMostDepth,
            most_tables};
  }

  void add_layer(const schema::Entry& entry) {
    const LayerLayout* layout = layout_of(entry.layer_type());
    if (!layout) fail("a layer is of the unknown kind ", static_cast<int>(entry.layer_type()));
    const auto& table = present(static_cast<const flatbuffers::Table*>(entry.layer()), "a layer");

    LayerSpec spec{layout->type};
    const schema::Head* head = nullptr;
    if (layout->type == LayerType::Input || layout->type == LayerType::Output) {
      const auto& binding =
          present(static_cast<const schema::Port*>(entry.layer())->binding(), "a binding");
      spec.binding = binding.id();
      head = binding.head();
    } else {
      head = table.GetPointer<const schema::Head*>(schema::Plain::VT_HEAD);
    }
    spec.name = flatbuffers::GetString(present(head, "a layer's slots").name());
    charge(spec.name.size());

    about(text(GetLayerTypeAsCString(spec.type), " layer '", spec.name, "'"), [&] {
      if (layout->read_options)
        spec.descriptor = layout->read_options(table.GetPointer<const void*>(kOptionsField));
      if (layout->implied_options) spec.descriptor = layout->implied_options;
      spec.constants = read_constants(*layout, table);
      Layer& layer = network_->add(std::move(spec));
      if (!layers_.emplace(head->index(), StoredLayer{&layer, head}).second)
        fail("another has the index ", head->index());
      read_outputs(layer, *head);
    });
  }

  std::vector<std::shared_ptr<const Constant>> read_constants(const LayerLayout& layout,
                                                              const flatbuffers::Table& table) {
    const flatbuffers::Table& holder =
        layout.nests_tensors
            ? present(table.GetPointer<const flatbuffers::Table*>(layout.first_tensor_field()),
                      "its weights")
            : table;
    std::vector<std::shared_ptr<const Constant>> constants;
    for (const flatbuffers::voffset_t field : layout.tensors) {
      const auto* tensor = holder.GetPointer<const schema::Tensor*>(field);
      constants.push_back(tensor ? read_constant(*tensor) : nullptr);
      const bool is_bias =
          layout.type == LayerType::TransposeConvolution2d && constants.size() == 2;
      if (!tensor && !is_bias && !layout.nests_tensors && !takes_weights_as_inputs(layout.type))
        fail("the file lacks one of its tensors");
    }
    return constants;
  }

  std::shared_ptr<const Constant> read_constant(const schema::Tensor& tensor) {
    const TensorInfo info = read_info(tensor.type());
    const std::span<const std::byte> bytes = read_elements(tensor);
    if (!is_specified(info.GetShape()) || bytes.size() != info.GetNumBytes())
      fail("a constant of ", describe(info), " has ", bytes.size(), " bytes");
    charge(bytes.size());
    return Constant::copy_of({info, bytes.data()});
  }

  std::span<const std::byte> read_elements(const schema::Tensor& tensor) const {
    const void* table = tensor.elements();
    if (!table) fail("the file lacks a constant's elements");
    switch (tensor.elements_type()) {
      case schema::Elements::NONE: {
        // Release 20.08 stores int8 elements without saying so, and the verifier has skipped them.
        flatbuffers::Verifier check = verifier();
        if (!static_cast<const schema::Bytes1*>(table)->Verify(check))
          fail("a constant's elements do not fit in the file");
        return elements_in<schema::Bytes1>(table);
      }
      case schema::Elements::Bytes1: return elements_in<schema::Bytes1>(table);
      case schema::Elements::Bytes2: return elements_in<schema::Bytes2>(table);
      case schema::Elements::Bytes4: return elements_in<schema::Bytes4>(table);
      case schema::Elements::Bytes8: return elements_in<schema::Bytes8>(table);
    }
    fail("a constant's elements are of an unknown kind");
  }

  TensorInfo read_info(const schema::TensorType* stored) {
    const schema::TensorType& type = present(stored, "a tensor's type");
    TensorInfo info(stored_shape(type), from_file(type.element()), type.scale(), type.zero_point(),
                    type.is_constant());
    const std::vector<float> scales = to_vector(type.scales());
    charge(scales.size() * sizeof(float));
    if (!scales.empty()) {
      info.SetQuantizationScales(scales);
      info.SetQuantizationDim(type.scales_axis());
    }
    return info;
  }

  void read_outputs(Layer& layer, const schema::Head& head) {
    const std::size_t count = flatbuffers::VectorLength(head.outputs());
    const std::size_t first = first_stored_output(layer, head);
    if (first + count != layer.outputs.size())
      fail("it has ", layer.outputs.size(), " outputs, but the file lists ", count);
    for (unsigned i = 0; i < count; ++i) {
      const schema::OutputSlot& slot = *head.outputs()->Get(i);
      if (slot.index() >= count || layer.outputs[first + slot.index()].IsTensorInfoSet())
        fail("its output slots are not numbered from 0");
      layer.outputs[first + slot.index()].SetTensorInfo(read_info(slot.type()));
    }
  }

  /// At first a sequence had only what is now its last output.
  static unsigned first_stored_output(const Layer& layer, const schema::Head& head) {
    const bool is_old = layer.GetType() == LayerType::UnidirectionalSequenceLstm &&
                        flatbuffers::VectorLength(head.outputs()) == 1;
    return is_old ? 2 : 0;
  }

  void connect(Layer& layer, const schema::Head& head) {
    for (unsigned i = 0; i < flatbuffers::VectorLength(head.inputs()); ++i) {
      const schema::InputSlot& slot = *head.inputs()->Get(i);
      const schema::Link& link = present(slot.source(), "a connection");
      const auto found = layers_.find(link.layer());
      if (found == layers_.end()) fail("it reads layer ", link.layer(), ", which does not exist");
      const auto [source, source_head] = found->second;
      IInputSlot& reader = layer.GetInputSlot(slot.index());
      const unsigned first = first_stored_output(*source, *source_head);
      if (link.slot() >= source->outputs.size() - first)
        fail(source->describe(), " has no output ", link.slot());
      source->outputs[first + link.slot()].Connect(reader);
      if (slot.overridden()) reader.SetTensorInfo(read_info(slot.seen_as()));
    }
  }

  std::span<const std::byte> file_;
  std::size_t budget_;
  std::unique_ptr<Network> network_ = std::make_unique<Network>();
  std::map<std::uint32_t, StoredLayer> layers_;  ///< By their indices.
};

}  // namespace

std::unique_ptr<Network> read_network(std::span<const std::byte> file) try {
  return NetworkReader(file).read();
} catch (const Exception& error) {
  fail<ParseException>("cannot read the network: ", error.what());
}

}  // namespace armnn::adapter
