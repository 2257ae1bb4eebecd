// Sixteen threads that load, run and unload. A lock that one activity takes can hide another's race
// from ThreadSanitizer, so each has a test of its own before they all meet.

#include <array>
#include <atomic>
#include <barrier>
#include <mutex>
#include <optional>
#include <thread>

#include "base/function_ref.hpp"
#include "kit/support.hpp"
#include "pinnace/pinnace.h"
#include "samples/dense_files.hpp"
#include "samples/negating_plugin.hpp"
#include "samples/problems.hpp"

namespace pinnace::test {
namespace {

constexpr int kThreads = 16;
constexpr int kRounds = 6;

/// Twice the plans that a program keeps.
constexpr int kShapes = 64;

void on_all_threads(FunctionRef<void(int thread)> work) {
  std::barrier start(kThreads);
  std::array<std::jthread, kThreads> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      start.arrive_and_wait();
      EXPECT_NO_THROW(work(thread));
    });
  }
}

double counted(std::string_view id) { return read_counter(id).front(); }

/// What the threads share. Each activity is called with many different turns.
class Commons {
 public:
  Commons() {
    for (const char* format : kModelFormats) write_dense_file(folder_.path(), format);
    pn_model* model = nullptr;
    EXPECT_EQ(pn_model_load(dense_file(0).c_str(), nullptr, &model), PN_OK);
    c_model_.reset(model, pn_model_release);
    pn_program* program = nullptr;
    EXPECT_EQ(pn_compile(model, nullptr, &program), PN_OK);
    c_program_.reset(program, pn_program_release);
  }

  void load_run_and_unload(int turn) {
    const Model model = Model::load(dense_file(turn));
    expect_solves(compile(model, turn % 3 == 0 ? kOnReference : CompileOptions{}), dense_problem());
    if (turn % 5 == 0) model.save(dense_file(2 + turn % 2));  // Others have it mapped.
  }

  void compile_shared_models(int turn) {
    expect_solves(compile(dense_.model()), dense_problem(turn + 1));
    expect_solves(compile(loop_.model()), loop_problem(turn % 10, 2));
  }

  void churn_plans(int turn) {
    Runner dense(dense_);
    Runner prefix(prefix_);
    for (const int step : {0, 1, 29}) {
      expect_solves(dense, dense_problem((turn + step) % kShapes + 1));
      expect_solves(prefix, prefix_problem((turn + step) % kShapes));
    }
  }

  /// Several threads make the first run of each program, and whichever is last unloads it.
  void pack_weights_lazily(int turn) {
    std::unique_lock lock(latest_mutex_);
    if (latest_uses_++ % 4 == 0) latest_ = compile(wide_, {.threads = 3});
    const Program program = *latest_;
    lock.unlock();
    expect_solves(program, turn % 4 == 0 ? much_work_ : wide_problem(1 + turn % 7));
  }

  void keep_variables_apart(int turn) {
    Runner runner(loop_);
    expect_solves(runner, loop_problem(turn % 10, 1 + turn % 3));
    Runner sharer(loop_, runner);
    expect_solves(sharer, loop_problem(4, 2, turn % 10));
    runner.reset();
    expect_solves(sharer, loop_problem(3, 2));
  }

  void cancel_from_another_thread(int /*turn*/) {
    std::atomic<bool> has_begun = false;
    RunOptions options{.cancellation = Cancellation()};
    options.should_stop = [&] {
      has_begun.store(true, std::memory_order_relaxed);
      std::this_thread::yield();
      return false;
    };
    const std::jthread canceller([&] {
      while (!has_begun.load(std::memory_order_relaxed)) std::this_thread::yield();
      options.cancellation->cancel();
    });
    Runner runner(loop_);
    const auto run_for_ever = [&] { runner.run({scalar(-1), list({0}), list({0})}, options); };
    EXPECT_THAT(run_for_ever, fails_with(ErrorCode::cancelled, "cancelled"));
    runner.reset();
    expect_solves(runner, loop_problem(5, 1));
  }

