#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "formats/armnn/read/wiring.hpp"
#include "graph/graph.hpp"
#include "ops/rounding.hpp"

namespace pinnace::armnn_file {

/// Arm NN's reference backend computes each layer in floats, and rounds once.
inline constexpr ops::Rounding kRounding = ops::Rounding::nearest_away;

/// What an output slot gives: a value, and the type that the file declares for it.
struct Product {
  ValueId value = kNoValue;
  const schema::TensorType* declared = nullptr;
};

/// One layer of a file, as a lowering sees it: what it reads, the nodes that it becomes, and what
/// it gives. Every index is checked. Types are returned by value, as the graph grows.
class Layer {
 public:
  /// `sources` has an entry for each of the layer's inputs.
  Layer(File& file, Graph& graph, const StoredLayer& stored, std::vector<Product> sources);

  // What the file says.

  File& file() const { return file_; }
  const StoredLayer& stored() const { return stored_; }

  /// `Table` must be the one that the schema gives to the layer's kind.
  template <class Table>
  const Table& table() const {
    return *static_cast<const Table*>(stored_.table);
  }

  template <class Table>
  const auto& options() const {
    return present(table<Table>().options(), "its options");
  }

  std::size_t input_count() const { return sources_.size(); }
  ValueId input(std::size_t index);
  ValueId input_of_rank(std::size_t index, std::size_t rank);
  const schema::TensorType& declared_input(std::size_t index) const;
  Declared declared_output(std::size_t index = 0) const;

  /// The input as it is if its elements are those of the output, and otherwise as `real` gives it.
  ValueId input_like_output(std::size_t index);

  /// A constant that the layer holds.
  ValueId tensor(const schema::Tensor* tensor, std::string_view what);

  /// The same without its scales.
  ValueId unscaled_tensor(const schema::Tensor* tensor, std::string_view what);

  // Building.

  TensorType type(ValueId value) const;
  Shape shape(ValueId value) const { return graph_.type(value).shape; }
  Operand operand(ValueId value) const { return graph_.values[value].operand(); }

  /// Adds a constant of int64, which is a list unless it is given a shape.
  ValueId integers(const Ints& values);
  ValueId integers(const Ints& values, const Shape& shape);
  ValueId floats(std::span<const float> values);

  /// Adds the scalar that is nearest to `real` among the elements of `like`.
  ValueId scalar(double real, const TensorType& like = {});

  ValueId add(Operator op, std::vector<ValueId> inputs, const Quantization& declared = {});
  std::vector<ValueId> add_node(Operator op, std::vector<ValueId> inputs,
                                std::span<const Quantization> declared = {});

  /// Adds a node whose result is quantized as the layer's output is, if its first input is.
  ValueId add_rescaled(Operator op, std::vector<ValueId> inputs);

  ValueId reshape(ValueId value, const Shape& shape);
  ValueId transpose(ValueId value, const Ints& permutation);

  /// Makes float32 of float16 and of what is quantized.
  ValueId real(ValueId value);

  /// The same real numbers with the data type and quantization of `like`.
  ValueId convert(ValueId value, const TensorType& like);

  /// The same stored integers, meaning what `quantization` says.
  ValueId relabel(ValueId value, const Quantization& quantization);

  // Finishing.

  /// Makes the real numbers of `value` the next output, in the type that is declared for it.
  void output(ValueId value);

  /// As `output`, for a layer that copies bytes whatever the scales say.
  void output_stored(ValueId value);

  /// As `output`, where the declared type counts for nothing.
  void output_as_inferred(ValueId value);

  /// Fails if the layer has inputs that were not read, or outputs that were not made.
  std::vector<Product> finish();

 private:
  ValueId constant(TensorType type, Bytes data);
  ValueId name_step(ValueId value);
  ValueId with_declared_shape(ValueId value, const Declared& declared);

  File& file_;
  Graph& graph_;
  const StoredLayer& stored_;
  std::vector<Product> sources_;
  std::vector<Product> products_;
  std::size_t first_own_value_;
  std::size_t inputs_read_ = 0;
};

/// Whether the channels come before the spatial axes.
bool has_channels_first(schema::Layout layout);

/// Our spatial operators are channels-last. These lead from a layer's layout to that, and back.
ValueId to_channels_last(Layer& layer, ValueId value, schema::Layout layout);
ValueId from_channels_last(Layer& layer, ValueId value, schema::Layout layout);

}  // namespace pinnace::armnn_file
