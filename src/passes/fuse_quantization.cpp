// A Dequantize sinks below what only moves data, so that it comes to stand right before the
// arithmetic. Each Quantize then asks for its result to be computed on bytes.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/editor.hpp"
#include "graph/pattern.hpp"
#include "ops/binary.hpp"
#include "ops/cast.hpp"
#include "ops/clamp.hpp"
#include "ops/concatenate.hpp"
#include "ops/convolution.hpp"
#include "ops/depth_space.hpp"
#include "ops/elements.hpp"
#include "ops/gather.hpp"
#include "ops/mat_mul.hpp"
#include "ops/pad.hpp"
#include "ops/pool.hpp"
#include "ops/quantize.hpp"
#include "ops/reduce.hpp"
#include "ops/slice.hpp"
#include "ops/softmax.hpp"
#include "ops/transpose.hpp"
#include "ops/transposed_convolution.hpp"
#include "ops/unary.hpp"
#include "passes/forward_rewriter.hpp"
#include "passes/integer_bias.hpp"
#include "passes/passes.hpp"

namespace pinnace::passes {
namespace {

using pattern::is;

/// How many nodes back from a Quantize the search goes.
constexpr int kDeepestSearch = 16;

bool holds_quantized_bytes(const TensorType& type) {
  return size_of(type.dtype) == 1 && !type.quantization.empty();
}

/// Whether each result is an element of the first input, picked by its place or by its order.
bool only_picks_elements(const Operator& op) {
  if (const auto* pool = op.as<ops::Pool>()) return pool->kind == ops::Pool::Kind::max;
  return op.role() == Role::view ||
         is<ops::Transpose, ops::Slice, ops::Gather, ops::DepthToSpace, ops::SpaceToDepth>(op);
}

bool is_weighted_sum(const Operator& op) {
  return is<ops::Convolution, ops::TransposedConvolution, ops::MatMul>(op);
}

/// Whether it leaps somewhere, or its domain ends at 1 or -1. There the last bit of its input,
/// which a Dequantize rounds and an operator on bytes does not, can move the result by many steps.
bool turns_on_last_bit(const ops::Unary& unary) {
  using enum ops::Unary::Kind;
  constexpr std::array kKinds{floor, ceil, round, sign, tan, asin, acos, acosh, atanh, log1p};
  return std::ranges::count(kKinds, unary.kind) > 0;
}

bool has_quantized_form(const Operator& op) {
  if (const auto* unary = op.as<ops::Unary>()) return !turns_on_last_bit(*unary);
  if (const auto* binary = op.as<ops::Binary>()) {
    using enum ops::Binary::Kind;
    const ops::Binary::Kind kind = binary->kind;
    return kind == add || kind == subtract || kind == multiply || kind == maximum ||
           kind == minimum || kind == prelu;
  }
  if (const auto* reduce = op.as<ops::Reduce>()) return reduce->kind != ops::Reduce::Kind::product;
  return is<ops::Softmax>(op);
}

/// The same real values in the other type of byte, or in the same.
Quantization in_bytes_of(DataType dtype, const TensorType& type) {
  Quantization shifted = type.quantization;
  if (dtype != type.dtype) shifted.zero_points[0] += dtype == DataType::uint8 ? 128 : -128;
  return shifted;
}

class QuantizationFuser {
 public:
  explicit QuantizationFuser(Graph& graph) : rewriter_(graph) {}

  void run() {
    rewriter_.run([&](const Node& node) { return rewrite(node); });
  }

 private:
  ValueId rewrite(const Node& node) {
    if (const auto* quantize = node.op.as<ops::Quantize>()) {
      const TensorType target = rewriter_.type(node.outputs[0]);
      const bool can_fuse = quantize->rounding == ops::Rounding::nearest_even &&
                            holds_quantized_bytes(target) && !target.quantization.is_per_axis();
      return can_fuse ? on_bytes(node.inputs[0], target, kDeepestSearch) : kNoValue;
    }
    if (is<ops::Cast>(node.op)) return skip_cast(node);
    if (only_picks_elements(node.op)) return sink_conversion(node);
    if (is<ops::Pad>(node.op)) return sink_through_pad(node);
    const bool reads_shape = node.op.role() == Role::shape_query;
    const ValueId bytes = reads_shape ? bytes_behind(node.inputs[0]) : kNoValue;
    return bytes == kNoValue ? kNoValue : rewriter_.repeat(node, bytes);
  }

  /// The quantized bytes of which `real` is the Dequantize, or kNoValue.
  ValueId bytes_behind(ValueId real) const {
    const Node* node = rewriter_.made_by<ops::Dequantize>(real);
    const bool is_found = node != nullptr && holds_quantized_bytes(rewriter_.type(node->inputs[0]));
    return is_found ? node->inputs[0] : kNoValue;
  }

