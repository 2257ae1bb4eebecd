#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "armnn/schema_generated.h"
#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "formats/armnn/export.hpp"
#include "graph/fields.hpp"
#include "graph/operand.hpp"

namespace pinnace::armnn_file {

/// A tensor of the network being written: a layer's output, or a constant that has no layer yet.
/// Arm NN knows a scalar as [1].
struct Edge {
  TensorType type;
  Bytes constant;
  schema::Link source;

  bool is_constant() const { return static_cast<bool>(constant); }
  bool is_quantized() const { return !type.quantization.empty(); }
  const Shape& shape() const { return type.shape; }
  Operand operand() const { return {&type, constant.data()}; }
  TensorType with_shape(const Shape& shape) const { return {type.dtype, shape, type.quantization}; }
};

using Edges = std::vector<Edge>;

/// What a layer's table has after its head: most often its options, and then any constants.
using Fields = std::initializer_list<flatbuffers::Offset<void>>;

/// Says that the format cannot hold something. The text completes "Pool ...".
template <class... Args>
[[noreturn]] void cannot_hold(fmt::format_string<const Args&...> format, const Args&... arguments) {
  throw_error(ErrorCode::unsupported, format, fmt::make_format_args(arguments...));
}

/// An `.armnn` file that grows layer by layer.
class Network {
 public:
  struct Layout {
    Form form;
    bool weights_as_inputs;
    bool old_depthwise_weights;
  };

  explicit Network(const Layout& layout) : layout_(layout) {}

  const Layout& layout() const { return layout_; }
  bool is_newest() const { return layout_.form == Form::newest; }
  flatbuffers::FlatBufferBuilder& builder() { return builder_; }

  /// Of the layers that are added from now on.
  void set_name(std::string name) { name_ = std::move(name); }

  Edge add_input(const TensorType& type);
  void add_output(const Edge& edge);

  Edges add_layer(schema::Layer kind, const Edges& inputs, std::span<const TensorType> outputs,
                  Fields fields = {});

  /// For a layer of one output.
  Edge add(schema::Layer kind, const Edges& inputs, const TensorType& output, Fields fields = {});

  /// Whether release 20.08 has every kind of layer that has been added.
  bool has_only_old_layers() const;

  bool is_made_by(const Edge& edge, schema::Layer kind) const;

  /// A constant for a layer to hold. With `is_symmetric`, int8 is of the type with no zero point.
  flatbuffers::Offset<void> held(const Edge& constant, bool is_symmetric = false);

  flatbuffers::Offset<flatbuffers::Vector<std::uint32_t>> unsigned_list(
      std::span<const std::int64_t> values);
  flatbuffers::Offset<flatbuffers::Vector<std::int32_t>> signed_list(const Ints& values);
  flatbuffers::Offset<schema::List> list(std::span<const std::int64_t> values);

  Bytes finish() &&;

 private:
  struct TypeFlags {
    bool is_constant = false;
    bool is_symmetric = false;
    bool is_scalar = false;
  };

  flatbuffers::Offset<schema::TensorType> type_table(const TensorType& type, TypeFlags flags);
  flatbuffers::Offset<schema::Head> head(schema::Layer kind, std::span<const schema::Link> sources,
                                         std::span<const TensorType> outputs, TypeFlags flags);
  schema::Link append(schema::Layer kind, flatbuffers::Offset<void> first, Fields fields);
  schema::Link append_port(schema::Layer kind, flatbuffers::Offset<schema::Head> head,
                           std::vector<std::int32_t>& ids);
  schema::Link append_reshape(schema::Link source, const TensorType& type, TypeFlags flags);
  schema::Link append_constant(const Edge& constant);
  schema::Link link_to(const Edge& edge);

  Layout layout_;
  flatbuffers::FlatBufferBuilder builder_;
  std::string name_;
  std::vector<flatbuffers::Offset<schema::Entry>> entries_;
  std::vector<schema::Layer> kinds_;
  std::vector<std::int32_t> input_ids_;
  std::vector<std::int32_t> output_ids_;
  std::multimap<const std::byte*, Edge> constants_;  ///< Those that have a layer.
};

/// Sizes and settings have 32 bits in a file.
std::uint32_t narrow(std::int64_t value);

/// `shape`, or [1] for a scalar.
Shape stored_shape(const Shape& shape);

}  // namespace pinnace::armnn_file
