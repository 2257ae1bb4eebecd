// Threads that cannot start.

#include <pthread.h>

#include <thread>

#include "base/team.hpp"
#include "base/thread_pool.hpp"
#include "faults/holdings.hpp"
#include "kit/support.hpp"
#include "samples/problems.hpp"

namespace pinnace::test {
namespace {

/// While it lives, each new thread asks for a stack that no system has room for.
class NoNewThreads {
 public:
  NoNewThreads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, SIZE_MAX / 2);
    pthread_setattr_default_np(&impossible);
    pthread_attr_destroy(&impossible);
  }
  NoNewThreads(const NoNewThreads&) = delete;
  NoNewThreads& operator=(const NoNewThreads&) = delete;
  ~NoNewThreads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_{};
};

TEST(WithNoNewThreads, ARunUsesThoseThatThereAreAndThePoolGrowsLater) {
  const std::size_t threads = pool_workers(0).size() + 2;
  {
    const NoNewThreads shortage;
    EXPECT_EQ(Team(threads).size(), threads - 1);
    expect_solves(compile(wide_product(), {.threads = threads}), wide_problem(kRowsForThreads));
  }
  for (int tries = 0; tries < 3000 && Team(threads).size() < threads; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(Team(threads).size(), threads);
}

TEST(WithNoNewThreads, AnAsyncRunnerIsAnError) {
  const Holdings held = holdings();
  {
    const NoNewThreads shortage;
    EXPECT_THAT([] { AsyncRunner(compile(fibonacci({}))); },
                fails_with(ErrorCode::out_of_memory, "cannot start the runner's thread"));
  }
  EXPECT_EQ(holdings(), held);
}

TEST(WithNoNewThreads, ATraceCanNeitherStreamNorSampleButStillRecords) {
  const TemporaryFolder folder;
  const Holdings held = holdings();
  {
    const NoNewThreads shortage;
    const auto is_refused = fails_with(ErrorCode::out_of_memory, "cannot start a thread");
    EXPECT_THAT([&] { Trace({.stream = folder.path() / "trace.json"}); }, is_refused);
    Trace trace;
    EXPECT_THAT([&] { trace.sample({"pinnace/runs"}, std::chrono::seconds(1)); }, is_refused);
    expect_solves(compile(negated_sum(), kOnReference), sum_problem(2));
    EXPECT_THAT(trace.json(), HasSubstr(R"("name":"sum")"));
  }
  EXPECT_EQ(holdings(), held);
}

}  // namespace
}  // namespace pinnace::test
