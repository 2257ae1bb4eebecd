#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "graph/type_check.hpp"
#include "ops/mat_mul.hpp"
#include "ops/reshape.hpp"
#include "ops/transpose.hpp"
#include "passes/passes.hpp"
#include "passes/permutations.hpp"
#include "passes/site.hpp"

namespace pinnace::passes {
namespace {

Ints axes_of_size_one(const Shape& shape) {
  Ints axes = first_axes(shape.rank());
  std::erase_if(axes, [&](std::int64_t axis) { return shape[axis] != 1; });
  return axes;
}

/// Two views, since no one Reshape can move several unknown dimensions.
void transpose_by_views(const Site& site, const Ints& permutation) {
  const ValueId x = site.node.inputs[0];
  const Shape shape = site.shape(x);
  if (site.value(x).type.quantization.is_per_axis()) return;
  if (!keeps_element_order(shape, permutation)) return;
  site.rewrite(ops::Unsqueeze{axes_of_size_one(permuted(shape, permutation))},
               {site.add(ops::Squeeze{axes_of_size_one(shape)}, {x})});
}

void transpose_by_flags(const Site& site, ops::MatMul product, bool is_for_weights) {
  std::vector<ValueId> inputs = site.node.inputs;
  for (const std::size_t i : {0, 1}) {
    const Node* producer = site.editor.producer(inputs[i]);
    const auto* transpose = producer != nullptr ? producer->op.as<ops::Transpose>() : nullptr;
    if (transpose == nullptr || site.editor.use_count(inputs[i]) > 1) continue;
    if (is_for_weights && (i == 0 || !site.value(producer->inputs[0]).is_constant())) continue;
    if (!is_float(site.value(inputs[i]).type.dtype)) continue;
    if (transpose->permutation != matrix_transposition(transpose->permutation.size())) continue;
    bool& flag = i == 0 ? product.transpose_a : product.transpose_b;
    flag = !flag;
    inputs[i] = producer->inputs[0];
  }
  if (inputs != site.node.inputs) site.rewrite(product, std::move(inputs));
}

}  // namespace

void absorb_transposes(Graph& graph) {
  for_each_site(graph, [](const Site& site) {
    if (const auto* transpose = site.node.op.as<ops::Transpose>()) {
      transpose_by_views(site, transpose->permutation);
    } else if (const auto* product = site.node.op.as<ops::MatMul>()) {
      transpose_by_flags(site, *product, /*is_for_weights=*/false);
    }
  });
}

void absorb_weight_transposes(Graph& graph) {
  for_each_site(graph, [](const Site& site) {
    if (const auto* product = site.node.op.as<ops::MatMul>()) {
      transpose_by_flags(site, *product, /*is_for_weights=*/true);
    }
  });
}

}  // namespace pinnace::passes
