#pragma once

// The checks on one value or one node, shared by graph building, validation and planning.

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "pinnace/limits.hpp"

namespace pinnace {

struct IntegerRange {
  std::int64_t min;
  std::int64_t max;
};

/// Booleans are not integers, and complex numbers are not floats.
bool is_integer(DataType dtype);
bool is_float(DataType dtype);

/// The values that an integer type can store. For uint64, those that int64 can store too.
IntegerRange range_of(DataType dtype);

/// Checks the dimensions, the size, and that the quantization fits the type and the shape.
void check_type(const TensorType& type);

/// As check_type, and that a constant's bytes fill its type. Failures name the tensor.
void check_value(const Value& value);

/// The most values and nodes within one node's bodies, where a shared body counts at each use. It
/// bounds inference and planning, which sharing would otherwise let a small model make exponential.
inline constexpr std::size_t kMaxBodySize = std::size_t{1} << 18;

/// Checks that a node's bodies are there, and within kMaxNesting and kMaxBodySize.
void check_nesting(const Node& node);

/// Checks a node's arity, applies its type rule, and checks the results. Failures name the node.
std::vector<TensorType> infer_outputs(const Node& node, std::span<const Operand> inputs,
                                      std::span<const Quantization> declared);

/// As infer_outputs, for a node of `graph`: its inputs as they are now, its outputs' quantization.
std::vector<TensorType> reinfer_outputs(const Graph& graph, const Node& node);

/// Whether a tensor of shape `actual` may stand where `declared` is expected.
bool fits(const Shape& actual, const Shape& declared);

}  // namespace pinnace
