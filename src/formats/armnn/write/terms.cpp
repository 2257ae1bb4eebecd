#include "formats/armnn/write/terms.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "graph/specialize.hpp"
#include "graph/type_check.hpp"
#include "ops/broadcasting.hpp"
#include "ops/cast.hpp"
#include "ops/quantize.hpp"
#include "ops/transpose.hpp"

namespace pinnace::armnn_file {
namespace {

/// σ(x) / σ(-x)
Edge exp_by_sigmoids(Network& net, const Edge& given) {
  const Edge x = given.is_quantized() ? real(net, given) : given;
  const Edge rising = activation(net, schema::ActivationKind::Sigmoid, x, x.type);
  const Edge falling =
      activation(net, schema::ActivationKind::Sigmoid, linear(net, x, -1, 0), x.type);
  return binary(net, schema::BinaryKind::Div, rising, falling);
}

}  // namespace

Edge computed(const Operator& op, const Edges& constants, const Quantization& declared) {
  std::vector<Operand> operands;
  for (const Edge& constant : constants) operands.push_back(constant.operand());
  const Node node{.op = op};
  const std::vector<TensorType> types = infer_outputs(node, operands, {&declared, 1});
  return {types.front(), evaluate_node(node, operands, types).front()};
}

Edge number(double value, DataType dtype) {
  return computed(ops::Cast{dtype}, {constant_of<double>({}, {&value, 1})});
}

Edge reshape(Network& net, const Edge& x, const Shape& shape) {
  if (x.is_constant() || stored_shape(x.shape()) == stored_shape(shape)) {
    return {x.with_shape(shape), x.constant, x.source};
  }
  if (!shape.is_known()) cannot_hold("with a shape that only a run can tell");
  return net.add(schema::Layer::Reshape, {x}, x.with_shape(shape),
                 {net.list(stored_shape(shape)).Union()});
}

Edge with_rank(Network& net, const Edge& x, std::size_t rank) {
  Ints sizes(rank - x.shape().rank(), 1);
  sizes.insert(sizes.end(), x.shape().begin(), x.shape().end());
  return reshape(net, x, Shape(sizes));
}

Edge transpose(Network& net, const Edge& x, const Ints& permutation) {
  if (std::ranges::is_sorted(permutation)) return x;
  if (x.is_constant()) return computed(ops::Transpose{permutation}, {x});
  Shape shape;
  for (const std::int64_t axis : permutation) shape.push_back(x.shape()[axis]);
  return net.add(schema::Layer::Transpose, {x}, x.with_shape(shape),
                 {net.list(permutation).Union()});
}

Edge slice(Network& net, const Edge& x, const Ints& begins, const Shape& sizes) {
  if (sizes == x.shape()) return x;
  const auto begin_list = net.unsigned_list(begins);
  const auto options =
      schema::CreateSliceOptions(net.builder(), begin_list, net.unsigned_list(sizes));
  return net.add(schema::Layer::Slice, {x}, x.with_shape(sizes), {options.Union()});
}

Edge slice_along(Network& net, const Edge& x, std::size_t axis, std::int64_t begin,
                 std::int64_t size) {
  Ints begins(x.shape().rank());
  Shape sizes = x.shape();
  begins[axis] = begin;
  sizes[axis] = size;
  return slice(net, x, begins, sizes);
}

Edge concatenate(Network& net, const Edges& parts, std::size_t axis) {
  if (parts.size() == 1) return parts.front();
  Shape shape = parts.front().shape();
  Ints origin(shape.rank());
  std::vector<flatbuffers::Offset<schema::List>> origins;
  for (const Edge& part : parts) {
    origins.push_back(net.list(origin));
    origin[axis] += part.shape()[axis];
  }
  shape[axis] = origin[axis];
  const auto options =
      schema::CreateOriginsDirect(net.builder(), static_cast<std::uint32_t>(axis),
                                  narrow(std::ssize(parts)), narrow(std::ssize(origin)), &origins);
  return net.add(schema::Layer::Concat, parts, parts.front().with_shape(shape), {options.Union()});
}

Edge from_slot(Network& net, const Edge& x, std::int64_t slot) {
  // The unread parts share memory with the last, so all their elements must come before its own.
  const std::size_t rank = x.shape().rank();
  std::size_t axis = 0;
  while (axis + 1 < rank && x.shape()[axis] == 1) ++axis;
  Ints margins(2 * rank);
  margins[2 * axis] = slot;
  const Edge whole = pad(net, x, margins, 0);

  std::vector<TensorType> parts(slot + 1, x.type);
  std::vector<flatbuffers::Offset<schema::List>> origins;
  std::vector<flatbuffers::Offset<schema::List>> sizes;
  for (Ints origin(rank); origin[axis] <= slot; ++origin[axis]) {
    Shape& shape = parts[origin[axis]].shape;
    if (origin[axis] < slot) shape[axis] = 1;
    origins.push_back(net.list(origin));
    sizes.push_back(net.list(shape));
  }
  const auto places =
      schema::CreateOriginsDirect(net.builder(), static_cast<std::uint32_t>(axis), narrow(slot + 1),
                                  static_cast<std::uint32_t>(rank), &origins);
  const auto options = schema::CreateSplitterOptionsDirect(net.builder(), places, &sizes);
  return net.add_layer(schema::Layer::Splitter, {whole}, parts, {options.Union()}).back();
}

Edge pad(Network& net, const Edge& x, const Ints& margins, double stored, schema::PadKind kind) {
  Shape shape = x.shape();
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] += margins[2 * axis] + margins[2 * axis + 1];
  }
  if (shape == x.shape()) return x;
  // Old releases take five, and then write nothing but padding.
  if (shape.rank() > 4 && !net.is_newest()) cannot_hold("with over 4 dimensions");
  const auto value = static_cast<float>(stored);
  if (is_integer(x.type.dtype) && value != stored) cannot_hold("with a value that no float holds");
  const auto options =
      schema::CreatePadOptions(net.builder(), net.unsigned_list(margins), value, kind);
  return net.add(schema::Layer::Pad, {x}, x.with_shape(shape), {options.Union()});
}

