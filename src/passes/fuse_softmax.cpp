#include <utility>

#include "graph/pattern.hpp"
#include "graph/type_check.hpp"
#include "ops/reduce.hpp"
#include "ops/softmax.hpp"
#include "passes/formulas.hpp"
#include "passes/passes.hpp"
#include "passes/site.hpp"

namespace pinnace::passes {
namespace {

/// A reduction of `terms` that keeps its one axis, which it stores in `axis`.
pattern::Pattern along_one_axis(ops::Reduce::Kind kind, pattern::Pattern terms,
                                std::int64_t& axis) {
  const auto reduces = [kind, &axis](const Operator& op) {
    const auto* reduce = op.as<ops::Reduce>();
    if (reduce == nullptr || reduce->axes.size() != 1) return false;
    axis = reduce->axes.front();
    return reduce->kind == kind && reduce->keep_dims;
  };
  return pattern::result_of(reduces, {std::move(terms)});
}

}  // namespace

void fuse_softmax(Graph& graph) {
  using pattern::Pattern;
  using enum ops::Reduce::Kind;
  ValueId x = kNoValue;
  ValueId numerator = kNoValue;
  std::int64_t peak_axis = 0;
  std::int64_t sum_axis = 0;
  const auto exponential = [](const Pattern& y) {
    return formula::unary(ops::Unary::Kind::exp, y);
  };
  const Pattern lag =
      pattern::anything().bind(x) - along_one_axis(max, pattern::same_as(x), peak_axis);
  const Pattern share =
      exponential(lag).bind(numerator) / along_one_axis(sum, pattern::same_as(numerator), sum_axis);
  const Pattern total = along_one_axis(sum, exponential(pattern::same_as(numerator)), sum_axis);
  const Pattern log_share = lag.bind(numerator) - formula::unary(ops::Unary::Kind::log, total);

  for_each_site(graph, [&](const Site& site) {
    if (!pattern::is<ops::Binary>(site.node.op)) return;
    if (!is_float(site.value(site.result()).type.dtype)) return;
    const bool is_log = log_share.matches(site.editor, site.result());
    if ((is_log || share.matches(site.editor, site.result())) && peak_axis == sum_axis) {
      site.rewrite(ops::Softmax{.axis = sum_axis, .log = is_log}, {x});
    }
  });
}

}  // namespace pinnace::passes
