// The entry points that prepare an execution, start it in one of four ways, and read its results.

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>

#include "execution.hpp"

struct ANeuralNetworksBurst {
  std::shared_ptr<const pinnace::nnapi::Compilation> compilation;
  std::atomic<bool> is_busy = false;
};

namespace pinnace::nnapi {
namespace {

void compute_now(Execution& execution, ExecutionMode mode) {
  const Request request{mode};
  execution.begin(request);
  const Result result = execution.compute(request);
  if (result != Result::no_error) fail(result, "the computation failed");
}

/// On a thread of its own, as it may wait for its dependencies without bound.
ANeuralNetworksEvent* compute_later(const std::shared_ptr<Execution>& execution, Request request) {
  execution->begin(request);
  try {
    // An event keeps this function, which lets go of all else so that events form no long chain.
    auto work = [owner = execution, request = std::move(request)]() mutable {
      return std::exchange(owner, nullptr)->compute(std::exchange(request, {}));
    };
    return new ANeuralNetworksEvent{
        {std::make_shared<Event>(std::async(std::launch::async, std::move(work)).share())}};
  } catch (...) {
    execution->abandon();
    throw;
  }
}

void require_fit(const Execution::Output& output) {
  if (!output.fits) fail(Result::output_insufficient_size, "the output's buffer is too small");
}

}  // namespace
}  // namespace pinnace::nnapi

using namespace pinnace::nnapi;

int ANeuralNetworksExecution_create(ANeuralNetworksCompilation* compilation,
                                    ANeuralNetworksExecution** execution) {
  return guarded([&] {
    auto*& made = cleared(execution);
    made = new ANeuralNetworksExecution{{std::make_shared<Execution>(object_of(compilation))}};
  });
}

int ANeuralNetworksExecution_enableInputAndOutputPadding(ANeuralNetworksExecution* execution,
                                                         bool enable) {
  return guarded([&] { object_of(execution)->allow_padding(enable); });
}

int ANeuralNetworksExecution_setInput(ANeuralNetworksExecution* execution, std::int32_t index,
                                      const ANeuralNetworksOperandType* type, const void* buffer,
                                      std::size_t length) {
  auto* bytes = static_cast<std::byte*>(const_cast<void*>(buffer));
  return guarded(
      [&] { object_of(execution)->set_buffer(Direction::input, index, type, bytes, length); });
}

int ANeuralNetworksExecution_setInputFromMemory(ANeuralNetworksExecution* execution,
                                                std::int32_t index,
                                                const ANeuralNetworksOperandType* type,
                                                const ANeuralNetworksMemory* memory,
                                                std::size_t offset, std::size_t length) {
  return guarded([&] {
    object_of(execution)->set_memory(Direction::input, index, type, object_of(memory), offset,
                                     length);
  });
}

int ANeuralNetworksExecution_setOutput(ANeuralNetworksExecution* execution, std::int32_t index,
                                       const ANeuralNetworksOperandType* type, void* buffer,
                                       std::size_t length) {
  auto* bytes = static_cast<std::byte*>(buffer);
  return guarded(
      [&] { object_of(execution)->set_buffer(Direction::output, index, type, bytes, length); });
}

int ANeuralNetworksExecution_setOutputFromMemory(ANeuralNetworksExecution* execution,
                                                 std::int32_t index,
                                                 const ANeuralNetworksOperandType* type,
                                                 const ANeuralNetworksMemory* memory,
                                                 std::size_t offset, std::size_t length) {
  return guarded([&] {
    object_of(execution)->set_memory(Direction::output, index, type, object_of(memory), offset,
                                     length);
  });
}

int ANeuralNetworksExecution_setLoopTimeout(ANeuralNetworksExecution* execution,
                                            std::uint64_t /*nanoseconds*/) {
  return guarded([&] { object_of(execution)->require_preparing(); });
}

int ANeuralNetworksExecution_setMeasureTiming(ANeuralNetworksExecution* execution, bool measure) {
  return guarded([&] { object_of(execution)->set_measured(measure); });
}

