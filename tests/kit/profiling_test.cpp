#include "pinnace/profiling.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <atomic>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <thread>

#include "kit/support.hpp"
#include "pinnace/pinnace.h"

namespace pinnace::test {
namespace {

using Json = nlohmann::json;
using std::chrono::microseconds;
using testing::IsEmpty;

constexpr std::chrono::hours kNever{1};

/// One member, by its JSON pointer, of each event with this phase and category.
Json pick(const Json& events, const char* phase, const char* category, const char* member) {
  Json picked = Json::array();
  for (const Json& event : events) {
    if (event["ph"] == phase && event.value("cat", "") == category) {
      picked.push_back(event[Json::json_pointer(member)]);
    }
  }
  return picked;
}

Json events_of(const Trace& trace) { return Json::parse(trace.json()); }

double value_of(const char* counter) { return read_counter(counter).at(0); }

void note(const char* name) {
  const auto now = std::chrono::steady_clock::now();
  add_trace_event(name, now, now);
}

/// A plugin that accepts no node, has two counters, and refuses periods under a millisecond.
struct Meter {
  static pn_status select(void* context, const std::uint8_t* selected, std::uint64_t period_ns,
                          const pn_message* why) {
    if (period_ns != 0 && period_ns < 1'000'000) return pn_fail(why, PN_UNSUPPORTED, "too often");
    static_cast<Meter*>(context)->selections.push_back(
        fmt::format("{}{} every {}", selected[0], selected[1], period_ns));
    return PN_OK;
  }

  static void read(void* context, std::size_t index, double* values) {
    for (std::size_t core = 0; core <= index; ++core) values[core] = core == 0 ? 300 : 310;
    static_cast<Meter*>(context)->when_read();
  }

  static pn_status create(void* context, const pn_backend_settings* settings, pn_instance* instance,
                          const pn_message* /*why*/) {
    static_cast<Meter*>(context)->profiler = settings->profiler;
    instance->self = context;
    return PN_OK;
  }

  /// As a device that hands over its events only when it is asked to.
  static void notify(void* self, pn_event event) {
    if (event != PN_EVENT_PROFILING_ENDS) return;
    const pn_profiler& profiler = *static_cast<Meter*>(self)->profiler;
    const pn_timed_event held{"held back", 1000, 3000, nullptr, "DMA"};
    profiler.add_event(profiler.context, &held);
  }

  BackendRegistry registry() {
    static const pn_counter stalls{nullptr, "stalls", "cycles", "Waits", 1, 0};
    static const pn_counter heat{"board", "heat", "kelvin", "Of each core", 0, 2};
    static const pn_counter* const both[] = {&stalls, &heat, nullptr};
    pn_backend backend{.abi_major = 1, .name = "meter", .context = this};
    backend.supports = [](void*, const pn_node*, const pn_message*) -> pn_status {
      return PN_UNSUPPORTED;
    };
    backend.run = [](void*, const pn_call*, const pn_message*) -> pn_status { return PN_OK; };
    backend.counters = both;
    backend.create = create;
    backend.notify = notify;
    backend.read_counter = read;
    backend.select_counters = select;
    BackendRegistry made;
    made.add(backend);
    return made;
  }

