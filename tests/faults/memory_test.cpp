// A failure at each allocation in turn. What the tests themselves need is made outside the
// attempts.

#include <optional>

#include "faults/failing_allocations.hpp"
#include "kit/support.hpp"
#include "pinnace/pinnace.h"
#include "samples/dense_files.hpp"
#include "samples/negating_plugin.hpp"
#include "samples/problems.hpp"

namespace pinnace::test {
namespace {

// The passes allocate far more often than all else, so most tests go without them.
const CompileOptions kOnCpu{.threads = 1, .optimize = false};
const CompileOptions kOptimized{.threads = 1};

void fail_each_in_compiling(const Model& model, const CompileOptions& options,
                            const Problem& problem) {
  fail_each_allocation([&](Attempt attempt) {
    std::optional<Program> program;
    if (attempt([&] { program = compile(model, options); })) expect_solves(*program, problem);
  });
}

/// In the first run of a program, which plans and packs. Its runner must stay usable.
void fail_each_in_running(const Model& model, const CompileOptions& options,
                          const Problem& problem) {
  const std::vector<TensorView> inputs = problem.views();
  fail_each_allocation([&](Attempt attempt) {
    const Program program = compile(model, options);
    std::optional<Runner> runner;
    std::vector<Tensor> outputs;
    if (!attempt([&] { outputs = runner.emplace(program).run(inputs); })) {
      if (!runner) runner.emplace(program);
      runner->reset();
      outputs = runner->run(inputs);
    }
    EXPECT_EQ(numbers(outputs), problem.answer);
  });
}

class OutOfMemory : public testing::Test {
 protected:
  TemporaryFolder folder;
};

class OutOfMemoryFor : public OutOfMemory, public testing::WithParamInterface<const char*> {
 protected:
  fs::path path = write_dense_file(folder.path(), GetParam());
};

INSTANTIATE_TEST_SUITE_P(Format, OutOfMemoryFor, testing::ValuesIn(kModelFormats),
                         [](const auto& each) { return each.param; });

TEST_P(OutOfMemoryFor, Loading) {
  fail_each_allocation([&](Attempt attempt) {
    std::optional<Model> model;
    if (!attempt([&] { model = Model::load(path); })) return;
    expect_solves(compile(*model, kOnCpu), dense_problem());
  });
}

TEST_F(OutOfMemory, InCompilingFixedShapes) {
  const Model model = Model::load(write_dense_file(folder.path(), "tflite"));
  fail_each_in_compiling(model, kOnCpu, dense_problem());
}

TEST_F(OutOfMemory, ForTheMessageOfAnotherError) {
  const fs::path absent = folder.path() / "absent.onnx";
  fail_each_allocation([&](Attempt attempt) {
    attempt([&] {
      try {
        Model::load(absent);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::unreadable_file) throw;
      }
    });
  });
}

TEST_F(OutOfMemory, FromTheFileToTheResultOfAQuantizedNetwork) {
  const fs::path path = PINNACE_SHAPES_FILE;
  const TensorInfo input = Model::load(path).inputs()[0];
  const Tensor picture = Random(1).tensor(input.type.dtype, input.default_shape);
  const auto classify = [&] {
    return Runner(compile(Model::load(path), kOptimized)).run({picture});
  };
  const Numbers undisturbed = numbers(classify());
  fail_each_allocation([&](Attempt attempt) {
    std::vector<Tensor> outputs;
    if (!attempt([&] { outputs = classify(); })) return;
    EXPECT_EQ(numbers(outputs), undisturbed);
  });
}

TEST_F(OutOfMemory, InCompilingALoop) {
  fail_each_in_compiling(fibonacci({2}), kOnCpu, loop_problem(5, 2));
  fail_each_in_compiling(fibonacci({2}), kOptimized, loop_problem(5, 2));
}

TEST_F(OutOfMemory, InCompilingSegments) {
  fail_each_in_compiling(negated_prefix(), kOnCpu, prefix_problem(2));
}

TEST_F(OutOfMemory, InRunningFixedShapes) {
  const Model model = Model::load(write_dense_file(folder.path(), "tflite"));
  fail_each_in_running(model, kOnCpu, dense_problem());
}

TEST_F(OutOfMemory, InRunningNewShapes) {
  const Model model = Model::load(write_dense_file(folder.path(), "tflite"));
  fail_each_in_running(dense_for_any_rows(model), kOnCpu, dense_problem(5));
}

TEST_F(OutOfMemory, InRunningALoop) {
  fail_each_in_running(fibonacci({kUnknown}), kOnCpu, loop_problem(5, 2));
}

TEST_F(OutOfMemory, InRunningSegments) {
  fail_each_in_running(negated_prefix(), kOnCpu, prefix_problem(2));
}

TEST_F(OutOfMemory, InRunningOnSeveralThreads) {
  const Model model = wide_product();
  const CompileOptions options{.threads = 2, .optimize = false};
  const Problem problem = wide_problem(kRowsForThreads);
  ASSERT_EQ(Runner(compile(model, options)).time_nodes(problem.views())[0].threads, 2);
  fail_each_in_running(model, options, problem);
}

TEST_F(OutOfMemory, InRunningOnPlugins) {
  fail_each_in_running(negated_sum(), on_both_plugins(folder.path()), sum_problem(3));
}

TEST_F(OutOfMemory, InAnAsyncRunner) {
  const Model model = negated_sum();
  const Problem problem = sum_problem(3);
  fail_each_allocation([&](Attempt attempt) {
    const Program program = compile(model, kOnCpu);
    std::vector<Tensor> inputs = problem.inputs;
    std::optional<AsyncRunner> runner;
    std::vector<Tensor> outputs;
    if (!attempt([&] { outputs = runner.emplace(program).run(std::move(inputs)).get(); })) {
      if (!runner) runner.emplace(program);
      outputs = runner->run(problem.inputs).get();
    }
    EXPECT_EQ(numbers(outputs), problem.answer);
  });
}

TEST_F(OutOfMemory, InFindingPlugins) {
  const fs::path plugins = on_both_plugins({}).registry->find("sample")->file.parent_path();
  const pn_backend plugin = negating_plugin();
  // The variable's folders must not be passed over in silence either.
  ::setenv("PINNACE_PLUGIN_PATH", plugins.c_str(), 1);
  fail_each_allocation([&](Attempt attempt) {
    std::optional<BackendRegistry> registry;
    if (!attempt([&] { registry.emplace(BackendRegistry::discover()).add(plugin); })) return;
    EXPECT_TRUE(registry->find("sample") && registry->find("negating"));
  });
  ::unsetenv("PINNACE_PLUGIN_PATH");
}

TEST_F(OutOfMemory, InFillingACache) {
  const Model model = negated_sum();
  const CompileOptions options = on_both_plugins(folder.path() / "cache");
  fail_each_allocation([&](Attempt attempt) {
    fs::remove_all(folder.path() / "cache");
    std::optional<Program> program;
    if (attempt([&] { program = compile(model, options); })) {
      expect_solves(*program, sum_problem(3));
    }
    EXPECT_THAT(compile(model, options).notices(), ElementsAre());
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path() / "cache"), {}), 1);
  });
}

