#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tflite/subgraph.hpp"

namespace pinnace::tflite {

/// One operator of a file, as a lowering sees it: what it reads, the nodes that it becomes, and
/// what it writes. Every index is checked. Types are returned by value, as the graph grows.
class Layer {
 public:
  /// `position` is the operator's place in its subgraph.
  Layer(Subgraph& subgraph, const schema::Operator& source, std::size_t position);

  // What the file says.

  Subgraph& subgraph() const { return subgraph_; }
  const schema::Operator& source() const { return source_; }

  std::size_t input_count() const { return list(source_.inputs()).size(); }
  std::size_t output_count() const { return list(source_.outputs()).size(); }
  std::size_t intermediate_count() const { return list(source_.intermediates()).size(); }

  ValueId input(std::size_t index);

  /// kNoValue if the input is omitted.
  ValueId optional_input(std::size_t index);

  /// The elements of an input that must be a short constant of int32 or int64, such as axes.
  Ints constant_input(std::size_t index, std::string_view what);

  /// As `constant_input`, for exactly one element.
  std::int64_t constant_scalar(std::size_t index, std::string_view what);

  TensorType declared_input(std::size_t index) const;
  TensorType declared_output(std::size_t index = 0) const;

  /// An intermediate is a tensor that is never stored, and gives the scale of a step in a kernel.
  TensorType declared_intermediate(std::size_t index) const;

  /// The scales that the file gives an int32 tensor, which its declared type leaves out.
  Quantization stored_input_quantization(std::size_t index) const;
  Quantization stored_output_quantization() const;

  /// With no table of options, TFLite takes each as 0, even one whose default is true.
  bool has_options() const;

  /// The operator's options, with their defaults if it has none.
  template <class Options>
  const Options& options() const {
    return *static_cast<const Options*>(
        options_of_type(schema::BuiltinOptionsTraits<Options>::enum_value));
  }

  /// As `options`, for those of the second union, which must be there.
  template <class Options>
  const Options& options_2() const {
    const Options* options = source_.builtin_options_2_as<Options>();
    require(options != nullptr, "its options are missing");
    return *options;
  }

  Bytes custom_options() const { return subgraph_.file().custom_options(source_); }

  /// As File::charge. The other members charge for what they make.
  void charge(std::size_t bytes) const { subgraph_.file().charge(bytes); }

  // Building.

  TensorType type(ValueId value) const;
  Shape shape(ValueId value) const { return graph_.type(value).shape; }

  /// The elements of a short integer constant, if `value` is one.
  std::optional<Ints> known_integers(ValueId value) const;

  /// Adds a constant list of int64.
  ValueId integers(const Ints& values);

  /// Adds a constant of float32.
  ValueId floats(const Shape& shape, std::span<const float> values);

  /// Adds a node of one output. Arithmetic on short integer constants is done at once, which lets
  /// a lowering build bounds and sizes in one way whether or not they are constant.
  ValueId add(Operator op, std::vector<ValueId> inputs, const Quantization& declared = {});

  /// Adds a node whose output is quantized as the layer's is.
  ValueId add_quantized(Operator op, std::vector<ValueId> inputs);

  /// Adds a node of any number of outputs.
  std::vector<ValueId> add_node(Operator op, std::vector<ValueId> inputs,
                                const Quantization& declared = {});

  /// Adds an If or a While with its two bodies.
  std::vector<ValueId> add_control(Operator op, std::vector<ValueId> inputs, Graph first,
                                   Graph second);

  /// The same stored integers as `value`, meaning what `quantization` says.
  ValueId relabel(ValueId value, const Quantization& quantization);

  // State.

  bool is_variable_input(std::size_t index) const;

  /// An input that must be a variable tensor, as Subgraph::read_state gives it.
  ValueId state_input(std::size_t index, const Shape& shape);

  /// Gives a variable tensor among the inputs its value for later operators and later runs.
  void update_input(std::size_t index, ValueId value);

  /// A variable of this operator alone, such as a counter. It has at most one.
  const Value& own_variable(TensorType type, Bytes initial);

  ValueId read(const Value& variable) { return read_variable(graph_, variable, name_); }
  void assign(const Value& variable, ValueId value) {
    assign_variable(graph_, variable, value, name_);
  }

  bool is_handle_input(std::size_t index) const;

  /// The name of the variable that a resource handle stands for.
  std::string handle_input(std::size_t index);

  /// Makes the next output a resource handle.
  void output_handle(std::string variable);

  // Finishing.

  /// Makes `value` the next output. Its data type and shape must agree with the declared ones. It
  /// takes the declared quantization with no change to its bytes, as when TFLite moves data.
  void output(ValueId value);

  /// As `output`, where the declared type counts for nothing.
  void output_as_inferred(ValueId value);

  /// Fails if the operator has inputs that were not read, or outputs that were not made.
  void check_complete() const;

 private:
  TensorIndex input_tensor(std::size_t index) const;
  TensorIndex output_tensor(std::size_t index) const;
  const void* options_of_type(schema::BuiltinOptions type) const;
  bool is_short_arithmetic(const Node& node) const;

  Subgraph& subgraph_;
  Graph& graph_;
  const schema::Operator& source_;
  std::size_t position_;
  std::string name_;
  std::size_t first_own_value_;
  std::size_t inputs_read_ = 0;
  std::size_t outputs_made_ = 0;
};

/// Lowers all the operators of a subgraph whose inputs have their values.
void lower_operators(Subgraph& subgraph);

/// Refuses an option that Pinnace does not implement, if it is set.
void refuse_option(bool is_set, std::string_view name);

}  // namespace pinnace::tflite