  std::vector<std::string> selections;
  std::function<void()> when_read = [] {};
  const pn_profiler* profiler = nullptr;
};

TEST(Trace, HasOnlyWhatHappensWhileItGoes) {
  Runner runner(compile(diamond(), kOnReference));
  runner.run({list({1, 2})});
  EXPECT_FALSE(is_profiling());
  Trace trace;
  EXPECT_TRUE(is_profiling());
  runner.run({list({1, 2})});
  trace.stop();
  EXPECT_FALSE(is_profiling());
  runner.run({list({1, 2})});

  const Json events = events_of(trace);
  EXPECT_EQ(pick(events, "X", "node", "/name"), Json({"a", "b", "c"}));
  EXPECT_THAT(pick(events, "X", "compile", "/name"), IsEmpty());
  const Json run_start = pick(events, "X", "run", "/ts");
  ASSERT_EQ(run_start.size(), 1);
  const Json starts = pick(events, "X", "node", "/ts");
  EXPECT_TRUE(std::ranges::is_sorted(starts.get<std::vector<double>>()));
  EXPECT_GE(starts.front(), run_start[0]);
  EXPECT_LE(starts.back(),
            run_start[0].get<double>() + pick(events, "X", "run", "/dur")[0].get<double>() + 0.002);
}

TEST(Trace, HasEachIterationOfALoop) {
  Runner runner(compile(fibonacci({}), kOnReference));
  const Trace trace;
  runner.run({scalar(5), scalar(0), scalar(1)});
  const Json names = pick(events_of(trace), "X", "node", "/name");
  EXPECT_EQ(std::count(names.begin(), names.end(), "count"), 5);
}

TEST(Trace, ShowsCopiesAndTellsABackendWhenItBeginsAndEnds) {
  const MockBackend mock({.memory = MockMemory::hidden});
  Runner runner(compile(diamond(), on(mock, kAllOnMock)));
  Trace first;
  Trace second;
  first.stop();
  runner.run({list({1, 2})});
  second.stop();
  EXPECT_THAT(mock.log().events,
              ElementsAre(PN_EVENT_LOADED, PN_EVENT_PROFILING_BEGINS, PN_EVENT_RUN_BEGINS,
                          PN_EVENT_RUN_ENDED, PN_EVENT_PROFILING_ENDS));
  EXPECT_THAT(events_of(first), IsEmpty());
  const Json events = events_of(second);
  EXPECT_EQ(pick(events, "X", "copy", "/name"), Json({"a + b + c", "a + b + c"}));
  EXPECT_EQ(pick(events, "X", "node", "/args/layers").back(), Json({"a", "b", "c"}));
}

TEST(Trace, KeepsWhatAPluginAddsOnHearingOfTheEnd) {
  Meter meter;
  const Program program =
      compile(diamond(), {.backends = {"meter"}, .registry = meter.registry(), .cache_dir = ""});
  Trace trace;
  trace.stop();
  const Json events = events_of(trace);
  EXPECT_EQ(pick(events, "X", "plugin", "/name"), Json({"held back"}));
  EXPECT_EQ(pick(events, "X", "plugin", "/dur"), Json({2}));
  EXPECT_EQ(pick(events, "M", "", "/args/name"), Json({"meter: DMA"}));
  EXPECT_EQ(pick(events, "M", "", "/tid"), pick(events, "X", "plugin", "/tid"));
}

TEST(Trace, GivesEachThreadATrack) {
  const Program program = compile(diamond(), kOnReference);
  const Trace trace;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) threads.emplace_back([&] { expect_diamond(program); });
  threads.clear();
  const Json tracks = pick(events_of(trace), "X", "node", "/tid");
  EXPECT_EQ(tracks.size(), 12);
  EXPECT_EQ(std::set(tracks.begin(), tracks.end()).size(), 4);
}

TEST(Trace, CountsWhatItCannotKeep) {
  const Trace trace({.most_events = 2});
  for (const char* name : {"a\"b", "</script>\xff", "c", "d", "e"}) note(name);
  const Json events = events_of(trace);
  EXPECT_EQ(pick(events, "X", "application", "/name"), Json({"a\"b", "</script>\uFFFD"}));
  EXPECT_EQ(pick(events, "i", "trace", "/args/count"), Json({3}));
}

TEST(Trace, StreamsToAPipeWhileItGoes) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "pipe";
  ASSERT_EQ(::mkfifo(path.c_str(), S_IRWXU), 0);
  const int reader = ::open(path.c_str(), O_RDONLY | O_NONBLOCK);
  Trace trace({.stream = path});
  ::fcntl(reader, F_SETFL, 0);
  note("early");
  std::string text;
  for (char each = 0; !text.ends_with("early") && ::read(reader, &each, 1) == 1;) text += each;
  EXPECT_THAT(text, testing::EndsWith("early"));
  EXPECT_THAT([&] { trace.json(); }, fails_with(ErrorCode::invalid_argument, "is streamed"));

  ::close(reader);
  note("unheard");
  EXPECT_THAT([&] { trace.stop(); }, fails_with(ErrorCode::unwritable_file, "Broken pipe"));
  EXPECT_FALSE(is_profiling());
}

TEST(Trace, NamesAFileThatItCannotWrite) {
  EXPECT_THAT([] { Trace({.stream = "/absent/trace.json"}); },
              fails_with(ErrorCode::unwritable_file, "/absent/trace.json"));
  EXPECT_FALSE(is_profiling());
  Trace full({.stream = "/dev/full"});
  EXPECT_THAT([&] { full.stop(); }, fails_with(ErrorCode::unwritable_file, "No space left"));
}

