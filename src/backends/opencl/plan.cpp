#include "backends/opencl/plan.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace pinnace::opencl {
namespace {

bool can_report_fault(const Step& step) {
  return std::ranges::any_of(step.launches, [](const ReadyLaunch& ready) {
    return std::ranges::count(ready.launch.arguments, kFaultFlag, &Argument::value) != 0;
  });
}

/// Its workspace is the layout's, followed by the fault flag.
class OpenclPlan final : public Plan {
 public:
  OpenclPlan(const Session& session, const Graph& graph, std::vector<Step> steps)
      : session_(session), steps_(std::move(steps)) {
    std::vector<StepMemory> memory;
    memory.reserve(steps_.size());
    for (const Step& step : steps_) memory.push_back(step.memory);
    layout_ = lay_out(graph, memory);
    for (Step& step : steps_) {
      step.info.describe_memory(graph, step.memory, layout_, &step - steps_.data());
      const auto& [reads, writes, is_view, may_overwrite, scratch_bytes] = step.memory;
      if (!is_view || layout_.values[reads.front()] != layout_.values[writes.front()]) continue;
      step.launches.clear();
      step.info.kernel = "view";
    }
    can_fault_ = std::ranges::any_of(steps_, can_report_fault);

    std::uint64_t bytes = device().workspace_bytes;
    for (const std::vector<ValueId>* ids : {&graph.inputs, &graph.outputs}) {
      for (const ValueId id : *ids) bytes += round_up(byte_size(graph.type(id)) + 1, kAlignment);
    }
    session.memory.check_room(bytes);
  }

  std::size_t workspace_bytes() const override { return 0; }
  std::size_t useful_threads() const override { return 1; }

  DeviceNeeds device() const override {
    return {&session_.memory, layout_.workspace_bytes + kAlignment};
  }

  std::vector<StepInfo> steps() const override {
    std::vector<StepInfo> all;
    all.reserve(steps_.size());
    for (const Step& step : steps_) all.push_back(step.info);
    return all;
  }

  std::size_t step_count() const override { return steps_.size(); }

  void run(const Buffers& buffers, const RunContext& context) const override {
    const DeviceBuffers& places = *buffers.device;
    const auto place_of = [&](const Argument& argument) { return locate(argument.value, places); };
    if (can_fault_) session_.memory.fill(locate(kFaultFlag, places), sizeof(int), kNoFault);
    const bool is_timed = context.timer.is_on();
    const StepLog::Time begun = is_timed ? std::chrono::steady_clock::now() : StepLog::Time();
    std::vector<std::pair<std::size_t, Event>> events;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      context.stop_if_asked();
      for (const ReadyLaunch& ready : steps_[index].launches) {
        enqueue(session_, ready, place_of,
                is_timed ? &events.emplace_back(index, nullptr).second : nullptr);
      }
      // Some drivers start nothing until they are told to.
      if (index % kStepsPerFlush == 0) {
        cl::check(cl::api().Flush(session_.queue.get()), "submit its work");
      }
    }
    if (!events.empty()) note_times(events, begun, context.timer);
    if (can_fault_) check_for_fault(locate(kFaultFlag, places));
  }

 private:
  static constexpr std::int32_t kNoFault = INT32_MAX;
  static constexpr std::size_t kStepsPerFlush = 16;

  /// The device has a clock of its own, by which the first event was queued just after `begun`.
  static void note_times(std::span<const std::pair<std::size_t, Event>> events, StepLog::Time begun,
                         const StepTimer& timer) {
    const StepLog::Time origin = begun - times_of(events.front().second).queued;
    for (const auto& [index, event] : events) {
      const EventTimes times = times_of(event);
      timer.note(index, origin + times.start, origin + times.end, "opencl: queue");
    }
  }

  Place locate(ValueId id, const DeviceBuffers& places) const {
    const auto [buffer, start] = places.workspace;
    if (id == kFaultFlag) return {buffer, start + layout_.workspace_bytes};
    const Location& location = layout_.values[id];
    if (location.space == Location::Space::input) return places.inputs[location.position];
    if (location.space == Location::Space::output) return places.outputs[location.position];
    return {buffer, start + location.position};
  }

  void check_for_fault(Place flag) const {
    std::int32_t index = 0;
    session_.memory.read(flag, &index, sizeof index);
    if (index == kNoFault) return;
    const StepInfo& step = steps_.at(index).info;
    fail(ErrorCode::invalid_argument, "{} '{}': {}", step.op, step.name(),
         step.op.starts_with("Gather")
             ? "an index is out of range"
             : "a result is not finite in float16; run it without reduced precision");
  }

  const Session& session_;
  std::vector<Step> steps_;
  Layout layout_;
  bool can_fault_ = false;
};

}  // namespace

std::unique_ptr<const Plan> make_plan(const Session& session, const Graph& graph,
                                      std::vector<Step> steps) {
  return std::make_unique<OpenclPlan>(session, graph, std::move(steps));
}

}  // namespace pinnace::opencl
