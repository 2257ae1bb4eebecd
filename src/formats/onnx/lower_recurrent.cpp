// RNN, GRU and LSTM. The usual forms are one node, and the others a loop over the steps.
#include <algorithm>
#include <cctype>
#include <functional>

#include "formats/onnx/checks.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/loop.hpp"
#include "formats/onnx/scaling.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "ops/clamp.hpp"
#include "ops/gru.hpp"
#include "ops/lstm.hpp"
#include "ops/rnn.hpp"
#include "ops/rules.hpp"

namespace pinnace::onnx {
namespace {

/// One of the functions that `activations` names.
struct CellCurve {
  std::string_view name;
  float alpha = 0;
  float beta = 0;

  Term operator()(Term x) const {
    using enum ops::Unary::Kind;
    if (name == "Sigmoid") return unary(logistic, x);
    if (name == "Tanh") return unary(tanh, x);
    if (name == "Relu") return emit(ops::Clamp{.min = 0}, {x});
    if (name == "Affine") return x * alpha + beta;
    if (name == "LeakyRelu") return emit(ops::Unary{leaky_relu, alpha}, {x});
    if (name == "ThresholdedRelu") return select(at_most(alpha, x), x, 0);
    if (name == "ScaledTanh") return unary(tanh, x * beta) * alpha;
    if (name == "HardSigmoid") return emit(ops::Clamp{0, 1}, {x * alpha + beta});
    if (name == "Elu") return emit(ops::Unary{elu, alpha}, {x});
    if (name == "Softsign") return x / (1 + unary(abs, x));
    if (name == "Softplus") return unary(softplus, x);
    fail(ErrorCode::unsupported, "the activation '{}' is not supported", name);
  }
};

/// ONNX Runtime takes the name of a function in either case.
std::string_view standard_spelling(std::string_view given) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const std::string_view name :
       {"Sigmoid", "Tanh", "Relu", "Affine", "LeakyRelu", "ThresholdedRelu", "ScaledTanh",
        "HardSigmoid", "Elu", "Softsign", "Softplus"}) {
    if (std::ranges::equal(name, given, {}, lower, lower)) return name;
  }
  return given;
}

/// Each function takes the next of the alphas and betas only if it has one.
std::vector<CellCurve> read_curves(Layer& layer, const std::vector<std::string_view>& usual,
                                   std::int64_t directions) {
  struct Defaults {
    std::string_view name;
    float alpha;
    std::optional<float> beta;
  };
  static constexpr Defaults kDefaults[] = {
      {"Affine", 1, 0},     {"LeakyRelu", 0.01F},        {"ThresholdedRelu", 1},
      {"ScaledTanh", 1, 1}, {"HardSigmoid", 0.2F, 0.5F}, {"Elu", 1}};
  const std::vector<std::string_view> given = layer.texts("activations");
  const std::size_t count = usual.size() * static_cast<std::size_t>(directions);
  require(given.empty() || given.size() >= count, "there are {} activations, and not {}",
          given.size(), count);
  std::vector<float> alphas = layer.reals("activation_alpha").value_or(std::vector<float>{});
  std::vector<float> betas = layer.reals("activation_beta").value_or(std::vector<float>{});
  const auto take = [](std::vector<float>& list, float fallback) {
    if (list.empty()) return fallback;
    const float first = list.front();
    list.erase(list.begin());
    return first;
  };
  std::vector<CellCurve> curves(count);
  for (std::size_t i = 0; i < count; ++i) {
    curves[i].name = given.empty() ? usual[i % usual.size()] : standard_spelling(given[i]);
    const Defaults* found = std::ranges::find(kDefaults, curves[i].name, &Defaults::name);
    if (found == std::end(kDefaults)) continue;
    curves[i].alpha = take(alphas, found->alpha);
    if (found->beta) curves[i].beta = take(betas, *found->beta);
  }
  return curves;
}