  void run_asynchronously(int turn) {
    const Problem problem = dense_problem(turn % kShapes + 1);
    AsyncRunner::Outcome queued = background_.run(problem.inputs);
    Numbers called_back;
    AsyncRunner(dense_).run(problem.inputs, {}, [&](AsyncRunner::Outcome outcome) {
      called_back = numbers(outcome.get());
    });
    EXPECT_EQ(called_back, problem.answer);
    EXPECT_EQ(numbers(queued.get()), problem.answer);
  }

  void change_the_registry(int turn) {
    const std::string name = "plugin" + std::to_string(turn);
    CompileOptions options = plugins_;
    options.backends[0] = name;
    options.cache_dir = "";
    options.registry->add(negating_plugin(name.c_str()));
    const Program program = compile(sum_.model(), options);
    EXPECT_TRUE(options.registry->remove(name));
    EXPECT_TRUE(options.registry->find("sample")->available);
    EXPECT_EQ(program.placement().back().backend, name);
    expect_solves(program, sum_problem(turn + 1));
  }

  void share_plugins_and_their_cache(int turn) {
    expect_solves(sum_, sum_problem(turn % kShapes + 1));
    // Its own registry has the same plugins, which must still be called one at a time.
    const Program own = compile(sum_.model(), on_both_plugins(*plugins_.cache_dir));
    for (const fs::path& file : fs::directory_iterator(*plugins_.cache_dir)) {
      if (turn % 3 == 0 && file.extension() == ".blob") fs::remove(file);
    }
    EXPECT_THAT(own.notices(), testing::Each(HasSubstr("No such file")));
    expect_solves(own, sum_problem(2));
  }

  void switch_tracing(int turn) {
    const Counter own({.category = "test", .name = std::to_string(turn)});
    const bool streams = turn % 4 == 0;
    Trace trace({.stream = streams ? folder_.path() / (std::to_string(turn) + ".json") : ""});
    trace.sample({"pinnace/runs", "sample/additions", "test/" + std::to_string(turn)},
                 std::chrono::milliseconds(2));
    own.add(turn);
    expect_solves(sum_, sum_problem(turn % kShapes + 1));
    trace.stop();
    EXPECT_EQ(counted("test/" + std::to_string(turn)), turn);
    if (!streams) {
      EXPECT_THAT(trace.json(), HasSubstr(R"("name":"sum")"));
    }
  }

  void use_the_c_api(int turn) {
    pn_program* own = nullptr;
    if (turn % 2 == 0) {
      ASSERT_EQ(pn_compile(c_model_.get(), nullptr, &own), PN_OK);
    }
    pn_runner* runner = nullptr;
    ASSERT_EQ(pn_runner_create(own != nullptr ? own : c_program_.get(), &runner), PN_OK);
    pn_program_release(own);
    const std::string absent = "input" + std::to_string(turn) + "!";
    std::size_t index = 0;
    EXPECT_EQ(pn_model_input_index(c_model_.get(), absent.c_str(), &index), PN_INVALID_ARGUMENT);

    const std::array<float, 2> x{static_cast<float>(turn), 1};
    std::array<float, 3> y{};
    const pn_input input{PN_FLOAT32, {2, {1, 2}}, x.data(), sizeof x};
    pn_output output{PN_FLOAT32, y.data(), sizeof y};
    EXPECT_EQ(pn_runner_run(runner, &input, 1, &output, 1, nullptr), PN_OK);
    pn_runner_release(runner);
    EXPECT_EQ(y, (std::array{x[0] + 12, 3 * x[0] + 24, 5 * x[0] + 36}));
    EXPECT_THAT(pn_last_error(), HasSubstr(absent));
  }

 private:
  fs::path dense_file(int number) const {
    return (folder_.path() / "dense.") += kModelFormats[number % kModelFormats.size()];
  }

  TemporaryFolder folder_;
  CompileOptions plugins_ = on_both_plugins(folder_.path() / "cache");
  Program dense_ =
      compile(dense_for_any_rows(Model::load(write_dense_file(folder_.path(), "tflite"))));
  Program prefix_ = compile(negated_prefix());
  Program loop_ = compile(fibonacci({kUnknown}));
  Program sum_ = compile(negated_sum(), plugins_);
  AsyncRunner background_{dense_};
  std::shared_ptr<pn_model> c_model_;
  std::shared_ptr<pn_program> c_program_;

