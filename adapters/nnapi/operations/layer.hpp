// Lowers operations to Pinnace's operators. Every shape and every parameter is known by then.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "../failure.hpp"
#include "operation.hpp"
#include "pinnace/builder.hpp"

namespace pinnace::nnapi {

using Value = ModelBuilder::Value;
using Attributes = std::vector<Attribute>;

struct Lowered {
  Model model;
  OperandIds inputs;  ///< The operands that it reads, but neither holds nor computes.
};

/// It notes in `operands` the shapes that it infers.
Lowered lower(std::span<const Operation> operations, const OperandIds& outputs,
              std::vector<Operand>& operands);

/// What a lowering sees: the inputs of one operation by their positions, and the graph so far.
class Layer {
 public:
  struct Graph {
    std::vector<Operand>& operands;
    ModelBuilder builder;
    std::map<std::uint32_t, Value> values;
    OperandIds inputs;
  };

  Layer(Graph& graph, const Operation& operation) : graph_(graph), operation_(operation) {}

  std::size_t input_count() const { return operation_.inputs.size(); }

  /// False if it is omitted, or past the last.
  bool has(std::size_t input) const;
  bool is_constant(std::size_t input) const;
  const OperandType& declared(std::size_t input) const;
  const OperandType& declared_output() const;

  Value input(std::size_t index);
  Value input(std::size_t index, std::size_t rank);
  Value optional_input(std::size_t index);
  Shape shape(std::size_t input) const;

  // The values of parameters.
  std::span<const std::byte> bytes(std::size_t input) const;
  Ints integers(std::size_t input) const;
  Ints integers(std::size_t input, const Shape& required) const;
  std::int64_t integer(std::size_t input) const;
  std::int64_t integer_or(std::size_t input, std::int64_t fallback) const;
  double real(std::size_t input) const;
  bool flag(std::size_t input) const;  ///< False by default.

  Value constant(const TensorView& tensor, const Quantization& quantization = {});
  Value list(const Ints& numbers);
  TensorType type(Value value) const { return graph_.builder.type(value); }

  Value add(std::string_view op, std::vector<Value> inputs, Attributes attributes = {},
            const Quantization& quantization = {});
  std::vector<Value> add_with_outputs(std::string_view op, std::vector<Value> inputs,
                                      Attributes attributes);

  /// For an operator that rescales. Its result has the quantization of output 0.
  Value add_rescaled(std::string_view op, std::vector<Value> inputs, Attributes attributes = {});

  /// Converts stored values, unless there is nothing to change.
  Value cast(Value value, DataType dtype, const Quantization& quantization = {});

  /// The same real values in another quantization.
  Value requantize(Value value, const Quantization& quantization);

  /// Applies the fused activation whose code is this input.
  Value activate(Value value, std::size_t input);

  /// Gives the next output. Fails unless it agrees with what the model declares.
  void output(Value value);

 private:
  const Operand& operand(std::size_t input) const;

  Graph& graph_;
  const Operation& operation_;
  std::size_t outputs_given_ = 0;
};

}  // namespace pinnace::nnapi