/// One direction of a layer.
struct Direction {
  Term x;  ///< [steps, batch, in]
  Term weights;
  Term recurrent;
  Term bias;
  Term recurrent_bias;
  Term peephole;
  Term lengths;
  Terms states;  ///< Each [batch, units].
  Term units;
  bool is_reverse;
  std::optional<float> clip;
  std::span<const CellCurve> curves;
  bool has_usual_curves;

  /// Whether the operators for whole sequences can run it.
  bool is_plain() const {
    return has_usual_curves && !clip && !lengths && x.dtype() == DataType::float32;
  }
  ops::Timing timing() const { return {.time_major = true, .reverse = is_reverse}; }

  /// The part of a stack of gates, along `axis`, that belongs to one.
  Term gate(Term stack, std::int64_t index, std::int64_t axis = -1) const {
    return slice(stack, axis, units * index, units * (index + 1));
  }
  Term curve(std::size_t index, Term sum) const {
    return curves[index](clip ? emit(ops::Clamp{-*clip, *clip}, {sum}) : sum);
  }
  Term of_state(Term state) const {
    return matrix_product(state, recurrent, true) + recurrent_bias;
  }
};

/// Gives the new states from the weighted x of one step and the old states.
using CellStep = FunctionRef<Terms(Term of_x, const Terms& states)>;

/// Returns the first state after each step, and then the last states.
Terms loop_over_steps(const Direction& d, CellStep step) {
  const Term of_x = matrix_product(d.x, d.weights, true) + d.bias;
  const Term steps = as_scalar(dimension(d.x, 0));
  const Term lengths = d.lengths ? unsqueeze(d.lengths, {1}) : Term{};
  Terms results = add_loop(d.x.builder(), steps, {}, d.states,
                           [&](Builder& /*body*/, Term index, const Terms& states) {
                             const Term time = d.is_reverse ? steps - 1 - index : index;
                             Terms next = step(gather(of_x, time), states);
                             if (!lengths) return Iteration{{}, next, {next.front()}};
                             // Past its length a sequence keeps its states, and gives zeros.
                             const Term is_live = less(time, lengths);
                             const Term output = select(is_live, next.front(), 0);
                             for (std::size_t i = 0; i < next.size(); ++i)
                               next[i] = select(is_live, next[i], states[i]);
                             return Iteration{{}, next, {output}};
                           });
  std::rotate(results.begin(), results.end() - 1, results.end());
  for (std::size_t i = 1; lengths && i < results.size(); ++i) {
    results[i] = select(less(0, lengths), results[i], 0);  // As ONNX Runtime has it.
  }
  if (d.is_reverse) results.front() = reverse(results.front(), 0);
  return results;
}

Terms run_rnn(Layer& /*layer*/, const Direction& d) {
  if (d.is_plain()) {
    return emit_all(ops::Rnn{d.timing()},
                    {d.x, d.states[0], d.weights, d.recurrent, d.bias + d.recurrent_bias});
  }
  return loop_over_steps(d, [&](Term of_x, const Terms& states) {
    return Terms{d.curve(0, of_x + d.of_state(states[0]))};
  });
}

Terms run_gru(Layer& layer, const Direction& d) {
  const bool resets_after = layer.flag("linear_before_reset");
  if (d.is_plain()) {
    return emit_all(ops::Gru{d.timing(), resets_after},
                    {d.x, d.states[0], d.weights, d.recurrent, d.bias, d.recurrent_bias});
  }
  return loop_over_steps(d, [&](Term of_x, const Terms& states) {
    const Term of_state = d.of_state(states[0]);
    const Term update = d.curve(0, d.gate(of_x + of_state, 0));
    const Term reset = d.curve(0, d.gate(of_x + of_state, 1));
    const Term memory =
        resets_after ? reset * d.gate(of_state, 2) : d.gate(d.of_state(reset * states[0]), 2);
    return Terms{(1 - update) * d.curve(1, d.gate(of_x, 2) + memory) + update * states[0]};
  });
}