  /// The Cast that made `id` of quantized bytes and kept their stored values, or null.
  const Node* lossless_cast_behind(ValueId id) const {
    const Node* cast = rewriter_.made_by<ops::Cast>(id);
    if (cast == nullptr) return nullptr;
    const TensorType& from = rewriter_.type(cast->inputs[0]);
    const TensorType& to = rewriter_.type(id);
    const bool keeps_values = to.dtype == from.dtype || to.dtype == DataType::float32;
    return holds_quantized_bytes(from) && keeps_values && to.quantization.empty() ? cast : nullptr;
  }

  /// A format that keeps scales out of types casts them away after each operator, and back.
  ValueId skip_cast(const Node& cast) {
    const Node* first = lossless_cast_behind(cast.inputs[0]);
    if (first == nullptr) return kNoValue;
    const ValueId bytes = first->inputs[0];
    const TensorType to = rewriter_.type(cast.outputs[0]);
    if (to == rewriter_.type(bytes)) return bytes;
    const bool is_lossless =
        to.dtype == rewriter_.type(bytes).dtype || to.dtype == DataType::float32;
    return is_lossless ? rewriter_.repeat(cast, bytes, to.quantization) : kNoValue;
  }

  ValueId sink_conversion(const Node& mover) {
    const ValueId x = mover.inputs[0];
    const Node* conversion =
        bytes_behind(x) != kNoValue ? rewriter_.producer(x) : lossless_cast_behind(x);
    if (conversion == nullptr) return kNoValue;
    const ValueId bytes = conversion->inputs[0];
    if (is<ops::Gather>(mover.op) && has_scale_for_each_index(mover, bytes)) {
      return gather_with_scales(mover, bytes);
    }
    return rewriter_.repeat(*conversion, rewriter_.repeat(mover, bytes));
  }

  bool has_scale_for_each_index(const Node& gather, ValueId bytes) const {
    return rewriter_.type(bytes).quantization.is_per_axis() &&
           rewriter_.value(bytes).is_constant() && bytes_behind(gather.inputs[0]) != kNoValue &&
           gather.op.as<ops::Gather>()->batch_dims == 0;
  }

  /// No type says what rows of a table with a scale for each mean, so their scales are looked up
  /// too.
  ValueId gather_with_scales(const Node& gather, ValueId bytes) {
    Value table = rewriter_.value(bytes);
    const Quantization quantization = std::exchange(table.type.quantization, {});
    const auto rank = static_cast<std::int64_t>(table.type.shape.rank());
    const auto axis = static_cast<std::size_t>((gather.op.as<ops::Gather>()->axis + rank) % rank);
    if (axis > quantization.axis) return kNoValue;
    Shape shape;
    for (std::size_t i = 0; i < table.type.shape.rank(); ++i) {
      if (i == quantization.axis) {
        shape.push_back(table.type.shape[i]);
      } else if (i > quantization.axis || axis == quantization.axis) {
        shape.push_back(1);
      }
    }
    const auto by_index = [&](const std::vector<float>& entries) {
      const ValueId all =
          rewriter_.add_constant({table.name,
                                  {DataType::float32, shape},
                                  Bytes::copy_of(std::as_bytes(std::span(entries)))});
      return axis == quantization.axis ? rewriter_.repeat(gather, all) : all;
    };
    const ValueId scales = by_index(quantization.scales);
    const ValueId zeros =
        by_index({quantization.zero_points.begin(), quantization.zero_points.end()});
    const ValueId rows = rewriter_.repeat(gather, rewriter_.add_constant(table));
    const ValueId stored = rewriter_.add(gather, ops::Cast{}, {rows});
    const ValueId steps =
        rewriter_.add(gather, ops::Binary{ops::Binary::Kind::subtract}, {stored, zeros});
    return rewriter_.add(gather, ops::Binary{ops::Binary::Kind::multiply}, {steps, scales});
  }

  ValueId sink_through_pad(const Node& pad) {
    const ValueId bytes = bytes_behind(pad.inputs[0]);
    if (bytes == kNoValue) return kNoValue;
    if (pad.input(2) != kNoValue) {
      const Operand value = rewriter_.value(pad.inputs[2]).operand();
      if (!value.is_known() || ops::read_stored(value, 0) != 0) return kNoValue;
    }
    return rewriter_.repeat(*rewriter_.producer(pad.inputs[0]),
                            rewriter_.add(pad, pad.op, {bytes, pad.inputs[1]}));
  }

  ValueId requantized(const Node& origin, ValueId bytes, DataType dtype,
                      const Quantization& quantization) {
    const TensorType& type = rewriter_.type(bytes);
    if (type.dtype == dtype && type.quantization == quantization) return bytes;
    return rewriter_.add(origin, ops::Quantize{dtype}, {bytes}, quantization);
  }

  /// `real` with the data type and the scale of `target`, computed without floats; or kNoValue.
  ValueId on_bytes(ValueId real, const TensorType& target, int depth) {
    const Node* node = rewriter_.producer(real);
    if (node == nullptr || depth == 0) return kNoValue;
    ValueId bytes = bytes_behind(real);
    if (bytes == kNoValue && rewriter_.is_used_once(real)) bytes = fuse(*node, target, depth - 1);
    if (bytes == kNoValue) return kNoValue;
    return requantized(*node, bytes, target.dtype, target.quantization);
  }

