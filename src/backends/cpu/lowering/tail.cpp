#include "backends/cpu/lowering/tail.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "backends/cpu/lowering/lowering.hpp"
#include "graph/pattern.hpp"
#include "ops/binary.hpp"
#include "ops/clamp.hpp"
#include "ops/normalize.hpp"
#include "ops/pad.hpp"
#include "ops/quantize.hpp"
#include "ops/rules.hpp"
#include "ops/transpose.hpp"
#include "ops/transposed_convolution.hpp"
#include "ops/unary.hpp"
#include "passes/real_zero.hpp"

namespace pinnace::cpu {
namespace {

/// Whether Bounds, which are floats, can hold each value of `type`.
bool fits_bounds(const TensorType& type) {
  return type.dtype == DataType::float32 || !type.quantization.empty();
}

/// The slope of each channel if `node` is a leaky ReLU or a PReLU of `x`, and otherwise none.
std::vector<float> slopes_of(const Graph& graph, const Node& node, ValueId x) {
  if (count_of(graph.type(x)) == 0) return {};  // No limit bounds its channels.
  const std::size_t channels = to_size(graph.type(x).shape.back());
  const auto* unary = node.op.as<ops::Unary>();
  if (unary != nullptr && unary->kind == ops::Unary::Kind::leaky_relu) {
    return std::vector<float>(channels, unary->alpha);
  }
  const auto* binary = node.op.as<ops::Binary>();
  if (binary == nullptr || binary->kind != ops::Binary::Kind::prelu) return {};
  const Operand slopes = graph.values[node.inputs[1]].operand();
  if (!slopes.is_known()) return {};
  const std::size_t count = count_of(*slopes.type);
  if (count == 1) return std::vector<float>(channels, *slopes.as<float>());
  if (count == 0 || count != to_size(slopes.shape().back())) return {};
  return {slopes.as<float>(), slopes.as<float>() + count};
}

/// What `node` adds to `x` element for element, or kNoValue.
ValueId addend_of(const Graph& graph, const Node& node, ValueId x) {
  const auto* binary = node.op.as<ops::Binary>();
  if (binary == nullptr || binary->kind != ops::Binary::Kind::add) return kNoValue;
  const ValueId other = node.inputs[node.inputs[0] == x ? 1 : 0];
  return graph.type(other).shape == graph.type(x).shape ? other : kNoValue;
}

/// What `node` is if an epilogue may end in it, and otherwise `identity`.
UnaryKind activation_of(const Node& node) {
  const auto* unary = node.op.as<ops::Unary>();
  if (unary == nullptr) return UnaryKind::identity;
  switch (unary->kind) {
    case ops::Unary::Kind::gelu: return UnaryKind::gelu;
    case ops::Unary::Kind::gelu_tanh: return UnaryKind::gelu_tanh;
    case ops::Unary::Kind::silu: return UnaryKind::silu;
    case ops::Unary::Kind::hard_swish: return UnaryKind::hard_swish;
    case ops::Unary::Kind::logistic: return UnaryKind::logistic;
    default: return UnaryKind::identity;
  }
}

/// Adds `node`, which reads `x`, as the residual if it is one and the first.
bool extend_by_residual(Tail& tail, const Graph& graph, const Node& node, ValueId x) {
  if (tail.residual != kNoValue) return false;
  tail.residual = addend_of(graph, node, x);
  tail.before_residual = std::exchange(tail.bounds, {});
  return tail.residual != kNoValue;
}

/// Adds `node`, which reads `x`, to a float epilogue if its stages still have room for that.
bool extend_epilogue(Tail& tail, const Graph& graph, const Node& node, ValueId x) {
  if (tail.activation != UnaryKind::identity) return false;
  tail.activation = activation_of(node);
  if (tail.activation != UnaryKind::identity) return true;
  if (!tail.slopes.empty()) return false;
  if (addend_of(graph, node, x) != kNoValue) return extend_by_residual(tail, graph, node, x);
  tail.slopes = slopes_of(graph, node, x);
  return !tail.slopes.empty() && tail.bounds == Bounds{};
}

/// Whether `node` normalizes along the last axis alone, so that each line is a row of channels.
bool normalizes_rows(const Graph& graph, const Node& node) {
  const Ints& axes = node.op.as<ops::Normalize>()->axes;
  const Shape& shape = graph.type(node.inputs[0]).shape;
  return axes.size() == 1 && ops::resolve_axis(axes[0], shape.rank()) == shape.rank() - 1 &&
         shape.back() > 1;
}

/// Adds `node`, which reads `x`, as the gains or the offsets if it is either and they have room.
bool extend_affine(Tail& tail, const Graph& graph, const Node& node, ValueId x) {
  const auto* binary = node.op.as<ops::Binary>();
  if (binary == nullptr || tail.offsets != kNoValue) return false;
  const ValueId other = node.inputs[node.inputs[0] == x ? 1 : 0];
  const Shape& shape = graph.type(other).shape;
  const std::int64_t channels = graph.type(x).shape.back();
  if (shape.element_count() != channels || shape.back() != channels) return false;
  if (binary->kind == ops::Binary::Kind::multiply)
    return std::exchange(tail.gains, other) == kNoValue;
  tail.offsets = other;
  return binary->kind == ops::Binary::Kind::add;
}

/// Adds `node`, which reads `x`, to the tail of `first` if a kernel with this `fusion` can apply
/// it.
bool extend_tail(Tail& tail, const Graph& graph, const Node& first, const Node& node, ValueId x,
                 Fusion fusion) {
  if (fusion == Fusion::none) return false;
  if (fusion == Fusion::transpose) return pattern::is<ops::Transpose>(node.op);
  if (fusion == Fusion::affine)
    return normalizes_rows(graph, first) && extend_affine(tail, graph, node, x);
  if (fusion == Fusion::table && maps_bytes(graph, first)) return maps_bytes(graph, node);
  const TensorType& type = graph.type(x);
  if (const auto* clamp = node.op.as<ops::Clamp>(); clamp != nullptr && fits_bounds(type)) {
    Bounds& last = tail.activation == UnaryKind::identity ? tail.bounds : tail.after_activation;
    last = last.then(bounds_of(*clamp, type));
    return true;
  }
  if (fusion != Fusion::epilogue) return false;
  // Its pixels are made a stride apart, and an activation of a few channels at a time is slow.
  constexpr std::int64_t kFewChannels = 16;
  if (pattern::is<ops::TransposedConvolution>(first.op) && type.shape.back() < kFewChannels &&
      activation_of(node) != UnaryKind::identity) {
    return false;
  }
  if (type.dtype == DataType::int8) return extend_by_residual(tail, graph, node, x);
  return type.dtype == DataType::float32 && extend_epilogue(tail, graph, node, x);
}

}  // namespace

Bounds Bounds::then(const Bounds& next) const {
  const auto hold = [&](float x) { return std::min(std::max(x, next.min), next.max); };
  return {hold(min), hold(max)};
}

Bounds bounds_of(const ops::Clamp& clamp, const TensorType& type) {
  if (type.dtype == DataType::float32) return {clamp.min, clamp.max};
  const IntegerRange stored = clamp.stored_bounds(type);
  return {static_cast<float>(stored.min), static_cast<float>(stored.max)};
}

std::optional<Tail> read_tail(const Graph& graph, const passes::Chain& chain, Fusion fusion) {
  Tail tail;
  for (std::size_t i = 1; i < chain.size(); ++i) {
    const ValueId x = chain[i - 1]->outputs.front();
    if (!extend_tail(tail, graph, *chain.front(), *chain[i], x, fusion)) return {};
  }
  return tail;
}

bool maps_bytes(const Graph& graph, const Node& node) {
  return pattern::is<ops::Unary, ops::Clamp, ops::Quantize>(node.op) &&
         is_quantized_bytes(graph.type(node.inputs[0])) &&
         is_quantized_bytes(graph.type(node.outputs[0]));
}

bool appends_zero_channels(const Graph& graph, const Node& node) {
  const auto* pad = node.op.as<ops::Pad>();
  if (pad == nullptr || pad->mode != ops::Pad::Mode::constant ||
      graph.type(node.inputs[0]).dtype != DataType::float32)
    return false;
  if (node.input(2) != kNoValue &&
      !passes::is_real_zero(graph.values[node.inputs[2]].operand(), graph.type(node.inputs[0]))) {
    return false;
  }
  const Operand pads = graph.values[node.inputs[1]].operand();
  for (std::size_t i = 0; i + 1 < count_of(*pads.type); ++i) {
    if (pads.integer(i) != 0) return false;
  }
  return true;
}

}  // namespace pinnace::cpu
