// What the passes look for, as frameworks spell it. Now and then a number, an axis or an operand is
// another, so that a pass which takes too much for its formula gives a wrong answer.

#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "graphs/steps.hpp"

namespace pinnace::fuzz {
namespace {

constexpr std::int64_t kOddsOfSlip = 16;

class Formula {
 public:
  Formula(Sketch& sketch, Term x) : sketch_(sketch), x_(std::move(x)) {}

  Term x() {
    const auto has_same_shape = [](const Term& a, const Term& b) { return a.shapes == b.shapes; };
    return slips() ? any_earlier(sketch_, x_, has_same_shape) : x_;
  }

  Term number(double real) { return sketch_.number(x_, slips() ? real * 1.25 + 0.125 : real); }

  Term of(const char* kind, const Term& y) {
    return sketch_.rescale("Unary", {y}, {{"kind", kind}});
  }

  Term of(const char* kind, const Term& a, const Term& b) {
    return sketch_.rescale("Binary", slips() ? std::vector{b, a} : std::vector{a, b},
                           {{"kind", kind}});
  }

  Term plus(const Term& a, const Term& b) { return either_way("add", a, b); }
  Term times(const Term& a, const Term& b) { return either_way("multiply", a, b); }
  Term square(const Term& y) { return sketch_.coin() ? of("square", y) : times(y, y); }

  Term scaled(const Term& y, double factor) {
    return sketch_.one_in(3) ? of("divide", y, number(1 / factor)) : times(y, number(factor));
  }

  Term clamped(const Term& y, double most) {
    return sketch_.add("Clamp", {y}, {{"min", 0.0}, {"max", slips() ? most / 2 : most}});
  }

  /// It keeps its axis, or else a view gives one back.
  Term reduced(const char* kind, const Term& y, std::int64_t axis) {
    const bool keeps_dims = !sketch_.one_in(6);
    Term result = sketch_.rescale(
        "Reduce", {y}, {{"kind", kind}, {"axes", axes(axis)}, {"keep_dims", keeps_dims}});
    if (keeps_dims || slips()) return result;
    return sketch_.add("Unsqueeze", {result}, {{"axes", axes(axis)}});
  }

  Term mean(const Term& y, std::int64_t axis) {
    if (y.size(axis) == 0 || !sketch_.one_in(3)) return reduced("mean", y, axis);
    return scaled(reduced("sum", y, axis), 1 / static_cast<double>(y.size(axis)));
  }

  Term softmax(std::int64_t axis, bool is_log) {
    const Term lag = of("subtract", x(), reduced("max", x(), axis));
    const Term power = of("exp", lag);
    const Term total = reduced("sum", power, axis);
    return is_log ? of("subtract", lag, of("log", total)) : of("divide", power, total);
  }

 private:
  bool slips() { return sketch_.one_in(kOddsOfSlip); }
  Ints axes(std::int64_t axis) { return {slips() ? any_axis(sketch_, x_) : axis}; }

  Term either_way(const char* kind, const Term& a, const Term& b) {
    return sketch_.coin() ? of(kind, b, a) : of(kind, a, b);
  }

