// With (q, scale, zero) = DynamicQuantize(x), it finds
//
//     float(int32(product(float(q) - float(zero), weights))) * (scale * factor)
//
// where the weights are constant bytes with scales of 1, and the factor may be absent. One change
// of layout may stand before the product, and one after.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "graph/editor.hpp"
#include "graph/pattern.hpp"
#include "ops/binary.hpp"
#include "ops/cast.hpp"
#include "ops/convolution.hpp"
#include "ops/dynamic_quantize.hpp"
#include "ops/elements.hpp"
#include "ops/mat_mul.hpp"
#include "ops/reshape.hpp"
#include "ops/transpose.hpp"
#include "passes/forward_rewriter.hpp"
#include "passes/passes.hpp"

namespace pinnace::passes {
namespace {

struct DynamicSums {
  const Node* quantizer = nullptr;
  const Node* layout_before = nullptr;
  const Node* product = nullptr;
  const Node* layout_after = nullptr;
};

template <class Product>
Operator as_hybrid(Product product) {
  product.input_quantization = ops::InputQuantization::whole_tensor;
  return product;
}

class DynamicFuser {
 public:
  explicit DynamicFuser(Graph& graph) : rewriter_(graph) {}

  void run() {
    rewriter_.run([&](const Node& node) {
      if (!is_binary(&node, ops::Binary::Kind::multiply)) return kNoValue;
      const ValueId fused = fuse(node, node.inputs[0], node.inputs[1]);
      return fused != kNoValue ? fused : fuse(node, node.inputs[1], node.inputs[0]);
    });
  }

 private:
  static bool is_binary(const Node* node, ops::Binary::Kind kind) {
    const auto* binary = node == nullptr ? nullptr : node->op.as<ops::Binary>();
    return binary != nullptr && binary->kind == kind;
  }

  /// What a Cast to `dtype` made `id` of, or kNoValue.
  ValueId before_cast(ValueId id, DataType dtype) const {
    const Node* cast = rewriter_.made_by<ops::Cast>(id);
    return cast != nullptr && rewriter_.type(id).dtype == dtype ? cast->inputs[0] : kNoValue;
  }

  /// If a change of layout made `id`, returns that and steps back over it.
  const Node* skip_layout(ValueId& id) const {
    const Node* node = rewriter_.producer(id);
    if (node == nullptr || !pattern::is<ops::Transpose, ops::Squeeze, ops::Unsqueeze>(node->op)) {
      return nullptr;
    }
    id = node->inputs[0];
    return node;
  }

  bool is_product_with_plain_bytes(const Node* node) const {
    if (node == nullptr || !pattern::is<ops::MatMul, ops::Convolution>(node->op)) return false;
    const Value& weights = rewriter_.value(node->inputs[1]);
    const auto& scales = weights.type.quantization.scales;
    return node->input(2) == kNoValue && weights.is_constant() && !scales.empty() &&
           std::ranges::count(scales, 1.0F) == std::ssize(scales);
  }

  std::optional<DynamicSums> find_sums(ValueId real) const {
    DynamicSums sums;
    ValueId integers = before_cast(real, DataType::float32);
    sums.layout_after = skip_layout(integers);
    sums.product = rewriter_.producer(before_cast(integers, DataType::int32));
    if (!is_product_with_plain_bytes(sums.product)) return std::nullopt;
    const Node* centring = rewriter_.producer(sums.product->inputs[0]);
    if (!is_binary(centring, ops::Binary::Kind::subtract)) return std::nullopt;
    const DataType exact = rewriter_.type(centring->outputs[0]).dtype;
    if (exact != DataType::float32 && exact != DataType::float64) return std::nullopt;
    ValueId stored = before_cast(centring->inputs[0], exact);
    sums.layout_before = skip_layout(stored);
    sums.quantizer = rewriter_.made_by<ops::DynamicQuantize>(stored);
    const bool is_found = sums.quantizer != nullptr && stored == sums.quantizer->outputs[0] &&
                          before_cast(centring->inputs[1], exact) == sums.quantizer->outputs[2];
    return is_found ? std::optional(sums) : std::nullopt;
  }

  /// The weights with `factor` as their scales, or kNoValue if it cannot be that.
  ValueId scaled_weights(const DynamicSums& sums, ValueId factor) {
    const Operand scales = rewriter_.value(factor).operand();
    if (!scales.is_known()) return kNoValue;
    Value weights = rewriter_.value(sums.product->inputs[1]);
    Quantization& quantization = weights.type.quantization;
    const std::int64_t count = scales.shape().element_count();
    if (count != 1) {
      const auto* product = sums.product->op.as<ops::MatMul>();
      if (product == nullptr || sums.layout_after != nullptr) return kNoValue;
      quantization.axis = weights.type.shape.rank() - (product->transpose_b ? 2 : 1);
      if (count == 0 || scales.shape().back() != count ||
          weights.type.shape[quantization.axis] != count) {
        return kNoValue;
      }
      const std::int32_t zero_point = quantization.zero_points[0];
      quantization.zero_points.resize(static_cast<std::size_t>(count), zero_point);
      quantization.scales.resize(static_cast<std::size_t>(count));
    }
    for (std::size_t i = 0; i < quantization.scales.size(); ++i) {
      const float scale = scales.as<float>()[count == 1 ? 0 : i];
      if (!std::isnormal(scale) || scale < 0) return kNoValue;
      quantization.scales[i] = scale;
    }
    return rewriter_.add_constant(std::move(weights));
  }

  ValueId fuse(const Node& scaling, ValueId real, ValueId unit) {
    const std::optional<DynamicSums> sums = find_sums(real);
    if (!sums) return kNoValue;
    const ValueId scale = sums->quantizer->outputs[1];
    if (unit == scale) return hybrid_product(*sums, sums->product->inputs[1]);

    const Node* both = rewriter_.producer(unit);
    if (!is_binary(both, ops::Binary::Kind::multiply)) return kNoValue;
    if (std::ranges::count(both->inputs, scale) == 0) return kNoValue;
    const ValueId factor = both->inputs[both->inputs[0] == scale ? 1 : 0];
    const ValueId weights = scaled_weights(*sums, factor);
    if (weights != kNoValue) return hybrid_product(*sums, weights);
    return rewriter_.add(scaling, scaling.op,
                         {hybrid_product(*sums, sums->product->inputs[1]), factor});
  }

  ValueId hybrid_product(const DynamicSums& sums, ValueId weights) {
    const auto laid_out = [&](const Node* layout, ValueId id) {
      return layout == nullptr ? id : rewriter_.repeat(*layout, id);
    };
    const Operator& op = sums.product->op;
    const Operator hybrid = pattern::is<ops::MatMul>(op) ? as_hybrid(*op.as<ops::MatMul>())
                                                         : as_hybrid(*op.as<ops::Convolution>());
    const ValueId x = laid_out(sums.layout_before, sums.quantizer->inputs[0]);
    return laid_out(sums.layout_after, rewriter_.add(*sums.product, hybrid, {x, weights}));
  }

  ForwardRewriter rewriter_;
};

}  // namespace

void fuse_dynamic_quantization(Graph& graph) { DynamicFuser(graph).run(); }

}  // namespace pinnace::passes
