#include "graphs/error_bounds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>

#include "operators.hpp"
#include "rounding.hpp"

namespace pinnace::fuzz {
namespace {

using namespace cli::compare;

/// A score this low is masked. It counts for no size, since a softmax makes 0 of it.
constexpr double kMasked = -1e29;

/// What is known of a tensor.
struct Facts {
  double error = 0;
  double reach = 0;         ///< The largest magnitude, with the error.
  double least = HUGE_VAL;  ///< The smallest, less the error.
  bool has_masked = false;

  // Passes move factors and terms into the sum before them. So these hold for all its terms.
  double size = 0;   ///< The sum of their magnitudes.
  double grain = 1;  ///< A power of two that divides each, or 0.
};

using Inputs = std::vector<Facts>;

/// The result of a node before it rounds.
struct Unrounded {
  double error = HUGE_VAL;
  double size = 0;
  double grain = 0;
  double roundings = 1;  ///< How many errors of a unit of `size` it makes, unless it is exact.
};

double grain_of(double number) {
  if (number == 0) return 1;
  int exponent = 0;
  const auto digits = static_cast<std::uint64_t>(std::frexp(std::abs(number), &exponent) * 0x1p53);
  return std::ldexp(1.0, exponent - 53 + std::countr_zero(digits));
}

bool has_plain_scales(const TensorType& type) {
  return std::ranges::all_of(type.quantization.scales,
                             [](float scale) { return grain_of(scale) == scale; });
}

Facts measure(const Tensor& tensor, const TensorType& type) {
  Facts facts;
  for (const double number : numbers_of(tensor, type.quantization)) {
    if (number <= kMasked) {
      facts.has_masked = true;
    } else if (number < -kMasked) {
      facts.reach = std::max(facts.reach, std::abs(number));
      facts.least = std::min(facts.least, std::abs(number));
      if (const double parts = number / facts.grain; parts != std::trunc(parts)) {
        facts.grain = grain_of(number);
      }
    } else {
      facts.error = HUGE_VAL;
    }
  }
  facts.size = facts.reach;
  if (!has_plain_scales(type)) facts.grain = 0;
  return facts;
}

std::string kind_of(const Call& call) {
  return attribute<std::string>(call.node, "kind").value_or("");
}

double unit_of(const Tensor& tensor) { return rounding_unit(tensor.dtype(), false); }

Unrounded of_binary(const std::string& kind, const Facts& a, const Facts& b) {
  const double product = a.error * b.reach + b.error * a.reach;
  const double both = a.size + b.size;
  const double finer = std::min(a.grain, b.grain);
  if (kind == "add" || kind == "subtract") return {a.error + b.error, both, finer};
  if (kind == "maximum" || kind == "minimum") return {std::max(a.error, b.error), both, finer};
  if (kind == "multiply") return {product, a.size * b.size, a.grain * b.grain};
  if (kind == "prelu") return {a.error + product, a.size * (1 + b.size), a.grain * b.grain};
  if (kind == "squared_difference") {
    return {2 * (a.reach + b.reach) * (a.error + b.error), both * both};
  }
  if (kind != "divide" || b.least <= 0) return {};
  return {product / (b.least * b.least), a.size / b.least};
}

bool may_take_winograd(const Call& call) {
  const Shape& filter = call.inputs[1]->shape();
  return call.node.op == "Convolution" && call.outputs[0].dtype() != DataType::int8 &&
         call.outputs[0].dtype() != DataType::uint8 && filter.rank() == 4 && filter[1] == 3 &&
         filter[2] == 3 && attribute<std::int64_t>(call.node, "groups") == 1;
}

Unrounded of_sum(const Call& call, const Inputs& inputs, bool allows_winograd) {
  const Facts& x = inputs[0];
  const double terms = terms_of_sum(call);
  const double roundings = 1 + std::sqrt(terms) / 2;
  if (kind_of(call) == "sum") return {terms * x.error, terms * x.reach, 0, roundings};
  if (!kind_of(call).empty()) return {x.error, x.reach, 0, roundings + terms / 8};  // A mean.
  if (is_hybrid(call.node) && x.error != 0) return {};

  const Facts& weights = inputs[1];
  Facts bias = inputs.size() > 2 ? inputs[2] : Facts();
  if (const Quantization& of_x = call.node.inputs[0]->type.quantization; !of_x.empty()) {
    bias.size *= of_x.scales[0] * std::ranges::max(call.node.inputs[1]->type.quantization.scales);
  }
  Unrounded sum{terms * (x.error * weights.reach + weights.error * x.reach) + bias.error,
                terms * x.reach * weights.reach + bias.size,
                is_hybrid(call.node) ? 0 : std::min(x.grain * weights.grain, bias.grain),
                roundings};
  if (allows_winograd && may_take_winograd(call)) sum = {sum.error, sum.size, 0, 4 * roundings};
  return sum;
}

double steepest_slope(const Call& call, const Facts& x, double error, const Facts& y) {
  const std::string kind = kind_of(call);
  if (kind == "exp") return y.reach * std::exp(error);
  if (kind == "square") return 2 * (x.reach + error);
  const double least = x.least - error;
  if (kind == "log") return least > 0 ? 1 / least : HUGE_VAL;
  if (kind == "sqrt") return least > 0 ? 1 / std::sqrt(least) : HUGE_VAL;
  if (kind == "rsqrt") return least > 0 ? std::pow(least, -1.5) : HUGE_VAL;
  return can_jump(call.node) ? HUGE_VAL : 2;  // No `alpha` is larger.
}

/// A Unary, Softmax, Normalize or linear Resize.
Unrounded of_curve(const Call& call, const Facts& x, const Facts& y) {
  const NodePlacement& node = call.node;
  // A stable algorithm gives the exact result for an input that is off by a few roundings.
  double error = x.error + unit_of(*call.inputs[0]) * x.size;
  if (node.op == "Unary") {
    error = (error + 0x1p-126) * steepest_slope(call, x, error, y);
  } else if (node.op == "Softmax") {
    error *= 2 * *attribute<double>(node, "beta");
    if (!*attribute<bool>(node, "log")) error = std::expm1(error);
  } else if (node.op == "Normalize") {
    const auto count = static_cast<double>(call.inputs[0]->shape().element_count());
    error *= 2 * (1 + (kind_of(call) == "l2" ? std::sqrt(count) : y.reach)) /
             std::sqrt(*attribute<double>(node, "epsilon"));
  }
  if (node.outputs[0].type.quantization.empty()) {
    error += largest_finite(rounding_bounds(call, /*reduced_precision=*/false)[0]);
  }
  return {error, y.reach};
}

/// For a node whose results are among its inputs' elements, or their negatives.
Unrounded of_picks(const Call& call, const Inputs& inputs) {
  Unrounded picked{.error = 0, .grain = 1};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (call.node.inputs[i] && is_real(call.node.inputs[i]->type)) {
      picked = {std::max(picked.error, inputs[i].error), std::max(picked.size, inputs[i].size),
                std::min(picked.grain, inputs[i].grain)};
    } else if (inputs[i].error != 0) {
      return {};
    }
  }
  return picked;
}

double error_once_rounded(const Call& call, const Unrounded& result) {
  const TensorType& type = call.node.outputs[0].type;
  const bool is_half = type.dtype == DataType::float16;
  const bool has_digits = result.grain >= (is_half ? 0x1p-14 : 0x1p-60) &&
                          result.size <= result.grain * (is_half ? 0x1p10 : 0x1p22);
  const std::string rounding = attribute<std::string>(call.node, "rounding").value_or("");
  const bool rounds_alike =
      type.quantization.empty() || (has_plain_scales(type) && rounding == "nearest_even");
  if (result.error == 0 && has_digits && rounds_alike) return 0;
  if (is_half && result.size + result.error > 0x1p15) return HUGE_VAL;

  const double error = result.error + unit_of(call.outputs[0]) * result.roundings * result.size +
                       (is_half ? 0x1p-22 : 0x1p-120);
  if (type.quantization.empty()) return error;
  // A bias that becomes an integer may move by a quarter of a step.
  const double step = type.quantization.scales[0];
  return step * (std::floor(error / step + 0.25) + 1);
}

bool may_read_masked(const NodePlacement& node) {
  return is_one_of(node, {"Binary add", "Select"}) ||
         (node.op == "Softmax" && !*attribute<bool>(node, "log"));
}

Facts facts_of_result(const Call& call, const Inputs& inputs, bool allows_winograd) {
  const NodePlacement& node = call.node;
  const TensorType& type = node.outputs[0].type;
  Facts y = measure(call.outputs[0], type);
  if (node.op == "ShapeOf") return y;
  // Its scale still sets the units of a bias.
  if (call.outputs[0].bytes().empty()) return {.grain = std::min(y.grain, inputs[0].grain)};
  const bool is_exact = std::ranges::all_of(inputs, [](const Facts& x) { return x.error == 0; });
  const bool is_bounded = std::ranges::all_of(inputs, [](const Facts& x) { return x.error < 1e9; });
  const bool has_masked = y.has_masked || std::ranges::any_of(inputs, &Facts::has_masked);
  if (y.error != 0 || !is_bounded || (has_masked && !may_read_masked(node))) return {HUGE_VAL};
  if (!is_real(type)) return is_exact ? y : Facts{HUGE_VAL};
  // Each backend makes its table for a function of bytes with the same code.
  const bool is_table = node.op == "Unary" && !type.quantization.empty();
  if (is_exact && (is_table || (node.op == "Unary" && is_exact_on_floats(node)))) return y;

  Unrounded result;
  if (is_sum(node)) {
    result = of_sum(call, inputs, allows_winograd);
  } else if (node.op == "Binary") {
    result = of_binary(kind_of(call), inputs[0], inputs[1]);
  } else if (is_one_of(node, {"Unary", "Softmax", "Normalize", "Resize linear"})) {
    result = of_curve(call, inputs[0], y);
  } else {
    result = of_picks(call, inputs);
  }
  // `cpu` may take either side of a tie in a reduction that rescales, or that a pass makes one.
  if (node.op == "Reduce" &&
      (type.quantization.empty() || type.quantization != node.inputs[0]->type.quantization)) {
    result.grain = 0;
  }
  const bool rounds = !copies_elements(node) || node.op == "Cast";
  y.error = rounds ? error_once_rounded(call, result) : result.error;
  if (!(y.error < HUGE_VAL)) return {HUGE_VAL};
  y.reach += y.error;
  y.least -= y.error;
  const bool ends_sum = !type.quantization.empty() || node.op == "Clamp";
  y.size = ends_sum ? y.reach : std::max(y.reach, result.size);
  if (!ends_sum) y.grain = std::min(y.grain, result.grain);
  return y;
}

}  // namespace

std::vector<double> error_bounds(const Program& program, const Visit& tensors,
                                 bool allows_winograd) {
  std::map<std::string, Facts> made;
  for (const NodePlacement& node : program.placement()) {
    const Call call(node, tensors);
    Inputs inputs(node.inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!node.inputs[i]) continue;
      const auto [entry, is_given] = made.try_emplace(node.inputs[i]->name);
      if (is_given) entry->second = measure(*call.inputs[i], node.inputs[i]->type);
      inputs[i] = entry->second;
    }
    made[node.outputs[0].name] = facts_of_result(call, inputs, allows_winograd);
  }
  const std::vector<GraphInfo> graphs = program.graphs();
  std::vector<double> bounds;
  for (const GraphTensor& output : graphs[0].outputs) bounds.push_back(made[output.name].error);
  return bounds;
}

}  // namespace pinnace::fuzz
