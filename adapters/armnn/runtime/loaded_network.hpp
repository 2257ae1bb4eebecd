#pragma once

#include <mutex>
#include <vector>

#include "armnn/IRuntime.hpp"
#include "pinnace/runner.hpp"
#include "runtime/optimized_network.hpp"
#include "runtime/port_table.hpp"

namespace armnn::adapter {

/// The arguments of one run.
struct Request {
  const InputTensors& inputs;
  const OutputTensors& outputs;
  const std::vector<ImportedInputId>& imported_inputs;
  const std::vector<ImportedOutputId>& imported_outputs;
};

/// A network in a runtime. Any number of threads may use it.
class LoadedNetwork {
 public:
  LoadedNetwork(Compiled given, const INetworkProperties& properties);

  const TensorInfo& info(LayerType side, LayerBindingId id) { return table(side).info(id); }
  std::vector<unsigned> import(LayerType side, const InputTensors& tensors, MemorySource source);
  void clear(LayerType side, const std::vector<unsigned>& imports);

  /// On its own runner, or on the caller's.
  Status run(const Request& request, pinnace::Runner* callers = nullptr);

  const Compiled compiled;

 private:
  PortTable& table(LayerType side) { return side == LayerType::Input ? inputs_ : outputs_; }

  bool is_async_;
  std::mutex mutex_;  ///< For the runner and the imports.
  pinnace::Runner runner_;
  PortTable inputs_;
  PortTable outputs_;
};

inline InputTensors as_inputs(const OutputTensors& tensors) {
  return {tensors.begin(), tensors.end()};
}

}  // namespace armnn::adapter
