#include "sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "operators.hpp"

namespace pinnace::cli::compare {
namespace {

/// A few trials stand for all the ways in which the errors of many inputs may meet.
constexpr double kMarginForUntried = 2;

/// The results when each number of each input is off by its bound. `is_raised(input)` is asked for
/// each number in turn.
template <class Direction>
std::vector<Tensor> results_with_errors(Call call, std::span<const Bounds> of_inputs,
                                        const Direction& is_raised) {
  for (std::size_t input = 0; input < of_inputs.size(); ++input) {
    const Bounds& bounds = of_inputs[input];
    if (bounds.empty()) continue;
    Numbers numbers = numbers_of(*call.inputs[input]);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      numbers[i] += is_raised(input) ? bounds[i] : -bounds[i];
    }
    call.inputs[input] = with_numbers(*call.inputs[input], std::move(numbers));
  }
  return call.evaluate();
}

/// Infinite where an error takes an input out of the function's domain or range.
Numbers changes(const Tensor& moved, const Tensor& expected) {
  Numbers result = numbers_of(expected);
  const Numbers others = moved.shape() == expected.shape() ? numbers_of(moved) : result;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const bool is_same = result[i] == others[i] || (std::isnan(result[i]) && std::isnan(others[i]));
    const double change = is_same ? 0 : std::abs(others[i] - result[i]);
    result[i] = std::isnan(change) ? HUGE_VAL : change;
  }
  return result;
}

/// An element has at most two real operands, so all their directions can be tried.
void add_effect_on_each_element(const Call& call, std::span<const Bounds> of_inputs,
                                Bounds& bounds) {
  const bool has_two = std::ranges::count_if(of_inputs, std::not_fn(&Bounds::empty)) > 1;
  Numbers largest(bounds.size());
  for (unsigned directions = 0; directions < 4; directions += has_two ? 1 : 3) {
    const auto is_raised = [&](std::size_t input) { return ((directions >> input % 2) & 1U) != 0; };
    const Numbers tried =
        changes(results_with_errors(call, of_inputs, is_raised)[0], call.outputs[0]);
    std::ranges::transform(largest, tried, largest.begin(), std::ranges::max);
  }
  std::ranges::transform(bounds, largest, bounds.begin(), std::plus());
}

/// Every element is allowed the largest change of any. The errors are all one way in the first
/// trial, and at random in the others.
void add_effect_on_whole_tensors(const Call& call, std::span<const Bounds> of_inputs,
                                 std::span<Bounds> of_outputs) {
  std::minstd_rand random;
  Numbers largest(of_outputs.size());
  for (int trial = 0; trial < 3; ++trial) {
    const auto is_raised = [&](std::size_t /*input*/) {
      return trial == 0 || random() > std::minstd_rand::max() / 2;
    };
    const std::vector<Tensor> moved = results_with_errors(call, of_inputs, is_raised);
    for (std::size_t i = 0; i < moved.size(); ++i) {
      largest[i] = std::max(largest[i], largest_finite(changes(moved[i], call.outputs[i])));
    }
  }
  for (std::size_t i = 0; i < of_outputs.size(); ++i) {
    const double effect = largest[i] * (copies_elements(call.node) ? 1 : kMarginForUntried);
    for (double& bound : of_outputs[i]) bound += effect;
  }
}

}  // namespace

void add_effect_of_errors(const Call& call, std::span<const Bounds> of_inputs,
                          std::span<Bounds> of_outputs) {
  if (std::ranges::all_of(of_inputs, &Bounds::empty)) return;
  if (is_one_of(call.node, {"Clamp", "Require", "Reshape", "Squeeze", "Unsqueeze"})) {
    // These keep each element in its place, and bring no two further apart.
    std::ranges::transform(of_outputs[0], of_inputs[0], of_outputs[0].begin(), std::plus());
  } else if (is_elementwise(call.node)) {
    add_effect_on_each_element(call, of_inputs, of_outputs[0]);
  } else {
    add_effect_on_whole_tensors(call, of_inputs, of_outputs);
  }
}

}  // namespace pinnace::cli::compare
