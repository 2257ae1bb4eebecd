// Reductions, running totals and orderings along axes.
#include <limits>

#include "formats/onnx/axes.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "graph/type_check.hpp"
#include "ops/arg_reduce.hpp"
#include "ops/cumulative_reduce.hpp"
#include "ops/generate.hpp"
#include "ops/softmax.hpp"
#include "ops/top_k.hpp"

namespace pinnace::onnx {
namespace {

using ReduceKind = ops::Reduce::Kind;
using Extreme = ops::ArgReduce::Kind;

/// The axes that a Reduce node names, and whether it keeps them.
class Reducer {
 public:
  /// The axes are an input from the opset `since`.
  Reducer(Layer& layer, std::int64_t since) : keeps_dims_(layer.flag("keepdims", true)) {
    const Term given = layer.list_argument("axes", since, 1);
    const bool skips_if_none = layer.opset() >= since && layer.flag("noop_with_empty_axes");
    if (!given || known_length(given, "the axes") == 0) {
      fixed_ = axis_range(0, skips_if_none ? 0 : layer.input(0).rank());
    } else if (const std::optional<Ints> known = given.integers()) {
      fixed_ = *known;
    } else {
      computed_ = flatten(given);
    }
  }

  Term operator()(ReduceKind kind, Term x) const { return reduce_by(kind, x, keeps_dims_); }
  Term keeping_dims(ReduceKind kind, Term x) const { return reduce_by(kind, x, true); }

 private:
  Term reduce_by(ReduceKind kind, Term x, bool keep_dims) const {
    return emit(ops::Reduce{kind, fixed_, keep_dims}, {x, computed_});
  }

