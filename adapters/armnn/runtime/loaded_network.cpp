#include "runtime/loaded_network.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace armnn::adapter {
namespace {

bool overlap(const pinnace::TensorView& a, const pinnace::TensorView& b) {
  const auto starts_in = [](const pinnace::TensorView& one, const pinnace::TensorView& other) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(one.data) - reinterpret_cast<std::uintptr_t>(other.data);
    return offset < static_cast<std::size_t>(other.shape.element_count()) * size_of(other.dtype);
  };
  return starts_in(a, b) || starts_in(b, a);
}

void run_on(pinnace::Runner& runner, const std::vector<Buffer>& inputs,
            const std::vector<Buffer>& outputs, Profiler& profiler) {
  const auto start = Profiler::Clock::now();
  std::vector<pinnace::MutableTensorView> results(outputs.size());
  std::ranges::transform(outputs, results.begin(), &Buffer::view);

  // Arm NN copies its inputs, so programs update a state in place.
  std::vector<pinnace::Tensor> copies;
  std::vector<pinnace::TensorView> sources;
  for (const Buffer& input : inputs) {
    pinnace::TensorView& source = sources.emplace_back(input.view);
    if (std::ranges::any_of(results, [&](const auto& result) { return overlap(source, result); }))
      source = copies.emplace_back(source);
  }
  if (!profiler.IsProfilingEnabled()) return runner.run(sources, results);
  profiler.add_inference(start, runner.time_nodes(sources, results));
}

}  // namespace

LoadedNetwork::LoadedNetwork(Compiled given, const INetworkProperties& properties)
    : compiled(std::move(given)),
      is_async_(properties.m_AsyncEnabled),
      runner_(compiled.program),
      inputs_(LayerType::Input, compiled.inputs, properties.m_InputSource),
      outputs_(LayerType::Output, compiled.outputs, properties.m_OutputSource) {
  if (properties.m_ProfilingEnabled) compiled.profiler->EnableProfiling(true);
  if (properties.m_OutputNetworkDetailsMethod != ProfilingDetailsMethod::Undefined) {
    compiled.profiler->EnableNetworkDetailsToStdOut(properties.m_OutputNetworkDetailsMethod);
  }
}

std::vector<unsigned> LoadedNetwork::import(LayerType side, const InputTensors& tensors,
                                            MemorySource source) {
  const std::scoped_lock lock(mutex_);
  return table(side).import(tensors, source, /*replaces=*/!is_async_, runner_);
}

void LoadedNetwork::clear(LayerType side, const std::vector<unsigned>& imports) {
  const std::scoped_lock lock(mutex_);
  table(side).clear(imports);
}

Status LoadedNetwork::run(const Request& request, pinnace::Runner* callers) try {
  pinnace::Runner& runner = callers ? *callers : runner_;
  std::unique_lock lock(mutex_);
  const std::vector<Buffer> inputs = inputs_.bind(request.inputs, request.imported_inputs, runner);
  const std::vector<Buffer> outputs =
      outputs_.bind(as_inputs(request.outputs), request.imported_outputs, runner);
  if (callers) lock.unlock();
  run_on(runner, inputs, outputs, *compiled.profiler);
  return Status::Success;
} catch (const pinnace::Error& error) {
  ARMNN_LOG(error) << "the inference failed: " << error.what();
  return Status::Failure;
}

}  // namespace armnn::adapter
