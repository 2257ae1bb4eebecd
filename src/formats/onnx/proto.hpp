// The parts of ONNX's messages that bear on what a model computes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/budget.hpp"
#include "graph/fields.hpp"

namespace pinnace::onnx {

/// What a TensorProto holds. Its elements are in one of `raw`, `fixed`, `varints` and another file.
struct TensorProto {
  std::string_view name;
  Ints dims;
  std::int64_t data_type = 0;
  std::optional<std::string_view> raw;
  std::string fixed;                 ///< The bytes of `float_data` or `double_data`.
  Ints varints;                      ///< `int32_data`, `int64_data` or `uint64_data`.
  std::uint32_t element_fields = 0;  ///< A bit at the number of each of those five that is given.
  bool is_external = false;
  std::vector<std::pair<std::string_view, std::string_view>> external_data;
  /// One, if this is a SparseTensorProto. The elements above are then those that are not zero.
  std::vector<TensorProto> sparse_indices;
  Ints dense_dims;
};

struct DimensionProto {
  std::int64_t size = kUnknown;
  std::string_view name;
};

struct ValueInfoProto {
  std::string_view name;
  std::string_view other_kind;  ///< Such as "a sequence", if it is no tensor.
  std::int64_t data_type = 0;
  std::optional<std::vector<DimensionProto>> shape;
};

struct GraphProto;

/// A single value is a list of one.
struct AttributeProto {
  enum class Type {
    real = 1,
    integer = 2,
    text = 3,
    tensor = 4,
    graph = 5,
    reals = 6,
    integers = 7,
    texts = 8,
    sparse_tensor = 11,
  };

  std::string_view name;
  std::string_view reference;  ///< The attribute of the enclosing function that this stands for.
  std::int64_t type = 0;
  std::vector<float> reals;
  Ints integers;
  std::vector<std::string_view> texts;
  std::vector<TensorProto> tensors;
  std::vector<GraphProto> graphs;
};

/// An empty name is an omitted input or output.
struct NodeProto {
  std::string_view name;
  std::string_view op_type;
  std::string_view domain;  ///< Empty for the default one.
  std::string_view overload;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<AttributeProto> attributes;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct OpsetProto {
  std::string_view domain;
  std::int64_t version = 0;
};

struct FunctionProto {
  std::string_view name;
  std::string_view domain;
  std::string_view overload;
  GraphProto body;  ///< Its inputs and outputs have names alone.
  std::vector<std::string_view> attribute_names;
  std::vector<AttributeProto> attribute_defaults;
  std::vector<OpsetProto> opsets;
};

struct ModelProto {
  std::vector<OpsetProto> opsets;
  std::optional<GraphProto> graph;
  std::vector<FunctionProto> functions;
};

/// The result points into `file`. Fails with `invalid_model` unless that is a protocol buffer.
ModelProto parse_model(std::span<const std::byte> file, Budget& budget);

}  // namespace pinnace::onnx
