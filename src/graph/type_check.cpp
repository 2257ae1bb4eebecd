#include "graph/type_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace {
namespace {

template <class T>
constexpr IntegerRange kRangeOf{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};

void check_quantization(const TensorType& type) {
  const auto& [scales, zero_points, axis] = type.quantization;
  require(scales.size() == zero_points.size(), "there are {} scales but {} zero points",
          scales.size(), zero_points.size());
  if (scales.size() > 1) {
    require(axis < type.shape.rank() && type.shape[axis] == std::ssize(scales),
            "{} scales do not fit axis {} of {}", scales.size(), axis, type);
  } else {
    require(axis == 0, "a quantization axis needs several scales");
  }
  if (scales.empty()) return;

  require(is_integer(type.dtype), "{} cannot be quantized", type.dtype);
  for (const float scale : scales) {
    require(std::isfinite(scale) && scale > 0, "the scale {} is not a positive number", scale);
  }
  const IntegerRange range = range_of(type.dtype);
  for (const std::int32_t zero_point : zero_points) {
    require(range.min <= zero_point && zero_point <= range.max,
            "the zero point {} is outside the range of {}", zero_point, type.dtype);
  }
}

void check_arity(const Node& node, std::span<const Operand> inputs) {
  const OperatorTraits& traits = node.op.traits();
  require(inputs.size() >= traits.required_inputs, "it needs {} inputs, but has {}",
          traits.required_inputs, inputs.size());
  require(inputs.size() - traits.required_inputs <= traits.optional_inputs,
          "it takes at most {} inputs, but has {}", traits.required_inputs + traits.optional_inputs,
          inputs.size());
  const std::size_t needed =
      traits.optional_inputs == kAnyCount ? inputs.size() : traits.required_inputs;
  for (std::size_t i = 0; i < needed; ++i) require(inputs[i].type, "input {} is missing", i);
  require(node.bodies.size() == traits.bodies, "it needs {} bodies, but has {}", traits.bodies,
          node.bodies.size());
}

void measure_bodies(const Node& node, std::size_t depth, std::size_t& size) {
  for (const Body& body : node.bodies) {
    require(body != nullptr, "a body is missing");
    if (depth > kMaxNesting) {
      fail(ErrorCode::limit_exceeded, "its bodies nest past the limit of {} levels", kMaxNesting);
    }
    size += 1 + body->values.size() + body->nodes.size();
    if (size > kMaxBodySize) {
      fail(ErrorCode::limit_exceeded, "its bodies expand past the limit of {} tensors and nodes",
           kMaxBodySize);
    }
    for (const Node& inner : body->nodes) measure_bodies(inner, depth + 1, size);
  }
}

}  // namespace

bool is_integer(DataType dtype) {
  return !is_float(dtype) && dtype != DataType::boolean && dtype != DataType::complex64;
}

bool is_float(DataType dtype) {
  using enum DataType;
  return dtype == float32 || dtype == float16 || dtype == bfloat16 || dtype == float64;
}

IntegerRange range_of(DataType dtype) {
  switch (dtype) {
    case DataType::int8: return kRangeOf<std::int8_t>;
    case DataType::uint8: return kRangeOf<std::uint8_t>;
    case DataType::int16: return kRangeOf<std::int16_t>;
    case DataType::int32: return kRangeOf<std::int32_t>;
    case DataType::uint16: return kRangeOf<std::uint16_t>;
    case DataType::uint32: return kRangeOf<std::uint32_t>;
    case DataType::uint64: return {0, kRangeOf<std::int64_t>.max};
    default: return kRangeOf<std::int64_t>;
  }
}

void check_type(const TensorType& type) {
  Shape smallest;
  for (const std::int64_t size : type.shape) {
    require(size >= kUnknown, "the shape {} has a negative dimension", type.shape);
    smallest.push_back(size == kUnknown ? 1 : size);
  }
  byte_size(type.dtype, smallest);
  check_quantization(type);
}

void check_value(const Value& value) {
  const auto describe = [&] { return fmt::format("tensor '{}'", value.name); };
  with_context(describe, [&] {
    check_type(value.type);
    if (!value.is_constant()) return;
    require(value.type.shape.is_known(), "a constant has the unknown shape {}", value.type.shape);
    require(value.constant.size() == byte_size(value.type), "{} takes {} bytes, but there are {}",
            value.type, byte_size(value.type), value.constant.size());
  });
}

void check_nesting(const Node& node) {
  std::size_t size = 0;
  with_context([&] { return node.describe(); }, [&] { measure_bodies(node, 1, size); });
}

std::vector<TensorType> infer_outputs(const Node& node, std::span<const Operand> inputs,
                                      std::span<const Quantization> declared) {
  const auto describe = [&] { return node.describe(); };
  return with_context(describe, [&] {
    check_arity(node, inputs);
    std::vector<TensorType> types = node.op.infer({inputs, declared, node.bodies});
    for (const TensorType& type : types) check_type(type);
    for (std::size_t i = 0; i < declared.size(); ++i) {
      require(declared[i].empty() || (i < types.size() && types[i].quantization == declared[i]),
              "output {} cannot have the quantization that was declared for it", i);
    }
    return types;
  });
}

std::vector<TensorType> reinfer_outputs(const Graph& graph, const Node& node) {
  std::vector<Quantization> declared;
  declared.reserve(node.outputs.size());
  for (const ValueId id : node.outputs) declared.push_back(graph.type(id).quantization);
  return infer_outputs(node, graph.operands(node), declared);
}

bool fits(const Shape& actual, const Shape& declared) {
  return std::ranges::equal(actual, declared, [](std::int64_t size, std::int64_t expected) {
    return expected == kUnknown || size == expected;
  });
}

}  // namespace pinnace