int ANeuralNetworksExecution_setReusable(ANeuralNetworksExecution* execution, bool is_reusable) {
  return guarded([&] { object_of(execution)->set_reusable(is_reusable); });
}

int ANeuralNetworksExecution_setTimeout(ANeuralNetworksExecution* execution,
                                        std::uint64_t nanoseconds) {
  return guarded([&] { object_of(execution)->set_timeout(nanoseconds); });
}

int ANeuralNetworksExecution_compute(ANeuralNetworksExecution* execution) {
  return guarded([&] { compute_now(*object_of(execution), ExecutionMode::synchronous); });
}

int ANeuralNetworksExecution_burstCompute(ANeuralNetworksExecution* execution,
                                          ANeuralNetworksBurst* burst) {
  bool is_claimed = false;
  const int result = guarded([&] {
    require(&object_of(execution)->compilation() == not_null(burst).compilation.get(),
            "the burst is of another compilation");
    is_claimed = !burst->is_busy.exchange(true);
    require_state(is_claimed, "the burst is in use");
    compute_now(*execution->object, ExecutionMode::burst);
  });
  if (is_claimed) burst->is_busy = false;
  return result;
}

int ANeuralNetworksExecution_startCompute(ANeuralNetworksExecution* execution,
                                          ANeuralNetworksEvent** event) {
  return guarded([&] {
    auto*& made = cleared(event);
    made = compute_later(object_of(execution), {ExecutionMode::asynchronous});
  });
}

int ANeuralNetworksExecution_startComputeWithDependencies(
    ANeuralNetworksExecution* execution, const ANeuralNetworksEvent* const* dependencies,
    std::uint32_t count, std::uint64_t nanoseconds, ANeuralNetworksEvent** event) {
  return guarded([&] {
    Request request{.mode = ExecutionMode::with_dependencies,
                    .timeout_after_dependencies = nanoseconds};
    auto*& made = cleared(event);
    for (const auto* dependency : array_at(dependencies, count)) {
      request.dependencies.push_back(object_of(dependency));
    }
    made = compute_later(object_of(execution), std::move(request));
  });
}

int ANeuralNetworksExecution_getDuration(const ANeuralNetworksExecution* execution,
                                         std::int32_t code, std::uint64_t* nanoseconds) {
  return guarded([&] {
    not_null(nanoseconds) = kNotMeasured;
    *nanoseconds = object_of(execution)->duration(code);
  });
}

int ANeuralNetworksExecution_getOutputOperandRank(ANeuralNetworksExecution* execution,
                                                  std::int32_t index, std::uint32_t* rank) {
  return guarded([&] {
    not_null(rank);
    const Execution::Output& output = object_of(execution)->output(index);
    *rank = static_cast<std::uint32_t>(output.dimensions.size());
    require_fit(output);
  });
}

int ANeuralNetworksExecution_getOutputOperandDimensions(ANeuralNetworksExecution* execution,
                                                        std::int32_t index,
                                                        std::uint32_t* dimensions) {
  return guarded([&] {
    not_null(dimensions);
    const Execution::Output& output = object_of(execution)->output(index);
    require(!output.dimensions.empty(), "output ", index, " is a scalar");
    std::ranges::transform(output.dimensions, dimensions,
                           [](std::int64_t size) { return static_cast<std::uint32_t>(size); });
    require_fit(output);
  });
}

void ANeuralNetworksExecution_free(ANeuralNetworksExecution* execution) { delete execution; }

int ANeuralNetworksBurst_create(ANeuralNetworksCompilation* compilation,
                                ANeuralNetworksBurst** burst) {
  return guarded([&] {
    auto*& made = cleared(burst);
    object_of(compilation)->require_ready();
    made = new ANeuralNetworksBurst{compilation->object};
  });
}

void ANeuralNetworksBurst_free(ANeuralNetworksBurst* burst) { delete burst; }