/// ONNX stacks the gates as input, output, forget, cell.
Terms run_lstm(Layer& layer, const Direction& d) {
  const bool is_coupled = layer.flag("input_forget");
  if (d.is_plain() && !is_coupled) {
    const auto restack = [&](Term stack, const Ints& order) {
      Terms gates;
      for (const std::int64_t index : order) gates.push_back(d.gate(stack, index, 0));
      return concatenate(gates);
    };
    const Ints order{0, 2, 3, 1};
    return emit_all(ops::Lstm{d.timing()},
                    {d.x, d.states[0], d.states[1], restack(d.weights, order),
                     restack(d.recurrent, order), restack(d.bias + d.recurrent_bias, order),
                     d.peephole ? restack(d.peephole, {0, 2, 1}) : Term{}});
  }
  return loop_over_steps(d, [&](Term of_x, const Terms& states) {
    const Term sums = of_x + d.of_state(states[0]);
    const auto open = [&](std::int64_t index, Term cell) {
      return d.curve(0, d.peephole ? d.gate(sums, index) + d.gate(d.peephole, index) * cell
                                   : d.gate(sums, index));
    };
    const Term input = open(0, states[1]);
    const Term cell = (is_coupled ? 1 - input : open(2, states[1])) * states[1] +
                      input * d.curve(1, d.gate(sums, 3));
    return Terms{open(1, cell) * d.curves[2](cell), cell};
  });
}

struct CellForm {
  std::vector<std::string_view> curves;
  std::size_t states;
  std::int64_t gates;
  Terms (*run)(Layer&, const Direction&);
  bool has_quantized_weights = false;
};

/// The matrix [sums, inputs] of one direction, from input 1 or 2. Quantized ones are transposed.
Term read_weights(Layer& layer, const CellForm& form, std::size_t input, std::int64_t direction) {
  const auto own = [&](std::size_t index) {
    return pick(widened(layer.input(index)), 0, direction);
  };
  if (!form.has_quantized_weights) return own(input);
  const std::size_t scale = 6 + 2 * input;
  return move_axis(dequantize(own(input), {own(scale), own(scale + 1), 1}), 0, 1);
}

/// Each direction and each gate takes a slice of these, which would hide what is left over.
void check_stacks(Layer& layer, const CellForm& form, std::int64_t directions,
                  bool is_batch_first) {
  const auto check = [&](std::size_t index, const Shape& shape, std::string_view name) {
    if (const Term given = layer.optional_input(index)) require_shape(given, shape, name);
  };
  const Term x = layer.input(0);
  require_rank(x, 3, "the input");
  require_rank(layer.input(2), 3, "the recurrent weights");
  const std::int64_t batch = x.size(is_batch_first ? 0 : 1);
  const std::int64_t units = layer.input(2).size(form.has_quantized_weights ? 1 : 2);
  ops::require_setting(units, kUnknown, "hidden_size");
  const auto stack = [&](std::int64_t count) { return units == kUnknown ? units : count * units; };
  const auto matrices = [&](std::int64_t depth) {
    return form.has_quantized_weights ? Shape{directions, depth, stack(form.gates)}
                                      : Shape{directions, stack(form.gates), depth};
  };
  check(1, matrices(x.size(2)), "the weights");
  check(2, matrices(units), "the recurrent weights");
  check(3, {directions, stack(2 * form.gates)}, "the biases");
  check(4, {batch}, "sequence_lens");
  const Shape state =
      is_batch_first ? Shape{batch, directions, units} : Shape{directions, batch, units};
  for (std::size_t i = 0; i < form.states; ++i) check(5 + i, state, "an initial state");
  if (form.states == 2) check(7, {directions, stack(3)}, "the peepholes");
}

/// None, if each sequence of `x` [steps, batch, in] is known to be whole.
Term read_lengths(Layer& layer, Term x) {
  const Term lengths = cast(layer.optional_input(4), DataType::int64);
  if (!lengths) return {};
  const std::optional<Ints> known = lengths.integers();
  const auto is_whole = [&](std::int64_t length) { return length >= 0 && length == x.size(0); };
  if (known && std::ranges::all_of(*known, is_whole)) return {};
  return checked_all(lengths, at_most(0, lengths) & at_most(lengths, dimension(x, 0)),
                     "an entry of sequence_lens is negative, or past the number of steps");
}

