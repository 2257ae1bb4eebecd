#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "armnn/IRuntime.hpp"
#include "runtime/device_spec.hpp"
#include "runtime/external_profiling.hpp"
#include "runtime/loaded_network.hpp"

namespace armnn {
namespace adapter {
namespace {

struct WorkingMemory final : IWorkingMemHandle {
  WorkingMemory(NetworkId network_id, const std::shared_ptr<LoadedNetwork>& loaded)
      : id(network_id), network(loaded), runner(loaded->compiled.program) {}

  NetworkId GetNetworkId() override { return id; }

  NetworkId id;
  std::weak_ptr<LoadedNetwork> network;
  std::mutex mutex;
  pinnace::Runner runner;
};

Status logged_failure(const std::string& cause) {
  ARMNN_LOG(error) << cause;
  return Status::Failure;
}

std::string no_network(NetworkId id) { return text("no network with the id ", id, " is loaded"); }

class Runtime final : public IRuntime {
 public:
  explicit Runtime(const CreationOptions& options)
      : device_(options), profiling_(options.m_ProfilingOptions) {}

  const IDeviceSpec& GetDeviceSpec() const override { return device_; }

  Status LoadNetwork(NetworkId& id, IOptimizedNetworkPtr network, std::string& error,
                     const INetworkProperties& properties) override try {
    const auto* optimized = dynamic_cast<const OptimizedNetwork*>(network.get());
    if (!optimized) fail("it is null, or does not come from Optimize");
    auto loaded = throwing<RuntimeException>(
        [&] { return std::make_shared<LoadedNetwork>(optimized->compiled, properties); });
    const std::scoped_lock lock(mutex_);
    id = next_id_++;
    networks_.emplace(id, std::move(loaded));
    return Status::Success;
  } catch (const Exception& cause) {
    error = text("cannot load the network: ", cause.what());
    return logged_failure(error);
  }

  Status UnloadNetwork(NetworkId id) override {
    std::unique_lock lock(mutex_);
    const auto entry = networks_.extract(id);
    lock.unlock();
    return entry ? Status::Success : logged_failure(no_network(id));
  }

  TensorInfo GetInputTensorInfo(NetworkId id, LayerBindingId binding) const override {
    return at(id)->info(LayerType::Input, binding);
  }

  TensorInfo GetOutputTensorInfo(NetworkId id, LayerBindingId binding) const override {
    return at(id)->info(LayerType::Output, binding);
  }

  Status EnqueueWorkload(NetworkId id, const InputTensors& inputs, const OutputTensors& outputs,
                         const std::vector<ImportedInputId>& importedInputs,
                         const std::vector<ImportedOutputId>& importedOutputs) override {
    const auto network = find(id);
    if (!network) return logged_failure(no_network(id));
    return network->run({inputs, outputs, importedInputs, importedOutputs});
  }

  std::unique_ptr<IWorkingMemHandle> CreateWorkingMemHandle(NetworkId id) override {
    return throwing<RuntimeException>([&] { return std::make_unique<WorkingMemory>(id, at(id)); });
  }

  Status Execute(IWorkingMemHandle& memory, const InputTensors& inputs,
                 const OutputTensors& outputs, const std::vector<ImportedInputId>& importedInputs,
                 const std::vector<ImportedOutputId>& importedOutputs) override {
    auto* ours = dynamic_cast<WorkingMemory*>(&memory);
    const auto network = find(memory.GetNetworkId());
    if (!ours || !network || network != ours->network.lock())
      return logged_failure("the working memory is not that of a network that is loaded here");
    const std::scoped_lock lock(ours->mutex);
    return network->run({inputs, outputs, importedInputs, importedOutputs}, &ours->runner);
  }

  std::vector<ImportedInputId> ImportInputs(NetworkId id, const InputTensors& inputs,
                                            MemorySource source) override {
    return at(id)->import(LayerType::Input, inputs, source);
  }

  std::vector<ImportedOutputId> ImportOutputs(NetworkId id, const OutputTensors& outputs,
                                              MemorySource source) override {
    return at(id)->import(LayerType::Output, as_inputs(outputs), source);
  }

  void ClearImportedInputs(NetworkId id, const std::vector<ImportedInputId>& imports) override {
    at(id)->clear(LayerType::Input, imports);
  }

  void ClearImportedOutputs(NetworkId id, const std::vector<ImportedOutputId>& imports) override {
    at(id)->clear(LayerType::Output, imports);
  }

  std::shared_ptr<IProfiler> GetProfiler(NetworkId id) const override {
    const auto network = find(id);
    return network ? network->compiled.profiler : nullptr;
  }

  void RegisterDebugCallback(NetworkId id, const DebugCallbackFunction& callback) override {
    if (const auto debugger = at(id)->compiled.debugger) return debugger->set_callback(callback);
    ARMNN_LOG(warning)
        << "the debug callback has no effect, since the network was optimized without Debug";
  }

 private:
  /// A run keeps its network, should another thread unload it.
  std::shared_ptr<LoadedNetwork> find(NetworkId id) const {
    const std::scoped_lock lock(mutex_);
    const auto found = networks_.find(id);
    return found == networks_.end() ? nullptr : found->second;
  }

  std::shared_ptr<LoadedNetwork> at(NetworkId id) const {
    if (auto network = find(id)) return network;
    fail(no_network(id));
  }

  DeviceSpec device_;
  ExternalProfiling profiling_;
  mutable std::mutex mutex_;
  std::map<NetworkId, std::shared_ptr<LoadedNetwork>> networks_;
  NetworkId next_id_ = 0;
};

}  // namespace
}  // namespace adapter

IRuntime* IRuntime::CreateRaw(const CreationOptions& options) {
  return new adapter::Runtime(options);
}
IRuntimePtr IRuntime::Create(const CreationOptions& options) {
  return {CreateRaw(options), &Destroy};
}
void IRuntime::Destroy(IRuntime* runtime) { delete runtime; }

Status IRuntime::LoadNetwork(NetworkId& id, IOptimizedNetworkPtr network) {
  std::string logged;
  return LoadNetwork(id, std::move(network), logged);
}

}  // namespace armnn
