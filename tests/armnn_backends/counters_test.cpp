// A backend's profiling context, as Pinnace's counters.
#include "pinnace/error.hpp"
#include "pinnace/profiling.hpp"
#include "spy.hpp"

namespace armnn::test {
namespace {

namespace pipe = arm::pipe;
using namespace std::chrono_literals;
using testing::ElementsAre;

struct Meter final : pipe::IBackendProfilingContext {
  std::uint16_t RegisterCounters(std::uint16_t highest) override {
    const auto registrar = service->GetCounterRegistrationInterface(highest);
    registrar->RegisterCategory("Meter");
    const std::uint16_t device = registrar->RegisterDevice("npu", 2);
    registrar->RegisterCounter(0, "Meter", 0, 0, 64, "reads", "Read so far", std::string("bytes"));
    return registrar->RegisterCounter(second_id, "Meter", 1, 0, 1, "heat", "", {}, {}, device);
  }

  Optional<std::string> ActivateCounters(std::uint32_t microseconds,
                                         const std::vector<std::uint16_t>& ids) override {
    if (microseconds == 777) return std::string("that period is unlucky");
    period = microseconds;
    active = ids;
    return {};
  }

  std::vector<pipe::Timestamp> ReportCounterValues() override {
    return std::exchange(unreported, {});
  }
  bool EnableProfiling(bool enabled) override { return is_enabled = enabled; }
  bool EnableTimelineReporting(bool) override { return true; }

  IBackendInternal::IBackendProfilingPtr service;
  std::uint16_t second_id = 10;
  std::vector<pipe::Timestamp> unreported;
  std::uint32_t period = 0;
  std::vector<std::uint16_t> active;
  bool is_enabled = false;
};

class Counters : public Spy {
 protected:
  Counters() {
    make_profiling = [this](IBackendInternal::IBackendProfilingPtr& service) {
      meter->service = std::move(service);
      return meter;
    };
    output(sum(input({1}), input({1})));
  }

  std::shared_ptr<Meter> meter = std::make_shared<Meter>();
};

TEST_F(Counters, AreListedWhileTheRuntimeLasts) {
  const pinnace::CounterInfo reads{"Meter", "reads", "bytes", "Read so far", true, 0};
  const pinnace::CounterInfo heat{"Meter", "heat", "", "", false, 2};
  load();
  EXPECT_THAT(pinnace::counters(), testing::IsSupersetOf({reads, heat}));
  runtime.reset();
  EXPECT_THAT(pinnace::counters(), testing::Not(testing::Contains(reads)));
}

TEST_F(Counters, IncreasesAddUpAndLevelsReplaceEachOther) {
  load();
  meter->unreported = {{1, {{0, 1}, {10, 40}, {11, 50}}}, {2, {{0, 2}, {11, 55}}}};
  EXPECT_THAT(pinnace::read_counter("Meter/heat"), ElementsAre(40, 55));
  meter->service->ReportCounters({{3, {{0, 4}}}});
  EXPECT_THAT(pinnace::read_counter("Meter/reads"), ElementsAre(7 * 64));
}

TEST_F(Counters, ATraceEnablesAndActivatesThem) {
  load();
  pinnace::Trace trace;
  EXPECT_TRUE(meter->is_enabled && meter->service->IsProfilingEnabled());
  trace.sample({"Meter/heat"}, 2s);
  EXPECT_EQ(meter->period, 2'000'000U);
  EXPECT_THAT(meter->active, ElementsAre(10, 11));
  EXPECT_EQ(meter->service->GetActiveCounters().size(), 2U);
  EXPECT_FALSE(meter->service->GetCounterStatus(0).m_Enabled);
  EXPECT_THAT([&] { trace.sample({"Meter/reads"}, 777us); },
              testing::ThrowsMessage<pinnace::Error>(testing::HasSubstr("that period is unlucky")));
  trace.stop();
  EXPECT_THAT(meter->active, ElementsAre());
  EXPECT_FALSE(meter->is_enabled);
}

TEST_F(Counters, AnIdThatIsTakenMakesTheBackendUnavailable) {
  meter->second_id = 0;
  EXPECT_THAT([&] { load(); }, testing::ThrowsMessage<InvalidArgumentException>(
                                   testing::HasSubstr("'heat' has an id that is taken")));
}

}  // namespace
}  // namespace armnn::test
