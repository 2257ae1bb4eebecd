#include "types.hpp"

#include <array>

#include "pinnace/error.hpp"

namespace pinnace::python {
namespace {

/// Each maps to NumPy by the name that to_string gives it.
constexpr std::array kDataTypes{
    DataType::float32, DataType::float16, DataType::int8,    DataType::uint8,     DataType::int16,
    DataType::int32,   DataType::int64,   DataType::boolean, DataType::bfloat16,  DataType::float64,
    DataType::uint16,  DataType::uint32,  DataType::uint64,  DataType::complex64,
};

}  // namespace

PlainShape to_plain(const Shape& shape) { return {shape.begin(), shape.end()}; }

PlainType to_plain(const TensorType& type) {
  const auto& [scales, zero_points, axis] = type.quantization;
  return {std::string(to_string(type.dtype)), to_plain(type.shape), {scales, zero_points, axis}};
}

PlainAttribute to_plain(const Attribute& attribute) { return {attribute.name, attribute.value}; }

DataType dtype_named(const std::string& name) {
  std::string known;
  for (const DataType dtype : kDataTypes) {
    if (to_string(dtype) == name) return dtype;
    known.append(known.empty() ? "" : ", ").append(to_string(dtype));
  }
  throw Error(ErrorCode::invalid_argument, "a tensor cannot hold " + name + ", only " + known);
}

Shape from_plain(const PlainShape& shape) { return Shape(shape); }

Quantization from_plain(const PlainQuantization& quantization) {
  const auto& [scales, zero_points, axis] = quantization;
  return {scales, zero_points, axis};
}

TensorType from_plain(const PlainType& type) {
  const auto& [dtype, shape, quantization] = type;
  return {dtype_named(dtype), from_plain(shape), from_plain(quantization)};
}

Attribute from_plain(const PlainAttribute& attribute) {
  const auto& [name, value] = attribute;
  return {name, value};
}

Limits from_plain(const PlainLimits& plain) {
  Limits limits;
  for (const auto& [name, value] : plain) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(value, SIZE_MAX));
    if (name == "memory") limits.memory = value;
    if (name == "rank") limits.rank = count;
    if (name == "nodes") limits.nodes = count;
    if (name == "nesting") limits.nesting = count;
    if (name == "folding_work") limits.folding_work = value;
    if (name == "node_work") limits.node_work = value;
    if (name == "loop_iterations") limits.loop_iterations = value;
  }
  return limits;
}

}  // namespace pinnace::python