  /// As `on_bytes`, but in either type of byte.
  ValueId fuse(const Node& node, const TensorType& target, int depth) {
    if (only_picks_elements(node.op) || clamps_as_it_rounds(node.op, target)) {
      const ValueId x = on_bytes(node.inputs[0], target, depth);
      return x == kNoValue ? kNoValue : rewriter_.repeat(node, x);
    }
    if (is<ops::Concatenate>(node.op)) {
      std::vector<ValueId> parts = node.inputs;
      for (ValueId& part : parts) part = on_bytes(part, target, depth);
      if (std::ranges::count(parts, kNoValue) > 0) return kNoValue;
      return rewriter_.add(node, node.op, std::move(parts));
    }
    if (is_weighted_sum(node.op)) return fuse_sum(node, node.input(2), target);
    if (const Node* sum = sum_before_bias(node)) return fuse_sum(*sum, node.inputs[1], target);
    return fuse_arithmetic(node, target);
  }

  /// A quantized Clamp rounds its bounds with ties away from zero, and a Quantize does not.
  static bool clamps_as_it_rounds(const Operator& op, const TensorType& target) {
    const auto* clamp = op.as<ops::Clamp>();
    const auto rounds_alike = [&](float bound) {
      const float steps = bound / target.quantization.scales[0];
      return std::round(steps) == std::nearbyint(steps);
    };
    return clamp != nullptr && rounds_alike(clamp->min) && rounds_alike(clamp->max);
  }

  /// The weighted sum that has no bias and to which `node` adds one, or null.
  const Node* sum_before_bias(const Node& node) const {
    const auto* binary = node.op.as<ops::Binary>();
    if (binary == nullptr || binary->kind != ops::Binary::Kind::add) return nullptr;
    const Node* sum = rewriter_.producer(node.inputs[0]);
    const bool is_found = sum != nullptr && is_weighted_sum(sum->op) && sum->input(2) == kNoValue &&
                          rewriter_.is_used_once(node.inputs[0]);
    return is_found ? sum : nullptr;
  }

  ValueId fuse_sum(const Node& sum, ValueId bias, const TensorType& target) {
    std::vector<ValueId> inputs{bytes_behind(sum.inputs[0]), bytes_behind(sum.inputs[1])};
    if (std::ranges::count(inputs, kNoValue) > 0) return kNoValue;
    inputs.insert(inputs.end(), sum.inputs.begin() + 2, sum.inputs.end());
    if (bias != kNoValue) {
      inputs.resize(std::max<std::size_t>(inputs.size(), 3));
      inputs[2] = bias_in_units(bias, inputs[0], inputs[1], target);
      if (inputs[2] == kNoValue) return kNoValue;
    }
    return rewriter_.add(sum, sum.op, inputs, in_bytes_of(rewriter_.type(inputs[0]).dtype, target));
  }

  /// A constant bias in units of the sums, or kNoValue if it does not fit them.
  ValueId bias_in_units(ValueId bias, ValueId x, ValueId weights, const TensorType& target) {
    if (const Node* transpose = rewriter_.made_by<ops::Transpose>(weights)) {
      weights = transpose->inputs[0];  // Constant weights are not yet folded into their layout.
    }
    std::optional<Value> units =
        integer_bias(rewriter_.value(bias), rewriter_.type(x).quantization.scales[0],
                     rewriter_.value(weights), target.quantization.scales[0]);
    return units ? rewriter_.add_constant(std::move(*units)) : kNoValue;
  }

  ValueId fuse_arithmetic(const Node& node, const TensorType& target) {
    const ValueId x = bytes_behind(node.input(0));
    if (x == kNoValue) return kNoValue;
    const DataType dtype = rewriter_.type(x).dtype;
    const Quantization result = in_bytes_of(dtype, target);
    if (is<ops::Pool>(node.op)) {
      // It cannot rescale, and a second rounding could be off by many of the finer steps.
      return rewriter_.type(x).quantization == result ? rewriter_.repeat(node, x) : kNoValue;
    }
    if (!has_quantized_form(node.op)) return kNoValue;
    if (!is<ops::Binary>(node.op)) return rewriter_.repeat(node, x, result);
    const ValueId other = bytes_behind(node.inputs[1]);
    if (other == kNoValue || rewriter_.type(other).quantization.is_per_axis()) return kNoValue;
    const ValueId y = requantized(node, other, dtype, in_bytes_of(dtype, rewriter_.type(other)));
    return rewriter_.add(node, node.op, {x, y}, result);
  }

  ForwardRewriter rewriter_;
};

}  // namespace

void fuse_quantization(Graph& graph) { QuantizationFuser(graph).run(); }

}  // namespace pinnace::passes
