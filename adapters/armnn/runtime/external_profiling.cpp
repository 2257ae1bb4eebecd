#include "runtime/external_profiling.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "runtime/notices.hpp"

namespace armnn::adapter {

ExternalProfiling::ExternalProfiling(
    const IRuntime::CreationOptions::ExternalProfilingOptions& options) {
  if (!options.m_EnableProfiling) return;
  const Notices notices;
  if (!options.m_IncomingCaptureFile.empty()) notices.add("IncomingCaptureFile has no effect");
  if (options.m_OutgoingCaptureFile.empty()) {
    notices.add("external profiling has no effect without an OutgoingCaptureFile");
    return;
  }
  throwing<BackendProfilingException>([&] {
    trace_.emplace(pinnace::TraceOptions{.stream = options.m_OutgoingCaptureFile});
    if (options.m_CapturePeriod == 0) return;
    std::vector<std::string> ids;
    for (const pinnace::CounterInfo& counter : pinnace::counters()) ids.push_back(counter.id());
    trace_->sample(
        ids, std::chrono::microseconds(std::max(options.m_CapturePeriod, LOWEST_CAPTURE_PERIOD)));
  });
}

ExternalProfiling::~ExternalProfiling() {
  try {
    if (trace_) trace_->stop();
  } catch (const pinnace::Error& error) {
    ARMNN_LOG(error) << error.what();
  }
}

}  // namespace armnn::adapter
