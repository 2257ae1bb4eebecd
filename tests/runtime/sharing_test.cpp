// An output that is given the very bytes of an input.

#include "base/bytes.hpp"
#include "runtime/models.hpp"

namespace pinnace::test {
namespace {

/// Runs with each output over the input of the same position, and returns what they then hold.
Numbers run_in_place(Runner& runner, std::vector<Tensor> tensors, std::size_t outputs) {
  const std::vector<TensorView> reads(tensors.begin(), tensors.end());
  const std::vector<MutableTensorView> writes(
      tensors.begin(), tensors.begin() + static_cast<std::ptrdiff_t>(outputs));
  runner.run(reads, writes);
  return numbers(tensors);
}

TEST(SharedBuffers, OutputsAreAsIfAllInputsWereReadFirst) {
  Net net;
  const Handle a = net.input("a", floats({3}));
  const Handle b = net.input("b", floats({3}));
  const Handle c = net.input("c", floats({3}));
  const Handle negated = net.negate(a);
  const Handle turned = net.add("Gather", {b, net.constant(int_list({2, 0, 1}))});
  const Model model = net.finish({negated, turned, net.binary("add", c, a)});
  for (const char* backend : {"cpu", "reference"}) {
    Runner runner(compile(model, {.backends = {backend}}));
    EXPECT_EQ(run_in_place(runner, {list({1, 2, 3}), list({4, 5, 6}), list({7, 8, 9})}, 3),
              (Numbers{{-1, -2, -3}, {6, 4, 5}, {8, 10, 12}}));
  }
}

TEST(SharedBuffers, InputsThatAreOutputsCanChangePlaces) {
  for (const bool is_staged : {false, true}) {
    Net net;
    const Handle a = net.input("a", floats({2}));
    const Handle b = net.input("b", floats({2}));
    const Handle shape = net.input("shape", {DataType::int64, {1}});
    Runner runner(compile(net.finish({is_staged ? net.add("Reshape", {b, shape}) : b, a})));
    EXPECT_EQ(run_in_place(runner, {list({1, 2}), list({3, 4}), int_list({2})}, 2),
              (Numbers{{3, 4}, {1, 2}, {2}}));
  }
}

TEST(SharedBuffers, OneBufferMayServeTwoInputsAndAnOutput) {
  Net net;
  const Handle a = net.input("a", floats({2}));
  const Handle b = net.input("b", floats({2}));
  const Handle negated = net.negate(a);
  Runner runner(compile(net.finish({negated, net.binary("subtract", negated, b)})));
  Tensor x = list({1, 2});
  Tensor y = list({0, 0});
  runner.run(std::vector<TensorView>{x, x}, std::vector<MutableTensorView>{x, y});
  EXPECT_EQ(numbers({x, y}), (Numbers{{-1, -2}, {-2, -4}}));
}

TEST(SharedBuffers, ACacheIsUpdatedWhereItLies) {
  constexpr std::int64_t kLength = 1 << 16;
  Net net;
  const Handle old = net.input("cache", floats({kLength}));
  const Handle total = net.input("total", floats({}));
  const Handle fresh = net.input("fresh", floats({1}));
  const Handle cache =
      net.add("UpdateSlice", {old, fresh, net.input("at", {DataType::int64, {1}})});
  const Handle sum =
      net.add("Reduce", {cache}, {{"kind", "sum"}, {"axes", {0}}, {"keep_dims", false}});
  Runner runner(compile(net.finish({cache, net.binary("add", total, sum)})));

  std::vector<Tensor> tensors{list(std::vector<float>(kLength)), scalar(0), list({5}),
                              int_list({0})};
  const std::vector<TensorView> reads(tensors.begin(), tensors.end());
  const std::vector<MutableTensorView> writes(tensors.begin(), tensors.begin() + 2);
  runner.run(reads);  // It makes the arena.
  const std::size_t before = allocated_bytes();
  for (const std::int64_t at : {7, 8, 9}) {
    tensors[3].values<std::int64_t>()[0] = at;
    runner.run(reads, writes);
  }
  EXPECT_EQ(tensors[1].values<float>()[0], 5 + 10 + 15);
  EXPECT_LT(allocated_bytes() - before, kLength);  // A copy would take four times that.
}

}  // namespace
}  // namespace pinnace::test