TEST_F(OutOfMemory, InReadingACache) {
  const std::size_t loads = negating_plugin_loads();
  fail_each_in_compiling(negated_sum(), on_both_plugins(folder.path()), sum_problem(3));
  EXPECT_GT(negating_plugin_loads(), loads);
}

TEST_F(OutOfMemory, InSaving) {
  const Model old = negated_sum();
  const Model model = Model::load(write_dense_file(folder.path(), "onnx"));
  for (const char* name : {"saved.pinnace", "saved.armnn"}) {
    const fs::path path = folder.path() / name;
    fail_each_allocation([&](Attempt attempt) {
      old.save(folder.path() / "old.pinnace");
      fs::rename(folder.path() / "old.pinnace", path);
      const bool is_saved = attempt([&] { model.save(path); });
      expect_solves(compile(Model::load(path), kOnCpu),
                    is_saved ? dense_problem() : sum_problem(2));
      EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
      fs::remove(path);
    });
  }
}

TEST_F(OutOfMemory, InTracing) {
  const CompileOptions options = on_both_plugins({});
  const Model model = negated_sum();
  const Problem problem = sum_problem(3);
  const std::vector<TensorView> inputs = problem.views();
  const TraceOptions streamed{.stream = folder.path() / "streamed.json"};
  const fs::path saved = folder.path() / "saved.json";
  const std::vector<std::string> counters{"pinnace/runs", "sample/additions"};
  fail_each_allocation([&](Attempt attempt) {
    Runner runner(compile(model, options));
    expect_solves(runner, problem);
    attempt([&] {
      Trace stream(streamed);
      Trace kept;
      kept.sample(counters, std::chrono::hours(1));
      runner.run(inputs);
      stream.stop();
      kept.save(saved);
    });
    EXPECT_FALSE(is_profiling());
    const Trace later;
    expect_solves(runner, problem);
    EXPECT_THAT(later.json(), HasSubstr(R"("name":"chain")"));
  });
}

/// The handles of a client in C, which stops at its first failure.
struct CClient {
  CClient() = default;
  CClient(const CClient&) = delete;
  CClient& operator=(const CClient&) = delete;
  ~CClient() {
    pn_model_release(model);
    pn_program_release(program);
    pn_runner_release(runner);
    pn_cancellation_release(cancellation);
  }

  pn_status work(const char* path, const char* copy) {
    const pn_compile_options options{
        .struct_size = sizeof options, .threads = 1, .skip_optimization = 1};
    const std::array<float, 2> x{0, 1};
    const pn_input input{PN_FLOAT32, {2, {1, 2}}, x.data(), sizeof x};
    pn_output output{PN_FLOAT32, y.data(), sizeof y};
    pn_status status = pn_model_load(path, nullptr, &model);
    if (status == PN_OK) status = pn_model_save(model, copy);
    if (status == PN_OK) status = pn_compile(model, &options, &program);
    if (status == PN_OK) status = pn_runner_create(program, &runner);
    if (status == PN_OK) status = pn_cancellation_create(&cancellation);
    const pn_run_options limits{sizeof limits, cancellation};
    return status == PN_OK ? pn_runner_run(runner, &input, 1, &output, 1, &limits) : status;
  }

  pn_model* model = nullptr;
  pn_program* program = nullptr;
  pn_runner* runner = nullptr;
  pn_cancellation* cancellation = nullptr;
  std::array<float, 3> y{};
};

TEST_F(OutOfMemory, InTheCApi) {
  const fs::path path = write_dense_file(folder.path(), "tflite");
  const fs::path copy = folder.path() / "copy.pinnace";
  const Error refusal(ErrorCode::out_of_memory, "a call has failed");
  fail_each_allocation([&](Attempt attempt) {
    CClient client;
    pn_status status = PN_OK;
    const bool has_succeeded = attempt([&] {
      status = client.work(path.c_str(), copy.c_str());
      if (status != PN_OK) throw Error(refusal);
    });
    if (has_succeeded) {
      EXPECT_THAT(client.y, ElementsAre(12, 24, 36));
    } else {
      EXPECT_EQ(status, PN_OUT_OF_MEMORY);
      EXPECT_THAT(pn_last_error(), testing::ContainsRegex("out of memory|cannot allocate"));
    }
  });
}

}  // namespace
}  // namespace pinnace::test
