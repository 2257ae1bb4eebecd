#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "graph/pattern.hpp"
#include "ops/clamp.hpp"
#include "ops/unary.hpp"
#include "passes/formulas.hpp"
#include "passes/passes.hpp"
#include "passes/site.hpp"

namespace pinnace::passes {
namespace {

using Curve = ops::Unary::Kind;
using pattern::Pattern;

Pattern clamped(Pattern x, float min, float max) {
  const auto has_bounds = [min, max](const Operator& op) {
    const auto* clamp = op.as<ops::Clamp>();
    return clamp != nullptr && clamp->min == min && clamp->max == max;
  };
  return pattern::result_of(has_bounds, {std::move(x)});
}

/// Each activation is its input, which is bound to `input`, times a gate.
std::vector<std::pair<Curve, Pattern>> activation_spellings(ValueId& input) {
  using namespace formula;
  const Pattern x = maybe_widened(pattern::same_as(input));
  const auto gated = [&](double coefficient, const Pattern& gate) {
    return product(coefficient,
                   {pattern::anything().bind(input), maybe_narrowed(gate).used_once()});
  };
  const auto gated_by_step = [&](const Pattern& step) {
    return gated(0.5, number(1) + step) | gated(1, number(0.5) + product(0.5, {step}));
  };
  const auto erf_of = [&](double factor) {
    return maybe_narrowed(unary(Curve::erf, maybe_widened(product(factor, {x}))));
  };
  const double root_half = std::sqrt(0.5);
  const double slope = std::sqrt(2 / std::numbers::pi);
  const double cubic = 0.044715;
  const Pattern cube =
      product(cubic, {x, x, x}) | product(cubic, {maybe_narrowed(product(1, {x, x, x}))});
  const Pattern polynomial =
      product(slope, {x + cube}) | product(slope, {x, number(1) + product(cubic, {x, x})});
  return {
      {Curve::gelu, gated_by_step(erf_of(root_half))},
      {Curve::gelu, gated(0.5, number(1) - erf_of(-root_half))},
      {Curve::gelu_tanh, gated_by_step(unary(Curve::tanh, polynomial))},
      {Curve::silu, gated(1, unary(Curve::logistic, x))},
      {Curve::hard_swish, gated(1.0 / 6, clamped(x + number(3), 0, 6))},
      {Curve::hard_swish, gated(1, clamped(product(1.0 / 6, {x}) + number(0.5), 0, 1))},
  };
}

}  // namespace

void fuse_activations(Graph& graph) {
  ValueId x = kNoValue;
  const std::vector<std::pair<Curve, Pattern>> spellings = activation_spellings(x);
  for_each_site(graph, [&](const Site& site) {
    if (!pattern::is<ops::Binary>(site.node.op)) return;
    if (!is_fusable(site.value(site.result()).type.dtype)) return;
    for (const auto& [curve, spelling] : spellings) {
      // A number of a higher rank than x would add axes.
      if (spelling.matches(site.editor, site.result()) &&
          site.shape(x).rank() == site.shape(site.result()).rank()) {
        site.rewrite(ops::Unary{curve}, {x});
        return;
      }
    }
  });
}

}  // namespace pinnace::passes