  Model wide_ = wide_product();
  Problem much_work_ = wide_problem(kRowsForThreads);
  std::mutex latest_mutex_;
  std::optional<Program> latest_;
  int latest_uses_ = 0;
};

struct Activity {
  const char* name;
  void (Commons::*take_turn)(int);
};

void PrintTo(const Activity& activity, std::ostream* out) { *out << activity.name; }

constexpr auto kActivities = std::to_array<Activity>({
    {"LoadRunAndUnload", &Commons::load_run_and_unload},
    {"CompileSharedModels", &Commons::compile_shared_models},
    {"ChurnPlans", &Commons::churn_plans},
    {"PackWeightsLazily", &Commons::pack_weights_lazily},
    {"KeepVariablesApart", &Commons::keep_variables_apart},
    {"CancelFromAnotherThread", &Commons::cancel_from_another_thread},
    {"RunAsynchronously", &Commons::run_asynchronously},
    {"ChangeTheRegistry", &Commons::change_the_registry},
    {"SharePluginsAndTheirCache", &Commons::share_plugins_and_their_cache},
    {"SwitchTracing", &Commons::switch_tracing},
    {"UseTheCApi", &Commons::use_the_c_api},
});

/// Each thread goes round `activities`, from a start of its own.
void take_turns(std::span<const Activity> activities, int rounds) {
  {
    Commons commons;
    on_all_threads([&](int thread) {
      for (int round = 0; round < rounds; ++round) {
        const Activity& activity = activities[(thread + round) % activities.size()];
        (commons.*activity.take_turn)(round * (kThreads + 1) + thread);
      }
    });
  }
  EXPECT_EQ(counted("pinnace/tensor_memory"), 0);
  EXPECT_EQ(counted("pinnace/programs_loaded"), counted("pinnace/programs_unloaded"));
  EXPECT_FALSE(is_profiling());
}

class SixteenThreads : public testing::TestWithParam<Activity> {};

INSTANTIATE_TEST_SUITE_P(That, SixteenThreads, testing::ValuesIn(kActivities),
                         testing::PrintToStringParamName());

TEST_P(SixteenThreads, GetTheRightAnswers) { take_turns({&GetParam(), 1}, kRounds); }

TEST(SixteenThreadsAtOnce, DoAllOfThose) { take_turns(kActivities, kActivities.size()); }

TEST(SixteenThreadsAtOnce, LoseNoCount) {
  const Counter counter({.category = "test", .name = "shared"});
  const Program program = compile(negated_sum());
  const double runs = counted("pinnace/runs");
  on_all_threads([&](int /*thread*/) {
    Runner runner(program);
    for (int round = 0; round < kRounds; ++round) {
      expect_solves(runner, sum_problem(2));
      counter.add();
    }
  });
  EXPECT_EQ(counted("test/shared"), kThreads * kRounds);
  EXPECT_EQ(counted("pinnace/runs") - runs, kThreads * kRounds);
}

TEST(SixteenThreadsAtOnce, ShareAModelsMemoryLimit) {
  constexpr std::size_t kStateBytes = 64 << 10;
  Net net;
  net.variable("state", Tensor(DataType::uint8, {kStateBytes}));
  const Handle x = net.input("x", floats({2}));
  net.output("y", net.negate(net.binary("add", x, x)));
  const Program program = compile(net.build({.memory = kStateBytes * 11 / 2}));

  std::array<std::atomic<int>, kRounds> admitted{};
  std::barrier meeting(kThreads);
  on_all_threads([&](int /*thread*/) {
    for (std::atomic<int>& count : admitted) {
      std::optional<Runner> runner;
      try {
        expect_solves(runner.emplace(program), sum_problem(2));
        ++count;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::limit_exceeded) << error.what();
      }
      meeting.arrive_and_wait();
      runner.reset();
      meeting.arrive_and_wait();
    }
  });
  for (const int count : admitted) EXPECT_EQ(count, 5);
}

}  // namespace
}  // namespace pinnace::test
