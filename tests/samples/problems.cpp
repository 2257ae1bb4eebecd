#include "samples/problems.hpp"

#include <array>

namespace pinnace::test {
namespace {

constexpr int kDepth = 384;
constexpr int kColumns = 192;

/// The list of `element(i)` for each i below `count`.
template <class Number, class Element>
std::vector<Number> tabulate(int count, const Element& element) {
  std::vector<Number> all(count);
  for (int i = 0; i < count; ++i) all[i] = static_cast<Number>(element(i));
  return all;
}

}  // namespace

void expect_solves(Runner& runner, const Problem& problem) {
  EXPECT_EQ(numbers(runner.run(problem.views())), problem.answer);
}

void expect_solves(const Program& program, const Problem& problem) {
  Runner runner(program);
  expect_solves(runner, problem);
}

Problem dense_problem(int rows) {
  // Row r is (r, 1).
  const auto x = [](int i) { return i % 2 == 0 ? i / 2 : 1; };
  const auto y = [](int i) { return (2 * (i % 3) + 1) * (i / 3) + 12 * (i % 3 + 1); };
  return {{Tensor({rows, 2}, tabulate<float>(rows * 2, x))}, {tabulate<double>(rows * 3, y)}};
}

Model dense_for_any_rows(const Model& dense) {
  return dense.with_input_shapes(std::array{Shape{kUnknown, 2}});
}

Model wide_product() {
  Net net;
  const auto weight = [](int i) { return i % kColumns; };
  const Tensor weights({kDepth, kColumns}, tabulate<float>(kDepth * kColumns, weight));
  return net.finish(
      {net.add("MatMul", {net.input("x", floats({kUnknown, kDepth})), net.constant(weights)})});
}

Problem wide_problem(int rows) {
  // Row r is all r and column c is all c. Every sum is below 2^24, and so exact.
  const auto x = [](int i) { return i / kDepth; };
  const auto y = [](int i) { return kDepth * (i / kColumns) * (i % kColumns); };
  return {{Tensor({rows, kDepth}, tabulate<float>(rows * kDepth, x))},
          {tabulate<double>(rows * kColumns, y)}};
}

Problem loop_problem(int steps, int width, int steps_before) {
  constexpr std::array kFibonacci{0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89};
  const auto times = [](int factor) { return [factor](int i) { return factor * (i + 1); }; };
  return {{scalar(static_cast<float>(steps)), list(tabulate<float>(width, times(0))),
           list(tabulate<float>(width, times(1)))},
          {tabulate<double>(width, times(kFibonacci.at(steps))),
           tabulate<double>(width, times(kFibonacci.at(steps + 1))),
           {static_cast<double>(steps_before + steps)}}};
}

Model negated_prefix() {
  Net net;
  const Handle x = net.input("x", floats({kUnknown}));
  const Handle end = net.input("end", {DataType::int64, {1}});
  return net.finish({net.negate(net.add("Slice", {x, net.constant(int_list({0})), end},
                                        {{"axes", std::vector<std::int64_t>{0}}}))});
}

Problem prefix_problem(int length) {
  return {{list(tabulate<float>(length + 3, [](int i) { return i + 1; })), int_list({length})},
          {tabulate<double>(length, [](int i) { return -i - 1; })}};
}

Model negated_sum() {
  Net net;
  const Handle x = net.input("x", floats({kUnknown}));
  return net.finish({net.negate(net.binary("add", x, x, "sum"))});
}

Problem sum_problem(int length) {
  return {{list(tabulate<float>(length, [](int i) { return i + 1; }))},
          {tabulate<double>(length, [](int i) { return -2 * (i + 1); })}};
}

}  // namespace pinnace::test
