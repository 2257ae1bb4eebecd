#include "formats/armnn/write/network.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <string_view>
#include <utility>

#include "base/allowance.hpp"
#include "ops/elements.hpp"

namespace pinnace::armnn_file {
namespace {

constexpr std::size_t kMostDimensions = 5;

/// Leaves room for the tables around the constants.
constexpr std::size_t kMostBytes = FLATBUFFERS_MAX_BUFFER_SIZE - (64 << 20);

void check_room(const flatbuffers::FlatBufferBuilder& builder, std::size_t bytes) {
  if (bytes > kMostBytes || builder.GetSize() > kMostBytes - bytes) {
    fail(ErrorCode::limit_exceeded, "an '.armnn' file holds less than 2 GiB");
  }
  check_memory_could_hold(builder.GetSize() + bytes);
}

schema::ElementType element_of(const TensorType& type, bool is_symmetric, bool is_newest) {
  using enum schema::ElementType;
  switch (type.dtype) {
    case DataType::float32: return Float32;
    case DataType::float16: return Float16;
    case DataType::boolean: return Bool;
    case DataType::int32: return Int32;
    case DataType::int64: return Int64;
    case DataType::uint8: return is_newest ? Uint8 : OldUint8;
    case DataType::int16: return is_newest ? Int16 : OldInt16;
    case DataType::int8:
      return is_symmetric || type.quantization.is_per_axis() ? SymmetricInt8 : Int8;
    default: cannot_hold("on {}", type.dtype);
  }
}

void check_storable(const TensorType& type, bool is_constant) {
  const Quantization& quantization = type.quantization;
  const bool has_zero_points =
      std::ranges::any_of(quantization.zero_points, [](std::int32_t zero) { return zero != 0; });
  if (type.shape.rank() > kMostDimensions) cannot_hold("with over {} dimensions", kMostDimensions);
  if (!type.shape.is_known()) cannot_hold("with a shape that only a run can tell");
  if (type.shape.element_count() == 0) cannot_hold("on an empty tensor");
  if (quantization.is_per_axis() && (!is_constant || has_zero_points)) {
    cannot_hold("with a scale for each channel, other than of symmetric weights");
  }
  if (type.dtype == DataType::int16 && has_zero_points) cannot_hold("on int16 with a zero point");
  if (size_of(type.dtype) > 2 && !quantization.empty() && !is_constant) {
    cannot_hold("on quantized {}", type.dtype);
  }
}

schema::LayerCode code_of(schema::Layer kind) {
  const std::string_view name = schema::EnumNameLayer(kind);
  return *std::ranges::find(schema::EnumValuesLayerCode(), name, schema::EnumNameLayerCode);
}

template <class T>
flatbuffers::Offset<flatbuffers::Vector<T>> vector_of(flatbuffers::FlatBufferBuilder& builder,
                                                      const Bytes& bytes) {
  T* elements = nullptr;
  const auto vector = builder.CreateUninitializedVector(bytes.size() / sizeof(T), &elements);
  std::memcpy(elements, bytes.data(), bytes.size());
  return vector;
}

std::pair<schema::Elements, flatbuffers::Offset<void>> elements_table(
    flatbuffers::FlatBufferBuilder& to, const Edge& constant) {
  using enum schema::Elements;
  const Bytes& bytes = constant.constant;
  switch (size_of(constant.type.dtype)) {
    case 1: return {Bytes1, schema::CreateBytes1(to, vector_of<std::int8_t>(to, bytes)).Union()};
    case 2: return {Bytes2, schema::CreateBytes2(to, vector_of<std::int16_t>(to, bytes)).Union()};
    case 4: return {Bytes4, schema::CreateBytes4(to, vector_of<std::int32_t>(to, bytes)).Union()};
    default: return {Bytes8, schema::CreateBytes8(to, vector_of<std::int64_t>(to, bytes)).Union()};
  }
}

}  // namespace

std::uint32_t narrow(std::int64_t value) {
  if (value < 0 || value > std::numeric_limits<std::int32_t>::max()) {
    cannot_hold("with a size of over 31 bits");
  }
  return static_cast<std::uint32_t>(value);
}

Shape stored_shape(const Shape& shape) { return shape.rank() == 0 ? Shape{1} : shape; }

flatbuffers::Offset<flatbuffers::Vector<std::uint32_t>> Network::unsigned_list(
    std::span<const std::int64_t> values) {
  std::vector<std::uint32_t> narrowed(values.size());
  std::ranges::transform(values, narrowed.begin(), narrow);
  return builder_.CreateVector(narrowed);
}

flatbuffers::Offset<flatbuffers::Vector<std::int32_t>> Network::signed_list(const Ints& values) {
  return builder_.CreateVector(std::vector<std::int32_t>(values.begin(), values.end()));
}

flatbuffers::Offset<schema::List> Network::list(std::span<const std::int64_t> values) {
  return schema::CreateList(builder_, unsigned_list(values));
}

/// Arm NN has no narrow integers without a scale, so those get a scale of 1.
flatbuffers::Offset<schema::TensorType> Network::type_table(const TensorType& type,
                                                            TypeFlags flags) {
  check_storable(type, flags.is_constant);
  const Quantization& quantization = type.quantization;
  const schema::ElementType element = element_of(type, flags.is_symmetric, is_newest());
  const auto [scale, zero_point] = ops::affine_of(quantization);
  const auto shape = unsigned_list(stored_shape(type.shape));
  const auto scales = quantization.is_per_axis() ? builder_.CreateVector(quantization.scales) : 0;
  return schema::CreateTensorType(
      builder_, shape, element, scale, static_cast<std::int32_t>(zero_point), scales,
      static_cast<std::uint32_t>(quantization.axis),
      flags.is_scalar ? schema::RankKind::Scalar : schema::RankKind::Known, 0,
      flags.is_constant && is_newest());
}

flatbuffers::Offset<void> Network::held(const Edge& constant, bool is_symmetric) {
  if (!constant.is_constant()) cannot_hold("with weights that are not constant");
  check_room(builder_, constant.constant.size());
  const auto type = type_table(constant.type, {.is_constant = true, .is_symmetric = is_symmetric});
  const auto [width, elements] = elements_table(builder_, constant);
  return schema::CreateTensor(builder_, type, width, elements).Union();
}

flatbuffers::Offset<schema::Head> Network::head(schema::Layer kind,
                                                std::span<const schema::Link> sources,
                                                std::span<const TensorType> outputs,
                                                TypeFlags flags) {
  check_room(builder_, name_.size());
  std::vector<flatbuffers::Offset<schema::InputSlot>> input_slots;
  input_slots.reserve(sources.size());
  for (const schema::Link& source : sources) {
    input_slots.push_back(
        schema::CreateInputSlot(builder_, narrow(std::ssize(input_slots)), &source));
  }
  std::vector<flatbuffers::Offset<schema::OutputSlot>> output_slots;
  output_slots.reserve(outputs.size());
  for (const TensorType& type : outputs) {
    output_slots.push_back(schema::CreateOutputSlot(builder_, narrow(std::ssize(output_slots)),
                                                    type_table(type, flags)));
  }
  const auto name = builder_.CreateSharedString(name_);
  const auto input_list = builder_.CreateVector(input_slots);
  const auto output_list = builder_.CreateVector(output_slots);
  return schema::CreateHead(builder_, narrow(std::ssize(entries_)), name, code_of(kind), input_list,
                            output_list);
}

/// Each field of every kind of layer is an offset, so one routine builds them all.
schema::Link Network::append(schema::Layer kind, flatbuffers::Offset<void> first, Fields fields) {
  const flatbuffers::uoffset_t start = builder_.StartTable();
  flatbuffers::voffset_t id = 0;
  builder_.AddOffset(flatbuffers::FieldIndexToOffset(id), first);
  for (const auto field : fields) builder_.AddOffset(flatbuffers::FieldIndexToOffset(++id), field);
  const flatbuffers::Offset<void> table(builder_.EndTable(start));
  entries_.push_back(schema::CreateEntry(builder_, kind, table));
  kinds_.push_back(kind);
  return {narrow(std::ssize(entries_) - 1), 0};
}

schema::Link Network::append_port(schema::Layer kind, flatbuffers::Offset<schema::Head> head,
                                  std::vector<std::int32_t>& ids) {
  const auto binding_id = static_cast<std::int32_t>(ids.size());
  ids.push_back(is_newest() ? binding_id : static_cast<std::int32_t>(entries_.size()));
  return append(kind, schema::CreateBinding(builder_, head, binding_id).Union(), {});
}

schema::Link Network::append_reshape(schema::Link source, const TensorType& type, TypeFlags flags) {
  const auto shape = list(stored_shape(type.shape));
  const auto kind = schema::Layer::Reshape;
  return append(kind, head(kind, {&source, 1}, {&type, 1}, flags).Union(), {shape.Union()});
}

/// Where depthwise weights have the old layout, Arm NN's last releases take every Constant layer
/// for such weights, and reorder it. A row of the shape [1, 1, 1, n] keeps its elements' order
/// through that, and a Reshape then restores its shape.
schema::Link Network::append_constant(const Edge& constant) {
  Edge stored = constant;
  if (layout_.old_depthwise_weights)
    stored.type.shape = {1, 1, 1, constant.shape().element_count()};
  const auto value = held(stored);
  const auto kind = schema::Layer::Constant;
  const schema::Link link =
      append(kind, head(kind, {}, {&stored.type, 1}, {.is_constant = true}).Union(), {value});
  return layout_.old_depthwise_weights ? append_reshape(link, constant.type, {}) : link;
}

schema::Link Network::link_to(const Edge& edge) {
  if (!edge.is_constant()) return edge.source;
  const auto [first, end] = constants_.equal_range(edge.constant.data());
  for (auto known = first; known != end; ++known) {
    if (known->second.type == edge.type) return known->second.source;
  }
  const std::string reader = std::exchange(name_, name_ + "/constant");
  const schema::Link link = append_constant(edge);
  name_ = reader;
  constants_.emplace(edge.constant.data(), Edge{edge.type, edge.constant, link});
  return link;
}

Edge Network::add_input(const TensorType& type) {
  const bool is_scalar = type.shape.rank() == 0;
  const auto kind = schema::Layer::Input;
  const schema::Link link =
      append_port(kind, head(kind, {}, {&type, 1}, {.is_scalar = is_scalar}), input_ids_);
  return {type, {}, is_scalar ? append_reshape(link, type, {}) : link};
}

void Network::add_output(const Edge& edge) {
  schema::Link link = link_to(edge);
  if (edge.shape().rank() == 0) link = append_reshape(link, edge.type, {.is_scalar = true});
  const auto kind = schema::Layer::Output;
  append_port(kind, head(kind, {&link, 1}, {}, {}), output_ids_);
}

Edges Network::add_layer(schema::Layer kind, const Edges& inputs,
                         std::span<const TensorType> outputs, Fields fields) {
  std::vector<schema::Link> sources;
  for (const Edge& input : inputs) sources.push_back(link_to(input));
  const std::uint32_t index =
      append(kind, head(kind, sources, outputs, {}).Union(), fields).layer();
  Edges edges;
  for (const TensorType& type : outputs)
    edges.push_back({type, {}, {index, narrow(std::ssize(edges))}});
  return edges;
}

Edge Network::add(schema::Layer kind, const Edges& inputs, const TensorType& output,
                  Fields fields) {
  return add_layer(kind, inputs, {&output, 1}, fields).front();
}

bool Network::has_only_old_layers() const {
  return std::ranges::all_of(kinds_, [](auto kind) { return kind <= schema::Layer::Rank; });
}

bool Network::is_made_by(const Edge& edge, schema::Layer kind) const {
  const std::size_t index = edge.source.layer();
  return !edge.is_constant() && index < kinds_.size() && kinds_[index] == kind;
}

Bytes Network::finish() && {
  const auto layers = builder_.CreateVector(entries_);
  const auto inputs = builder_.CreateVector(input_ids_);
  const auto outputs = builder_.CreateVector(output_ids_);
  const auto versions =
      schema::CreateVersions(builder_, is_newest() ? 1 : 0, layout_.old_depthwise_weights ? 0 : 1,
                             layout_.weights_as_inputs ? 1 : 0);
  schema::FinishNetworkBuffer(builder_,
                              schema::CreateNetwork(builder_, layers, inputs, outputs, versions));
  const auto buffer = std::make_shared<flatbuffers::DetachedBuffer>(builder_.Release());
  return {{buffer, reinterpret_cast<const std::byte*>(buffer->data())}, buffer->size()};
}

}  // namespace pinnace::armnn_file
