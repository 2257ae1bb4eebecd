// Cancellation, deadlines and asynchronous runs.

#include <thread>

#include "runtime/models.hpp"

namespace pinnace::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

/// Counting down from this never reaches zero.
constexpr float kForever = -1;

std::vector<Tensor> fibonacci_steps(float count) { return {scalar(count), scalar(0), scalar(1)}; }

std::vector<TensorView> views_of(const std::vector<Tensor>& tensors) {
  return {tensors.begin(), tensors.end()};
}

/// A loop whose bodies have no node, and which never ends if its input is true.
Model idle_loop() {
  const auto pass_on = [] {
    Net net;
    return net.finish({net.input("flag", {DataType::boolean, {}})});
  };
  Net net;
  const Handle flag = net.input("flag", {DataType::boolean, {}});
  return net.finish(net.add({"While", {flag}, {}, {}, {pass_on(), pass_on()}}));
}

class Stopping : public testing::TestWithParam<const char*> {
 protected:
  Runner runner{compile(fibonacci({}), {.backends = {GetParam()}})};
  std::vector<Tensor> forever = fibonacci_steps(kForever);
  std::vector<Tensor> ten = fibonacci_steps(10);
};

INSTANTIATE_TEST_SUITE_P(On, Stopping, testing::Values("reference", "cpu"));

TEST_P(Stopping, AnotherThreadCancelsARunAndTheRunnerStaysUsable) {
  const Cancellation cancellation;
  std::thread canceller([&] {
    std::this_thread::sleep_for(5ms);
    cancellation.cancel();
  });
  EXPECT_THAT([&] { runner.run(views_of(forever), {cancellation}); },
              fails_with(ErrorCode::cancelled, "the run was cancelled"));
  canceller.join();
  runner.reset();
  EXPECT_EQ(numbers(runner.run(views_of(ten))), (Numbers{{55}, {89}, {10}}));
}

TEST_P(Stopping, ADeadlineEndsARun) {
  EXPECT_THAT([&] { runner.run(views_of(forever), {.deadline = steady_clock::now() + 5ms}); },
              fails_with(ErrorCode::deadline_exceeded, "deadline has passed"));
}

TEST_P(Stopping, TheCallersFunctionIsAskedUntilItEndsTheRun) {
  int calls = 0;
  EXPECT_THAT(
      [&] { runner.run(views_of(forever), {.should_stop = [&] { return ++calls == 50; }}); },
      fails_with(ErrorCode::cancelled, "the run was cancelled"));
  EXPECT_EQ(calls, 50);
}

TEST_P(Stopping, ARunThatIsStoppedBeforehandChangesNothing) {
  const Cancellation cancellation;
  cancellation.cancel();
  EXPECT_THROW(runner.run(views_of(ten), {cancellation}), Error);
  EXPECT_THROW(runner.run(views_of(ten), {.deadline = steady_clock::now()}), Error);
  const RunOptions lenient{Cancellation(), steady_clock::time_point::max()};
  EXPECT_EQ(numbers(runner.run(views_of(ten), lenient)), (Numbers{{55}, {89}, {10}}));
}

TEST(Deadline, EndsALoopThatHasNoStep) {
  Runner runner(compile(idle_loop()));
  const Tensor yes({}, std::vector{true});
  EXPECT_THAT([&] { runner.run({yes}, {.deadline = steady_clock::now() + 5ms}); },
              fails_with(ErrorCode::deadline_exceeded, "deadline"));
}

TEST(AsyncRunner, RunsInOrderAndKeepsItsVariables) {
  AsyncRunner runner(compile(fibonacci({})));
  AsyncRunner::Outcome first = runner.run(fibonacci_steps(3));
  AsyncRunner::Outcome second = runner.run(fibonacci_steps(4));
  runner.reset();
  AsyncRunner::Outcome third = runner.run(fibonacci_steps(5));
  EXPECT_EQ(numbers(third.get()), (Numbers{{5}, {8}, {5}}));
  EXPECT_EQ(numbers(second.get()), (Numbers{{3}, {5}, {7}}));
  EXPECT_EQ(numbers(first.get()), (Numbers{{2}, {3}, {3}}));
}

TEST(AsyncRunner, GivesEachRunItsOwnError) {
  AsyncRunner runner(compile(fibonacci({})));
  const Cancellation cancellation;
  AsyncRunner::Outcome endless = runner.run(fibonacci_steps(kForever), {cancellation});
  AsyncRunner::Outcome late = runner.run(fibonacci_steps(1), {.deadline = steady_clock::now()});
  AsyncRunner::Outcome wrong = runner.run({scalar(1)});
  AsyncRunner::Outcome right = runner.run(fibonacci_steps(10));
  EXPECT_EQ(endless.wait_for(5ms), std::future_status::timeout);
  cancellation.cancel();

  const auto error_of = [](AsyncRunner::Outcome& outcome) {
    return [shared = outcome.share()] { shared.get(); };
  };
  EXPECT_THAT(error_of(endless), fails_with(ErrorCode::cancelled, "cancelled"));
  EXPECT_THAT(error_of(late), fails_with(ErrorCode::deadline_exceeded, "deadline"));
  EXPECT_THAT(error_of(wrong), fails_with(ErrorCode::invalid_argument, "expected 3 inputs"));
  EXPECT_EQ(numbers(right.get())[0][0], 55);
}

TEST(AsyncRunner, FinishesItsCallbacksBeforeItEndsEvenIfOneThrows) {
  std::vector<double> answers;
  {
    AsyncRunner runner(compile(fibonacci({})));
    const auto collect = [&](AsyncRunner::Outcome outcome) {
      answers.push_back(numbers(outcome.get())[0][0]);
    };
    runner.run(fibonacci_steps(6), {}, collect);
    runner.run({}, {}, collect);
    runner.run(fibonacci_steps(7), {}, collect);
    EXPECT_THAT([&] { runner.run({}, {}, nullptr); },
                fails_with(ErrorCode::invalid_argument, "the callback is empty"));
  }
  EXPECT_THAT(answers, testing::ElementsAre(8, 13));
}

TEST(AsyncRunner, MayBeDestroyedByItsOwnCallback) {
  auto runner = std::make_unique<AsyncRunner>(compile(fibonacci({})));
  std::promise<void> all_queued;
  runner->run(fibonacci_steps(1), {},
              [&, queued = all_queued.get_future().share()](AsyncRunner::Outcome /*outcome*/) {
                queued.wait();
                runner.reset();
              });
  AsyncRunner::Outcome last = runner->run(fibonacci_steps(10));
  all_queued.set_value();
  EXPECT_EQ(numbers(last.get())[0][0], 55);
}

TEST(AsyncRunner, TakesRunsFromManyThreads) {
  AsyncRunner runner(compile(fibonacci({})));
  std::vector<std::thread> clients(4);
  for (std::thread& client : clients) {
    client = std::thread([&] {
      for (int i = 0; i < 25; ++i)
        EXPECT_EQ(numbers(runner.run(fibonacci_steps(2)).get())[1][0], 2);
    });
  }
  for (std::thread& client : clients) client.join();
  EXPECT_EQ(numbers(runner.run(fibonacci_steps(0)).get())[2][0], 4 * 25 * 2);
}

}  // namespace
}  // namespace pinnace::test
