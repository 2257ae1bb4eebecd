#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "c_api/support.hpp"
#include "pinnace/builder.hpp"

namespace pinnace::test {
namespace {

class WatcherInC : public testing::Test {
 protected:
  ~WatcherInC() override {
    pn_runner_release(runner);
    pn_program_release(program);
  }

  /// The model stores its input in halves, as "steps", and then gives their real values.
  pn_status compile_watching(const std::vector<const char*>& names) {
    ModelBuilder builder;
    const auto x = builder.input("x", {DataType::float32, {kUnknown}});
    const auto steps =
        builder.add({"Quantize", {x}, {{"to", "int8"}}, {{{0.5F}, {0}}}, {}, "steps"});
    builder.output("y", builder.add("Dequantize", steps));
    const pn_model model(builder.build());
    watcher.tensors = names.data();
    watcher.tensor_count = names.size();
    pn_compile_options options = PN_COMPILE_OPTIONS_INIT;
    options.watcher = &watcher;
    const pn_status compiled = pn_compile(&model, &options, &program);
    return compiled == PN_OK ? pn_runner_create(program, &runner) : compiled;
  }

  pn_status run() {
    std::array<float, 2> x{1, -2};
    std::array<float, 2> y{};
    const pn_input input{PN_FLOAT32, {1, {2}}, x.data(), sizeof x};
    pn_output output{PN_FLOAT32, y.data(), sizeof y};
    return pn_runner_run(runner, &input, 1, &output, 1, nullptr);
  }

  static pn_status see(const pn_watched_tensor* tensor, void* context) {
    auto& test = *static_cast<WatcherInC*>(context);
    const pn_tensor_info& info = *tensor->info;
    test.seen.emplace_back(info.name);
    EXPECT_EQ(shape_of(info.shape), Shape{2});
    if (info.dtype == PN_INT8) {
      EXPECT_STREQ(tensor->node_name, "steps");
      EXPECT_EQ(info.scales[0], 0.5F);
      EXPECT_THAT(std::span(static_cast<const std::int8_t*>(tensor->data), info.byte_size),
                  testing::ElementsAre(2, -4));
    }
    return test.status;
  }

  pn_watcher watcher{.struct_size = sizeof(pn_watcher), .see = see, .context = this};
  pn_status status = PN_OK;
  std::vector<std::string> seen;
  pn_program* program = nullptr;
  pn_runner* runner = nullptr;
};

TEST_F(WatcherInC, SeesEveryTensor) {
  ASSERT_EQ(compile_watching({}), PN_OK);
  EXPECT_EQ(run(), PN_OK);
  EXPECT_THAT(seen, testing::ElementsAre("x", "steps", testing::_));
}

TEST_F(WatcherInC, SeesThoseThatItNamesAndMayEndTheRun) {
  ASSERT_EQ(compile_watching({"steps"}), PN_OK);
  status = PN_CANCELLED;
  EXPECT_THAT(run(), is_failure(status, "the watcher failed on 'steps': cancelled"));
  status = PN_OK;
  EXPECT_EQ(run(), PN_OK);
  EXPECT_THAT(seen, testing::ElementsAre("steps", "steps"));
}

TEST_F(WatcherInC, RefusesABadWatcher) {
  EXPECT_THAT(compile_watching({"absent"}), is_invalid("cannot watch 'absent'"));
  EXPECT_THAT(compile_watching({nullptr}), is_null("the name of a tensor to watch"));
  watcher.see = nullptr;
  EXPECT_THAT(compile_watching({}), is_null("options->watcher->see"));
}

}  // namespace
}  // namespace pinnace::test
