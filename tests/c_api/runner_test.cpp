#include <array>
#include <chrono>
#include <thread>

#include "c_api/support.hpp"
#include "runtime/models.hpp"
#include "support/allocation_counter.hpp"

namespace pinnace::test {
namespace {

using testing::ElementsAre;

/// Three steps of fibonacci(), for two pairs: (1, 1) becomes (3, 5), and (2, 1) becomes (4, 7).
class CRunner : public testing::Test {
 protected:
  CRunner() { EXPECT_EQ(pn_runner_create(&program, &runner), PN_OK); }
  ~CRunner() override { pn_runner_release(runner); }

  pn_status run(const pn_run_options* options = nullptr) {
    return pn_runner_run(runner, inputs, 3, outputs, 3, options);
  }

  void set_length(std::int64_t length) { inputs[1].shape = inputs[2].shape = {1, {length}}; }

  void expect_answers() {
    ASSERT_EQ(pn_runner_reset(runner), PN_OK);
    first = second = {};
    ASSERT_EQ(run(), PN_OK) << pn_last_error();
    EXPECT_THAT(first, ElementsAre(3, 4));
    EXPECT_THAT(second, ElementsAre(5, 7));
    EXPECT_EQ(steps, 3);
  }

  const pn_model model{fibonacci({kUnknown})};
  const pn_program program{compile(model.model, kOnReference)};
  pn_runner* runner = nullptr;
  float n = 3, steps = -1;
  std::array<float, 2> a{1, 2}, b{1, 1}, first{}, second{};
  pn_input inputs[3] = {{PN_FLOAT32, {}, &n, 4},
                        {PN_FLOAT32, {1, {2}}, a.data(), 8},
                        {PN_FLOAT32, {1, {2}}, b.data(), 8}};
  pn_output outputs[3] = {
      {PN_FLOAT32, first.data(), 8}, {PN_FLOAT32, second.data(), 8}, {PN_FLOAT32, &steps, 4}};
};

TEST_F(CRunner, KeepsVariablesUntilReset) {
  expect_answers();
  ASSERT_EQ(run(), PN_OK);
  EXPECT_EQ(steps, 6);
  expect_answers();
}

TEST_F(CRunner, SharesVariablesThatAgree) {
  expect_answers();
  pn_runner* first_runner = runner;
  ASSERT_EQ(pn_runner_create_sharing(&program, first_runner, &runner), PN_OK);
  pn_runner_release(first_runner);
  ASSERT_EQ(run(), PN_OK);
  EXPECT_EQ(steps, 6);

  Net net;
  const pn_program stateless(compile(net.finish({net.input("x", floats({}))}), kOnReference));
  pn_runner* refused = runner;
  EXPECT_THAT(pn_runner_create_sharing(&stateless, runner, &refused),
              is_invalid("'steps' is only in the other runner's model"));
  EXPECT_EQ(refused, nullptr);
  EXPECT_THAT(pn_runner_create_sharing(&program, nullptr, &refused), is_null("sharer"));
}

TEST_F(CRunner, SizesAnOutputThatTheRunDecides) {
  Net net;
  const std::vector operands{net.constant(list({7, 8, 9})), net.constant(int_list({0})),
                             net.input("end", {DataType::int64, {1}})};
  const Model first_few = net.finish({net.add("Slice", operands, {{"axes", Ints{0}}})});
  const pn_program slicing(compile(first_few, kOnReference));
  pn_runner_release(runner);
  ASSERT_EQ(pn_runner_create(&slicing, &runner), PN_OK);

  std::int64_t end = 3;
  const pn_input input{PN_INT64, {1, {1}}, &end, sizeof end};
  pn_shape shape{};
  ASSERT_EQ(pn_runner_output_shapes(runner, &input.shape, 1, &shape, 1), PN_OK);
  EXPECT_EQ(shape_of(shape), Shape{kUnknown});
  EXPECT_EQ(pn_runner_run(runner, &input, 1, outputs, 1, nullptr), PN_BUFFER_TOO_SMALL);
  EXPECT_EQ(outputs[0].size, 12U);
  end = 1;
  ASSERT_EQ(pn_runner_run(runner, &input, 1, outputs, 1, nullptr), PN_OK);
  EXPECT_EQ(shape_of(outputs[0].shape), Shape{1});
  EXPECT_THAT(first, ElementsAre(7, 0));
}

TEST_F(CRunner, UsesTheStartOfLargerBuffers) {
  set_length(1);
  ASSERT_EQ(run(), PN_OK);
  EXPECT_THAT(first, ElementsAre(3, 0));
  EXPECT_EQ(shape_of(outputs[0].shape), Shape{1});
  EXPECT_EQ(outputs[0].size, 4U);
  set_length(2);
  expect_answers();
}

TEST_F(CRunner, TakesNullForAnEmptyTensor) {
  inputs[1] = inputs[2] = {PN_FLOAT32, {1, {0}}};
  outputs[0] = outputs[1] = {.dtype = PN_FLOAT32, .size = 9};
  ASSERT_EQ(run(), PN_OK) << pn_last_error();
  EXPECT_EQ(outputs[0].size, 0U);
  EXPECT_EQ(steps, 3);
}

TEST_F(CRunner, SaysWhatEveryOutputNeedsWithoutRunning) {
  outputs[0].capacity = 7;
  outputs[1] = {PN_FLOAT32};
  EXPECT_THAT(run(), is_failure(PN_BUFFER_TOO_SMALL,
                                "output 'y0': float32[2] needs 8 bytes, but the buffer has 7"));
  EXPECT_EQ(shape_of(outputs[1].shape), Shape{2});
  EXPECT_THAT((std::array{outputs[0].size, outputs[1].size, outputs[2].size}),
              ElementsAre(8, 8, 4));
  EXPECT_THAT(first, ElementsAre(0, 0));

  outputs[1].data = second.data();
  for (pn_output& output : outputs) output.capacity = output.size;
  ASSERT_EQ(run(), PN_OK);
  EXPECT_EQ(steps, 3);
}

TEST_F(CRunner, GivesOutputShapes) {
  pn_shape given[] = {{}, {1, {7}}, {1, {7}}};
  pn_shape found[3] = {};
  ASSERT_EQ(pn_runner_output_shapes(runner, given, 3, found, 3), PN_OK);
  EXPECT_EQ(shape_of(found[1]), Shape{7});
  EXPECT_EQ(shape_of(found[2]), Shape{});
  EXPECT_THAT(pn_runner_output_shapes(runner, given, 3, found, 2),
              is_invalid("expected 3 outputs, but got 2"));
  given[0] = {1, {1}};
  EXPECT_THAT(pn_runner_output_shapes(runner, given, 3, found, 3),
              is_invalid("input 'n': expected float32[], but got float32[1]"));
  expect_answers();
}

TEST_F(CRunner, RefusesABadInputAndCarriesOn) {
  const pn_input good = inputs[1];
  const std::pair<pn_input, const char*> cases[] = {
      {{PN_INT32, {1, {2}}, &a, 8}, "'a': expected float32 (dtype 1), but got int32 (dtype 6)"},
      {{-5, {1, {2}}, &a, 8}, "'a': expected float32 (dtype 1), but got unknown (dtype -5)"},
      {{PN_FLOAT32, {2, {1, 2}}, &a, 8}, "'a': expected float32[?], but got float32[1, 2]"},
      {{PN_FLOAT32, {99, {2}}, &a, 8}, "'a': expected float32[?], but got a shape of rank 99"},
      {{PN_FLOAT32, {1, {PN_UNKNOWN}}, &a, 8}, "'a': the shape [?] has an unknown or negative"},
      {{PN_FLOAT32, {1, {3}}, &a, 8}, "with inputs of shape [], [3], [2]"},
      {{PN_FLOAT32, {1, {2}}, &a, 7}, "'a': float32[2] needs 8 bytes, but the buffer has 7"},
      {{PN_FLOAT32, {1, {2}}, nullptr, 8}, "input 'a': its data is null"},
  };
  for (const auto& [bad, message] : cases) {
    inputs[1] = bad;
    EXPECT_THAT(run(), is_invalid(message));
    EXPECT_THAT(run(), is_invalid(message)) << "the second time";
    inputs[1] = good;
    expect_answers();
  }
  set_length(INT64_MAX);
  EXPECT_THAT(run(), is_failure(PN_LIMIT_EXCEEDED, "past the limit"));
}

TEST_F(CRunner, RefusesABadOutput) {
  outputs[1] = {0, &second, 8};
  EXPECT_THAT(run(), is_invalid("output 'y1': expected float32 (dtype 1), but got unknown"));
  outputs[1] = {PN_FLOAT32, nullptr, 8};
  EXPECT_THAT(run(), is_invalid("output 'y1': its data is null"));
  outputs[1] = outputs[0];
  EXPECT_THAT(run(), is_invalid("overlap"));
}

TEST_F(CRunner, RefusesWrongCountsAndEveryNullPointer) {
  EXPECT_THAT(pn_runner_run(runner, nullptr, 0, outputs, 3, nullptr),
              is_invalid("expected 3 inputs, but got 0"));
  EXPECT_THAT(pn_runner_run(runner, inputs, 3, outputs, 4, nullptr),
              is_invalid("expected 3 outputs, but got 4"));
  EXPECT_THAT(pn_runner_run(nullptr, inputs, 3, outputs, 3, nullptr), is_null("runner"));
  EXPECT_THAT(pn_runner_run(runner, nullptr, 3, outputs, 3, nullptr), is_null("inputs"));
  EXPECT_THAT(pn_runner_run(runner, inputs, 3, nullptr, 3, nullptr), is_null("outputs"));
  pn_shape shapes[3] = {};
  EXPECT_THAT(pn_runner_output_shapes(nullptr, shapes, 3, shapes, 3), is_null("runner"));
  EXPECT_THAT(pn_runner_output_shapes(runner, nullptr, 3, shapes, 3), is_null("input_shapes"));
  EXPECT_THAT(pn_runner_output_shapes(runner, shapes, 3, nullptr, 3), is_null("output_shapes"));
  pn_runner* other = nullptr;
  EXPECT_THAT(pn_runner_create(nullptr, &other), is_null("program"));
  EXPECT_THAT(pn_runner_create(&program, nullptr), is_null("runner"));
  EXPECT_THAT(pn_cancellation_create(nullptr), is_null("cancellation"));
}

TEST_F(CRunner, StopsAnEndlessLoop) {
  n = 0.5F;  // Counting down in ones never reaches zero.
  pn_run_options options = PN_RUN_OPTIONS_INIT;
  options.timeout_ns = 1'000'000;
  EXPECT_THAT(run(&options), is_failure(PN_DEADLINE_EXCEEDED, "deadline"));

  pn_cancellation* cancellation = nullptr;
  ASSERT_EQ(pn_cancellation_create(&cancellation), PN_OK);
  options.cancellation = cancellation;
  options.timeout_ns = UINT64_MAX;  // It must not wrap around into the past.
  std::thread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    pn_cancellation_cancel(cancellation);
  });
  EXPECT_THAT(run(&options), is_failure(PN_CANCELLED, "cancelled"));
  canceller.join();
  pn_cancellation_release(cancellation);

