#include "profiler.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "settings.hpp"

namespace pinnace::litert {
namespace {

/// As in Arm NN, the default is also the shortest, and 0 samples nothing.
std::chrono::microseconds capture_period(const OptionValues& values) {
  constexpr std::chrono::microseconds kShortest{10'000};
  if (!values.has("counter-capture-period")) return kShortest;
  const std::chrono::microseconds given(values.number("counter-capture-period"));
  return given.count() == 0 ? given : std::max(given, kShortest);
}

}  // namespace

Profiler::Profiler(const OptionValues& values) {
  if (values.is_on("enable-internal-profiling")) internal_.emplace();
  const std::string file = values.text("outgoing-capture-file");
  if (!values.is_on("enable-external-profiling") || file.empty()) return;
  external_.emplace(TraceOptions{.stream = file});
  std::vector<std::string> ids;
  for (const CounterInfo& counter : counters()) ids.push_back(counter.id());
  external_->sample(ids, capture_period(values));
}

Profiler::~Profiler() {
  try {
    if (internal_) {
      std::fputs(internal_->json().c_str(), stdout);
      std::fflush(stdout);
    }
    if (external_) external_->stop();
  } catch (const std::exception& error) {
    print(error.what());
  }
}

}  // namespace pinnace::litert
