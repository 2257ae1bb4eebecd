#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "armnn/IRuntime.hpp"
#include "execute_flags.hpp"
#include "pinnace/tensor.hpp"

namespace pinnace::armnn_tools {

using Milliseconds = std::chrono::duration<double, std::milli>;

/// An Input or an Output layer.
struct Port {
  std::string name;
  armnn::LayerBindingId id = 0;
  armnn::TensorInfo info;

  TensorType type() const;
};

struct Inference {
  std::vector<Tensor> outputs;  ///< One for each of LoadedNetwork::outputs.
  Milliseconds time{};
};

/// The model of `flags`, optimized and loaded into a runtime that must outlive it.
class LoadedNetwork {
 public:
  LoadedNetwork(armnn::IRuntime& runtime, const ExecuteFlags& flags);

  /// In the order that the flags ask for. They may leave outputs out.
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }

  armnn::NetworkId id() const { return id_; }

  /// Threads that each give working memory of their own may call this at once.
  Inference run(const std::vector<Tensor>& inputs,
                armnn::IWorkingMemHandle* memory = nullptr) const;

 private:
  armnn::IRuntime& runtime_;
  bool imports_;
  armnn::NetworkId id_ = 0;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<Port> hidden_outputs_;
};

}  // namespace pinnace::armnn_tools
