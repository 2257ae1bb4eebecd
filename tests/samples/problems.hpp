#pragma once

// Small models, with inputs of any size for which the answer is a formula.

#include <cstdint>
#include <vector>

#include "runtime/models.hpp"

namespace pinnace::test {

struct Problem {
  std::vector<TensorView> views() const { return {inputs.begin(), inputs.end()}; }

  std::vector<Tensor> inputs;
  Numbers answer;
};

void expect_solves(Runner& runner, const Problem& problem);

/// With a runner of its own.
void expect_solves(const Program& program, const Problem& problem);

/// For the model of write_dense_file, which takes one row, or else for dense_for_any_rows of it.
Problem dense_problem(int rows = 1);
Model dense_for_any_rows(const Model& dense);

/// A product with constant weights, which from kRowsForThreads up is shared among threads.
Model wide_product();
Problem wide_problem(int rows);
inline constexpr int kRowsForThreads = 192;

/// For fibonacci({kUnknown}), on a runner that has taken `steps_before`. `steps` is at most 10.
Problem loop_problem(int steps, int width, int steps_before = 0);

/// One input says how much of the other to negate, so the model is planned in segments.
Model negated_prefix();
Problem prefix_problem(int length);

/// The node "sum" adds x to itself, and another negates that.
Model negated_sum();
Problem sum_problem(int length);

}  // namespace pinnace::test