Edge convert(Network& net, const Edge& x, const TensorType& like) {
  const TensorType type{like.dtype, x.shape(), like.quantization};
  if (type == x.type) return x;
  if (!type.quantization.empty()) return net.add(schema::Layer::Quantize, {x}, type);
  if (!x.is_constant()) {
    return net.add(x.is_quantized() ? schema::Layer::Dequantize : schema::Layer::Cast, {x}, type);
  }
  return computed(ops::Cast{type.dtype}, {x.is_quantized() ? computed(ops::Dequantize{}, {x}) : x});
}

Edge real(Network& net, const Edge& x) { return convert(net, x, {DataType::float32}); }

Edge activation(Network& net, schema::ActivationKind kind, const Edge& x, const TensorType& output,
                float a, float b) {
  const auto options = schema::CreateActivationOptions(net.builder(), kind, a, b);
  return net.add(schema::Layer::Activation, {x}, output, {options.Union()});
}

Edge linear(Network& net, const Edge& x, float a, float b) {
  return a == 1 && b == 0 ? x : activation(net, schema::ActivationKind::Linear, x, x.type, a, b);
}

Edge unary(Network& net, schema::UnaryKind kind, const Edge& x, const TensorType& output) {
  // Release 20.08 writes ElementwiseUnary, but cannot read it.
  if (!net.is_newest() && (is_float(x.type.dtype) || x.is_quantized())) {
    using enum schema::ActivationKind;
    switch (kind) {
      case schema::UnaryKind::Abs: return activation(net, Abs, x, output);
      case schema::UnaryKind::Sqrt: return activation(net, Sqrt, x, output);
      case schema::UnaryKind::Neg: return activation(net, Linear, x, output, -1);
      case schema::UnaryKind::Rsqrt: return net.add(schema::Layer::Rsqrt, {x}, output);
      case schema::UnaryKind::Exp: return convert(net, exp_by_sigmoids(net, x), output);
      default: break;
    }
  }
  const auto options = schema::CreateUnaryOptions(net.builder(), kind);
  return net.add(schema::Layer::ElementwiseUnary, {x}, output, {options.Union()});
}

Edges of_one_rank(Network& net, const Edge& a, const Edge& b) {
  const std::size_t rank = std::max(a.shape().rank(), b.shape().rank());
  return {with_rank(net, a, rank), with_rank(net, b, rank)};
}

Edge binary(Network& net, schema::BinaryKind kind, const Edge& a, const Edge& b,
            const TensorType* like) {
  using enum schema::Layer;
  // In the order of BinaryKind.
  constexpr std::array kOwnLayers{Addition, Division,       Maximum,
                                  Minimum,  Multiplication, Subtraction};
  const Edges inputs = of_one_rank(net, a, b);
  TensorType output = like != nullptr ? *like : a.type;
  output.shape = ops::broadcast_together(a.shape(), b.shape());
  const auto index = static_cast<std::size_t>(kind);
  if (!net.is_newest() && index < kOwnLayers.size())
    return net.add(kOwnLayers[index], inputs, output);
  return net.add(ElementwiseBinary, inputs, output,
                 {schema::CreateBinaryOptions(net.builder(), kind).Union()});
}

}  // namespace pinnace::armnn_file