  Sketch& sketch_;
  Term x_;
};

Term step_of_gelu(Sketch& sketch, Formula& f) {
  if (sketch.coin()) return f.of("erf", f.scaled(f.x(), std::sqrt(0.5)));
  const Term term = f.scaled(f.square(f.x()), 0.044715);
  const Term polynomial = sketch.coin() ? f.plus(f.x(), f.times(term, f.x()))
                                        : f.times(f.x(), f.plus(term, f.number(1)));
  return f.of("tanh", f.scaled(polynomial, std::sqrt(2 / std::numbers::pi)));
}

Term inverse_root(Sketch& sketch, Formula& f, const Term& y) {
  return sketch.coin() ? f.of("rsqrt", y) : f.of("divide", f.number(1), f.of("sqrt", y));
}

/// Keys or values for `queries`. With `copies`, each of fewer heads is repeated.
Term for_each_head(Sketch& sketch, const Term& queries, Extents extents, std::int64_t copies) {
  if (copies == 1) return sketch.operand(queries, extents);
  extents[1] = Extent::of(extents[1].sizes[0] / copies);
  const Term few = sketch.operand(queries, extents);
  std::vector<Entry> sizes{sketch.size_of_axis(few, 0), sketch.size_of_axis(few, 1),
                           Entry::of(copies), sketch.size_of_axis(few, 2),
                           sketch.size_of_axis(few, 3)};
  const std::int64_t axis = sketch.one_in(kOddsOfSlip) ? 1 : 2;
  std::swap(sizes[axis], sizes[2]);
  const Term wide = sketch.add("Unsqueeze", {few}, {{"axes", Ints{axis}}});
  const Term all = sketch.add("BroadcastTo", {wide, sketch.list(sizes)});
  sizes[1] = sketch.product(sizes[1], sizes[2]);
  sizes.erase(sizes.begin() + 2);
  return sketch.add("Reshape", {all, sketch.list(sizes)});
}

Term masked(Sketch& sketch, Formula& f, const Term& scores) {
  const Term mask = sketch.operand(scores, broadcasting_to(sketch, scores.extents()));
  if (sketch.one_in(3)) return f.plus(scores, mask);
  const Term hides = sketch.add("Compare", {mask, f.number(-1)}, {{"kind", "less"}});
  const Term low = f.number(sketch.pick({-1e31, -HUGE_VAL, -4.0}));
  if (sketch.one_in(3)) return f.plus(scores, sketch.add("Select", {hides, low, f.number(0)}));
  return sketch.add(
      "Select", sketch.coin() ? std::vector{hides, low, scores} : std::vector{hides, scores, low});
}

/// `b` has its last two axes swapped, where `is_swapped`.
Term matrix_product(Sketch& sketch, const Term& a, Term b, bool is_swapped) {
  sketch.spend(a.shapes[0].element_count() * b.size(is_swapped ? -2 : -1));
  if (sketch.coin()) {
    b = sketch.add("Transpose", {b}, {{"permutation", matrix_transposition(b)}});
    is_swapped = !is_swapped;
  }
  return sketch.rescale("MatMul", {a, b}, {{"transpose_b", is_swapped}});
}

}  // namespace

Term activation_formula(Sketch& sketch, const Term& x) {
  Formula f(sketch, x);
  switch (sketch.integer(0, 5)) {
    case 0: return f.times(f.x(), f.of("logistic", f.x()));
    case 1: return f.scaled(f.times(f.x(), f.clamped(f.plus(f.x(), f.number(3)), 6)), 1.0 / 6);
    case 2: return f.times(f.x(), f.clamped(f.plus(f.scaled(f.x(), 1.0 / 6), f.number(0.5)), 1));
    case 3: return f.times(f.scaled(f.x(), 0.5), f.plus(step_of_gelu(sketch, f), f.number(1)));
    case 4: return f.scaled(f.times(f.x(), f.plus(step_of_gelu(sketch, f), f.number(1))), 0.5);
    default: return f.times(f.x(), f.plus(f.scaled(step_of_gelu(sketch, f), 0.5), f.number(0.5)));
  }
}

Term normalization_formula(Sketch& sketch, const Term& x) {
  Formula f(sketch, x);
  const std::int64_t axis = any_axis(sketch, x);
  std::optional<Term> mean;
  if (!sketch.one_in(3)) mean = f.mean(f.x(), axis);
  const Term centred = mean ? f.of("subtract", f.x(), *mean) : f.x();
  const std::int64_t spelling = mean ? sketch.integer(0, 2) : 0;
  const Term variance = spelling == 0 ? f.mean(f.square(centred), axis)
                        : spelling == 1
                            ? f.mean(f.of("squared_difference", f.x(), *mean), axis)
                            : f.of("subtract", f.mean(f.square(f.x()), axis), f.square(*mean));
  const Term widened = f.plus(variance, f.number(sketch.pick({0.25, 1e-2, 1e-5})));
  if (sketch.one_in(3)) return f.of("divide", centred, f.of("sqrt", widened));
  const Term factor = inverse_root(sketch, f, widened);
  if (sketch.one_in(3)) return f.times(centred, factor);
  const Term scale = f.times(factor, sketch.operand(x, broadcasting_to(sketch, x.extents())));
  if (!mean || sketch.coin()) return f.times(centred, scale);
  const Term bias = sketch.operand(x, broadcasting_to(sketch, x.extents()));
  return f.plus(f.times(f.x(), scale), f.of("subtract", bias, f.times(*mean, scale)));
}

Term softmax_formula(Sketch& sketch, const Term& x) {
  const std::int64_t axis = any_axis(sketch, x);
  return Formula(sketch, x).softmax(axis, sketch.one_in(3));
}

Term attention_formula(Sketch& sketch, const Term& x) {
  if (x.rank() < 3) return softmax_formula(sketch, x);
  Formula f(sketch, x);
  Extents extents = x.extents();
  if (sketch.coin()) extents[x.rank() - 2] = Extent::of(sketch.pick({3, 1, 8, 17, 50, 0}));
  if (sketch.one_in(4)) extents[sketch.integer(0, x.rank() - 3)] = Extent::of(1);
  const bool can_share = x.rank() == 4 && extents[1].is_known && extents[1].sizes[0] % 2 == 0;
  const std::int64_t copies = can_share && sketch.coin() ? 2 : 1;
  const bool attends_to_itself = sketch.one_in(4);
  const Term keys = attends_to_itself ? x : for_each_head(sketch, x, extents, copies);
  if (sketch.coin()) extents.back() = Extent::of(any_channels(sketch));
  if (sketch.one_in(8)) extents[0] = Extent::of(sketch.integer(1, 2));
  const Term values = attends_to_itself ? x : for_each_head(sketch, x, extents, copies);

  const Term queries = sketch.one_in(3) ? f.scaled(x, 0.5) : x;
  Term scores = matrix_product(sketch, queries, keys, /*is_swapped=*/true);
  if (!sketch.one_in(4)) scores = f.scaled(scores, sketch.pick({0.25, 0.3, -0.125}));
  if (sketch.one_in(4)) scores = f.scaled(f.of("tanh", scores), sketch.pick({2.0, 0.5, -1.0}));
  while (sketch.coin()) scores = masked(sketch, f, scores);
  const std::int64_t axis = sketch.one_in(4) ? any_axis(sketch, scores) : -1;
  Term shares = sketch.one_in(4) ? Formula(sketch, scores).softmax(axis, /*is_log=*/false)
                                 : sketch.rescale("Softmax", {scores}, {{"axis", axis}});
  if (sketch.one_in(8)) {
    const Term is_nan = sketch.add("Compare", {shares, shares}, {{"kind", "not_equal"}});
    shares = sketch.add("Select", {is_nan, f.number(0), shares});
  }
  return matrix_product(sketch, shares, values, /*is_swapped=*/false);
}

}  // namespace pinnace::fuzz