TEST(Trace, StaysInTheParentOfAFork) {
  Trace trace;
  trace.sample({"pinnace/runs"}, microseconds(100));
  const pid_t child = ::fork();
  if (child == 0) {
    const bool was_on = is_profiling();
    trace.stop();
    trace = Trace();
    note("in the child");
    ::_exit(!was_on && events_of(trace).size() == 1 ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(is_profiling());
}

TEST(Trace, IsInTheCApi) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "trace.json";
  pn_trace* trace = nullptr;
  ASSERT_EQ(pn_trace_start(path.c_str(), &trace), PN_OK);
  const char* const ids[] = {"pinnace/runs", "absent"};
  EXPECT_EQ(pn_trace_sample(trace, ids, 2, 1000), PN_INVALID_ARGUMENT);
  EXPECT_EQ(pn_trace_sample(trace, ids, 1, 1000), PN_OK);
  expect_diamond(compile(diamond(), kOnReference));
  EXPECT_EQ(pn_trace_stop(trace), PN_OK);
  pn_trace_release(trace);
  const Json runs = pick(Json::parse(std::ifstream(path)), "C", "counter", "/args/value");
  EXPECT_EQ(runs.back().get<double>() - runs.front().get<double>(), 1);
}

TEST(Counters, FollowProgramsBackendsRunsAndMemory) {
  const std::vector<const char*> ids{"pinnace/programs_loaded", "pinnace/programs_unloaded",
                                     "pinnace/runs", "pinnace/backends_registered"};
  BackendRegistry registry;
  std::vector<double> rises(ids.size());
  std::ranges::transform(ids, rises.begin(), value_of);
  MockBackend().add_to(registry);
  const Program kept = compile(diamond(), kOnReference);
  for (int i = 0; i < 3; ++i) expect_diamond(kept);
  compile(diamond(), kOnReference);
  for (std::size_t i = 0; i < ids.size(); ++i) rises[i] = value_of(ids[i]) - rises[i];
  EXPECT_THAT(rises, ElementsAre(2, 1, 3, 1));

  const double bytes = value_of("pinnace/tensor_memory");
  {
    const Tensor tensor = list(std::vector<float>(1000));
    EXPECT_GE(value_of("pinnace/tensor_memory"), bytes + 4000);
  }
  EXPECT_EQ(value_of("pinnace/tensor_memory"), bytes);
  EXPECT_GT(value_of("pinnace/resident_memory"), 1e6);
}

TEST(Counters, OfTheApplicationLastWhileTheyAreHeld) {
  const CounterInfo info{"app", "frames", "frames", "Seen so far", true, 2};
  {
    const Counter frames(info);
    frames.add();
    frames.add(2);
    frames.set(7, 1);
    EXPECT_THAT(read_counter("app/frames"), ElementsAre(3, 7));
    EXPECT_THAT(counters(), testing::Contains(info));
    EXPECT_THAT([&] { frames.add(1, 2); }, fails_with(ErrorCode::invalid_argument, "no core 2"));
    EXPECT_THAT([&] { Counter{info}; }, fails_with(ErrorCode::invalid_argument, "already"));
  }
  EXPECT_THAT([] { read_counter("app/frames"); },
              fails_with(ErrorCode::invalid_argument, "the known ones are pinnace/"));
  EXPECT_THAT([] { Counter({"a/b", "c"}); }, fails_with(ErrorCode::invalid_argument, "no '/'"));
}

TEST(Counters, AreSampledInEachPeriodUntilOneOfZero) {
  const Counter level({"app", "level"});
  Trace trace;
  const auto samples = [&] { return pick(events_of(trace), "C", "counter", "/args/value"); };
  trace.sample({"app/level"}, microseconds(500));
  level.set(1);
  while (samples().size() < 5) std::this_thread::yield();
  trace.sample({}, microseconds(0));
  const Json taken = samples();
  EXPECT_EQ(taken.front(), 0);
  EXPECT_EQ(taken.back(), 1);
  std::this_thread::sleep_for(microseconds(5000));
  EXPECT_EQ(samples(), taken);
  EXPECT_THAT([&] { trace.sample({"app/level"}, microseconds(-1)); },
              fails_with(ErrorCode::invalid_argument, "the period is -1"));
}

TEST(Counters, OfAPluginAreSelectedAndMayBeRefused) {
  Meter meter;
  const BackendRegistry registry = meter.registry();
  EXPECT_THAT(counters(), testing::Contains(CounterInfo{"meter", "stalls", "cycles", "Waits"}));
  Trace trace;
  EXPECT_THAT([&] { trace.sample({"board/heat"}, microseconds(500)); },
              fails_with(ErrorCode::backend_failed, "'meter' refuses to be sampled: too often"));
  trace.sample({"board/heat"}, kNever);
  Trace other;
  other.sample({"meter/stalls"}, microseconds(2000));
  other.stop();
  trace.stop();
  EXPECT_THAT(meter.selections, ElementsAre("01 every 3600000000000", "11 every 2000000",
                                            "01 every 3600000000000", "00 every 0"));
  const Json events = events_of(trace);
  EXPECT_EQ(pick(events, "C", "counter", "/args")[0], Json({{"core 0", 300}, {"core 1", 310}}));
  EXPECT_EQ(pick(events, "i", "counter", "/args/unit"), Json({"kelvin"}));
}

TEST(Counters, OfAPluginInTwoRegistriesHaveOneSelection) {
  Meter meter;
  const BackendRegistry first = meter.registry();
  Trace trace;
  trace.sample({"board/heat"}, kNever);
  const BackendRegistry second = meter.registry();
  Trace().sample({"meter/stalls"}, kNever);
  EXPECT_THAT(meter.selections, ElementsAre("01 every 3600000000000", "11 every 3600000000000",
                                            "01 every 3600000000000"));
}

TEST(Counters, ThatAreBeingSampledLeaveAPluginFreeInTheChildOfAFork) {
  std::atomic<int> reads = 0;
  std::atomic<bool> has_forked = false;
  Meter meter;
  meter.when_read = [&] {
    if (++reads == 2) has_forked.wait(false);  // The first is on the thread that calls `sample`.
  };
  const BackendRegistry registry = meter.registry();
  Trace trace;
  trace.sample({"meter/stalls"}, microseconds(1000));
  while (reads < 2) std::this_thread::yield();
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(20);
    ::_exit(value_of("meter/stalls") == 300 ? 0 : 1);
  }
  has_forked = true;
  has_forked.notify_one();
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace pinnace::test