  bool keeps_dims_;
  Ints fixed_;
  Term computed_;
};

template <ReduceKind kind>
Term lower_reduce(Layer& layer) {
  return Reducer(layer, kind == ReduceKind::sum ? 13 : 18)(kind, layer.input(0));
}

Term sum_of_magnitudes(const Reducer& over, Term x) {
  return over(ReduceKind::sum, unary(ops::Unary::Kind::abs, x));
}

Term sum_of_squares(const Reducer& over, Term x) {
  return over(ReduceKind::sum, is_float(x.dtype()) ? unary(ops::Unary::Kind::square, x) : x * x);
}

Term euclidean_length(const Reducer& over, Term x) {
  return unary(ops::Unary::Kind::sqrt, sum_of_squares(over, x));
}

Term log_of_sum(const Reducer& over, Term x) {
  return unary(ops::Unary::Kind::log, over(ReduceKind::sum, x));
}

Term log_sum_exp(const Reducer& over, Term x) {
  // Less the largest, no exponential overflows. An infinite one would make NaN of itself.
  const Term peak = over.keeping_dims(ReduceKind::max, x);
  const Term shift = select(equal(peak - peak, 0), peak, 0);
  return log_of_sum(over, unary(ops::Unary::Kind::exp, x - shift)) + over(ReduceKind::max, shift);
}

/// `is_whole` says that the formula makes integers of integers. A double would round int64.
template <Term (*formula)(const Reducer&, Term), bool is_whole = false>
Term lower_reduce_formula(Layer& layer) {
  const Term x = layer.input(0);
  if (is_whole && x.dtype() == DataType::int64) return formula(Reducer(layer, 18), x);
  const Term real = is_float(x.dtype()) ? widened(x) : cast(x, DataType::float64);
  return cast(formula(Reducer(layer, 18), real), x.dtype());
}

template <Extreme kind>
Term lower_arg_reduce(Layer& layer) {
  const Term x = layer.input(0);
  const std::int64_t axis = axis_of(x, layer.integer("axis", 0));
  const ops::ArgReduce find{kind, axis};
  const Term index = layer.flag("select_last_index")
                         ? as_scalar(dimension(x, axis)) - 1 - emit(find, {reverse(x, axis)})
                         : emit(find, {x});
  return layer.flag("keepdims", true) ? unsqueeze(index, {axis}) : index;
}

Term lower_top_k(Layer& layer) {
  const Term k = layer.opset() < 10 ? layer.builder().list({layer.integer("k")}) : layer.input(1);
  layer.attribute("sorted");  // The order is free without it.
  const ops::TopK top{layer.flag("largest", true) ? Extreme::max : Extreme::min,
                      layer.integer("axis", -1)};
  layer.set_outputs(emit_all(top, {layer.input(0), k}));
  return {};
}

template <ops::CumulativeReduce::Kind kind>
Term lower_cumulative(Layer& layer) {
  const Term x = layer.input(0);
  const Term axis = layer.input(1);
  ops::CumulativeReduce op{1, layer.flag("exclusive"), layer.flag("reverse"), kind};
  if (!axis.is_constant()) return reshape(emit(op, {AroundAxis(x, axis).folded}), shape_of(x));
  op.axis = as_scalar(cast(axis, DataType::int64)).integers()->front();
  return emit(op, {x});
}

Term lower_log_cum_sum_exp(Layer& layer) {
  return emit(ops::CumulativeReduce{.axis = layer.integer("axis", 0),
                                    .kind = ops::CumulativeReduce::Kind::log_sum_exp},
              {layer.input(0)});
}

Term softmax_along(Term x, std::int64_t axis) { return emit(ops::Softmax{axis}, {x}); }

Term log_softmax_along(Term x, std::int64_t axis) {
  return emit(ops::Softmax{.axis = axis, .log = true}, {x});
}

Term hardmax_along(Term x, std::int64_t axis) {
  if (x.size(axis) == 0) return x;
  const Term best = unsqueeze(emit(ops::ArgReduce{Extreme::max, axis}, {x}), {axis});
  return cast(equal(best, indices_along(x, axis)), x.dtype());
}

/// Before opset 13, these take all the axes from `axis` on as one.
template <Term (*along)(Term, std::int64_t)>
Term lower_softmax_family(Layer& layer) {
  const Term x = layer.input(0);
  const std::int64_t axis = axis_of(x, layer.integer("axis", layer.opset() < 13 ? 1 : -1));
  if (layer.opset() >= 13 || axis == x.rank() - 1) return along(x, axis);
  const Term rows = reshape(x, list_of({dimensions(x, 0, axis), product(dimensions(x, axis))}));
  return reshape(along(rows, axis), shape_of(x));
}

}  // namespace

std::span<const Row> reduction_rows() {
  static constexpr Row kRows[] = {
      {"ArgMax", 1, lower_arg_reduce<Extreme::max>},
      {"ArgMin", 1, lower_arg_reduce<Extreme::min>},
      {"CumProd", 26, lower_cumulative<ops::CumulativeReduce::Kind::product>},
      {"CumSum", 11, lower_cumulative<ops::CumulativeReduce::Kind::sum>},
      {"Hardmax", 1, lower_softmax_family<hardmax_along>},
      {"LogCumSumExp", 29, lower_log_cum_sum_exp},
      {"LogSoftmax", 1, lower_softmax_family<log_softmax_along>},
      {"ReduceL1", 1, lower_reduce_formula<sum_of_magnitudes, true>},
      {"ReduceL2", 1, lower_reduce_formula<euclidean_length>},
      {"ReduceLogSum", 1, lower_reduce_formula<log_of_sum>},
      {"ReduceLogSumExp", 1, lower_reduce_formula<log_sum_exp>},
      {"ReduceMax", 1, lower_reduce<ReduceKind::max>},
      {"ReduceMean", 1, lower_reduce<ReduceKind::mean>},
      {"ReduceMin", 1, lower_reduce<ReduceKind::min>},
      {"ReduceProd", 1, lower_reduce<ReduceKind::product>},
      {"ReduceSum", 1, lower_reduce<ReduceKind::sum>},
      {"ReduceSumSquare", 1, lower_reduce_formula<sum_of_squares, true>},
      {"Softmax", 1, lower_softmax_family<softmax_along>},
      {"TopK", 1, lower_top_k},
  };
  return kRows;
}

}  // namespace pinnace::onnx
