#pragma once

// Plain descriptions of `.tflite` files, which a test can make wrong in any way before writing.

#include <tflite/schema_generated.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "graph/module.hpp"

namespace pinnace::tflite::writer {

using Integers = std::vector<std::int32_t>;
using Data = std::vector<std::uint8_t>;

template <class T>
Data data_of(const std::vector<T>& elements) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(elements.data());
  return {first, first + elements.size() * sizeof(T)};
}

/// Dense if it has no segments.
struct SparseLevel {
  std::int32_t dense_size = 0;
  Integers segments;
  Integers indices;
};

struct Sparsity {
  Integers traversal_order;
  Integers block_map;
  std::vector<SparseLevel> levels;
};

struct TensorSpec {
  std::string name;
  Integers shape;
  schema::TensorType type = schema::TensorType::FLOAT32;
  std::uint32_t buffer = 0;
  std::vector<float> scales;
  std::vector<std::int64_t> zero_points;
  std::int32_t quantized_dimension = 0;
  schema::QuantizationDetails details = schema::QuantizationDetails::NONE;
  Integers shape_signature;
  Sparsity sparsity;
  bool is_variable = false;
  std::uint32_t external_buffer = 0;
};

struct BufferSpec {
  Data data;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct Options {
  schema::BuiltinOptions type = schema::BuiltinOptions::NONE;
  std::function<flatbuffers::Offset<void>(flatbuffers::FlatBufferBuilder&)> write;
};

/// The options that `create`, a generated function, writes when it is given the builder.
template <class Create>
Options options(const Create& create) {
  using Table = decltype(create(std::declval<flatbuffers::FlatBufferBuilder&>()));
  return {[]<class T>(flatbuffers::Offset<T>) {
            return schema::BuiltinOptionsTraits<T>::enum_value;
          }(Table()),
          [create](flatbuffers::FlatBufferBuilder& builder) { return create(builder).Union(); }};
}

struct OperatorSpec {
  std::uint32_t code = 0;
  Integers inputs;
  Integers outputs;
  Options options;
  Data custom_options;
};

struct CodeSpec {
  schema::BuiltinOperator builtin = schema::BuiltinOperator::ADD;
  std::string custom;
  std::int8_t deprecated_builtin = 0;
};

struct SubgraphSpec {
  std::vector<TensorSpec> tensors;
  Integers inputs;
  Integers outputs;
  std::vector<OperatorSpec> operators;
  std::size_t tensor_repeats = 0;  ///< More entries that all point to the last tensor's table.
};

struct SignatureSpec {
  using Ports = std::vector<std::pair<std::string, std::uint32_t>>;

  std::string key;
  std::uint32_t subgraph = 0;
  Ports inputs;
  Ports outputs;
};

struct ModelSpec {
  std::vector<CodeSpec> codes;
  std::vector<SubgraphSpec> subgraphs;
  std::vector<BufferSpec> buffers{{}};
  std::vector<SignatureSpec> signatures;
  std::uint32_t version = 3;

  TensorSpec& tensor(std::size_t index) { return subgraphs[0].tensors[index]; }
  OperatorSpec& op() { return subgraphs[0].operators[0]; }

  /// Adds a constant to the first subgraph, and returns its index.
  std::int32_t add_constant(TensorSpec tensor, Data data);
  std::int32_t add_integers(const Integers& values);
};

/// One operator from the input "x", tensor 0, to the output "y", tensor 1, of undeclared shape.
ModelSpec one_operator(schema::BuiltinOperator code, const Integers& input_shape);

/// A FULLY_CONNECTED of x [1, 2] with "weights" [3, 2], tensor 2, and "bias", tensor 3.
ModelSpec dense_layer();

/// `dense_layer` in int8, with a scale for each row of the weights.
ModelSpec quantized_dense_layer();

/// The DENSIFY of "sparse", tensor 2, which stores `elements`.
ModelSpec densify(const Integers& shape, Sparsity sparsity, const std::vector<float>& elements);

/// A TFLite_Detection_PostProcess of one anchor, with `extra` as one more option if it is given.
ModelSpec detection(const std::string& extra = {});

Data write(const ModelSpec& model);

/// Imports a copy of exactly these bytes, and validates the result.
Module load(const Data& file);

}  // namespace pinnace::tflite::writer