/// All but the curves and the order of the steps.
Direction read_direction(Layer& layer, const CellForm& form, std::int64_t index,
                         bool is_batch_first) {
  const auto own = [&](std::size_t input, std::int64_t axis = 0) {
    const Term all = widened(layer.optional_input(input));
    return all ? pick(all, axis, index) : Term{};
  };
  const Term x = widened(layer.input(0));
  Direction d{.x = is_batch_first ? move_axis(x, 0, 1) : x,
              .weights = read_weights(layer, form, 1, index),
              .recurrent = read_weights(layer, form, 2, index)};
  d.units = dimension(d.recurrent, 1);
  const std::optional<std::int64_t> declared = layer.optional_integer("hidden_size");
  require(!declared || d.recurrent.size(1) == kUnknown || declared == d.recurrent.size(1),
          "hidden_size does not agree with the recurrent weights {}", d.recurrent.shape());
  const Term sums = dimension(d.weights, 0);
  const Term biases = layer.optional_input(3) ? own(3) : filled(2 * sums, x.dtype(), 0);
  d.bias = slice(biases, 0, 0, sums);
  d.recurrent_bias = slice(biases, 0, sums, kEnd);
  d.lengths = read_lengths(layer, d.x);
  for (std::size_t i = 0; i < form.states; ++i) {
    const Term given = own(5 + i, is_batch_first ? 1 : 0);
    d.states.push_back(given ? given : filled(list_of({dimension(d.x, 1), d.units}), x.dtype(), 0));
  }
  if (form.states == 2) d.peephole = own(7);
  d.clip = layer.optional_real("clip");
  return d;
}

Term lower_recurrence(Layer& layer, const CellForm& form) {
  const auto reversals = layer.choice<std::vector<bool>>(
      "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}});
  const std::vector<CellCurve> curves = read_curves(layer, form.curves, std::ssize(reversals));
  const bool is_batch_first = layer.flag("layout");
  check_stacks(layer, form, std::ssize(reversals), is_batch_first);

  std::vector<Terms> parts(1 + form.states);
  for (std::size_t index = 0; index < reversals.size(); ++index) {
    Direction d = read_direction(layer, form, static_cast<std::int64_t>(index), is_batch_first);
    d.is_reverse = reversals[index];
    d.curves = std::span(curves).subspan(index * form.curves.size(), form.curves.size());
    d.has_usual_curves = std::ranges::equal(d.curves, form.curves, {}, &CellCurve::name);
    const Terms results = form.run(layer, d);
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i].push_back(unsqueeze(results[i], {-3}));
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Term output = cast(concatenate(parts[i], -3), layer.input(0).dtype());
    layer.set_output(i, is_batch_first ? move_axis(output, -2, 0) : output);
  }
  return {};
}

Term lower_rnn(Layer& layer) { return lower_recurrence(layer, {{"Tanh"}, 1, 1, run_rnn}); }

Term lower_gru(Layer& layer) {
  return lower_recurrence(layer, {{"Sigmoid", "Tanh"}, 1, 3, run_gru});
}

Term lower_lstm(Layer& layer) {
  return lower_recurrence(layer, {{"Sigmoid", "Tanh", "Tanh"}, 2, 4, run_lstm});
}

Term lower_dynamic_quantize_lstm(Layer& layer) {
  return lower_recurrence(layer, {{"Sigmoid", "Tanh", "Tanh"}, 2, 4, run_lstm, true});
}

}  // namespace

std::span<const Row> recurrent_rows() {
  static constexpr Row kRows[] = {
      {"GRU", 1, lower_gru},
      {"LSTM", 1, lower_lstm},
      {"RNN", 1, lower_rnn},
      {"com.microsoft.DynamicQuantizeLSTM", 1, lower_dynamic_quantize_lstm},
  };
  return kRows;
}

}  // namespace pinnace::onnx