  n = 3;
  expect_answers();
}

TEST_F(CRunner, RefusesAnOptionOfALaterRelease) {
  Newer<pn_run_options> options;
  EXPECT_EQ(run(&options.known), PN_OK);
  options.added = 1;
  EXPECT_EQ(run(&options.known), PN_UNSUPPORTED);
}

TEST_F(CRunner, ASteadyRunAllocatesNothing) {
  pn_cancellation* cancellation = nullptr;
  ASSERT_EQ(pn_cancellation_create(&cancellation), PN_OK);
  const pn_run_options options{sizeof options, cancellation, UINT64_MAX};
  EXPECT_GT(count_allocations([&] { run(&options); }), 0U);
  EXPECT_EQ(count_allocations([&] { run(&options); }), 0U);
  EXPECT_EQ(steps, 6);
  pn_cancellation_release(cancellation);
}

TEST_F(CRunner, ReportsEachRefusedAllocation) {
  std::size_t successes = 0;
  for (bool refused = true; refused && !HasFailure(); ++successes) {
    const pn_program fresh(compile(model.model, kOnReference));
    pn_runner_release(runner);
    pn_status status = PN_OK;
    refused = refuse_allocation(successes, [&] {
      status = pn_runner_create(&fresh, &runner);
      if (status == PN_OK) status = run();
    });
    EXPECT_EQ(status, refused ? PN_OUT_OF_MEMORY : PN_OK) << successes;
    if (runner != nullptr) expect_answers();
  }
  if (successes == 1) GTEST_SKIP() << "allocations cannot be refused under a sanitizer";
}

}  // namespace
}  // namespace pinnace::test
