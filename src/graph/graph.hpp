#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "graph/operator.hpp"
#include "pinnace/types.hpp"

namespace pinnace {

/// An index into Graph::values.
using ValueId = std::uint32_t;

/// Stands for an omitted optional input.
inline constexpr ValueId kNoValue = std::numeric_limits<ValueId>::max();

/// A tensor: an input of the graph, a constant, or an output of exactly one node.
struct Value {
  std::string name;
  TensorType type;
  Bytes constant;  ///< Aligned for its element type.

  bool is_constant() const { return static_cast<bool>(constant); }
  Operand operand() const { return {&type, Elements(constant)}; }
};

struct Node {
  Operator op;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<std::string> origins;  ///< The names of the model's layers that it came from.
  std::vector<Body> bodies;

  /// The origins as one string.
  std::string name() const;

  /// Such as "Convolution 'block_1/expand'", for messages.
  std::string describe() const;

  /// kNoValue past the end.
  ValueId input(std::size_t index) const {
    return index < inputs.size() ? inputs[index] : kNoValue;
  }
};

/// Nodes come after those that they read from. An output may be any value, and may be listed twice.
struct Graph {
  std::vector<Value> values;
  std::vector<Node> nodes;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;

  // Each of these checks what it adds, and adds nothing if it fails.
  ValueId add_input(std::string name, TensorType type);
  ValueId add_constant(std::string name, TensorType type, Bytes data);

  /// Appends `node` and gives it its outputs, with inferred types. `declared` is their
  /// quantization.
  const Node& add_node(Node node, std::span<const Quantization> declared = {});

  /// Appends a node of one output, and returns that.
  ValueId add(Operator op, std::vector<ValueId> operands, std::string name = {},
              const Quantization& declared = {});

  const TensorType& type(ValueId id) const { return values[id].type; }

  /// The inputs of `node`, with elements for the constants. They last until `values` changes.
  std::vector<Operand> operands(const Node& node) const;
};

}  // namespace pinnace
