// A backend that is registered statically, does as a test's hooks say, and logs what it is asked.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "armnn/ArmNN.hpp"
#include "armnn/BackendRegistry.hpp"
#include "armnn/backends/IBackendInternal.hpp"
#include "armnn/backends/ILayerSupport.hpp"
#include "armnn/backends/WorkloadFactory.hpp"

namespace armnn::test {

using Floats = std::vector<float>;
using Work = std::function<void()>;

inline TensorInfo floats(const TensorShape& shape) { return {shape, DataType::Float32}; }

/// Of one of the spy's tensors, even if the bridge may not map it.
inline float* elements_of(ITensorHandle* tensor) {
  return dynamic_cast<TensorHandle&>(*tensor).GetTensor<float>();
}

/// Sums its inputs, or with an Activation clamps one at 0.
inline Work sum_or_clamp(LayerType type, const QueueDescriptor& tensors, const WorkloadInfo& info) {
  return [type, tensors, count = info.m_OutputTensorInfos[0].GetNumElements()] {
    for (unsigned i = 0; i < count; ++i) {
      float sum = 0;
      for (ITensorHandle* input : tensors.m_Inputs) sum += elements_of(input)[i];
      elements_of(tensors.m_Outputs[0])[i] =
          type == LayerType::Activation ? std::max(sum, 0.0F) : sum;
    }
  };
}

class Spy : public testing::Test {
 public:
  std::set<LayerType> accepted{LayerType::Addition};
  /// An empty result stands for no workload.
  std::function<Work(LayerType, const QueueDescriptor&, const WorkloadInfo&)> make_work =
      sum_or_clamp;
  std::function<OptimizationViews(const SubgraphView&)> optimize;
  std::function<IBackendInternal::IBackendProfilingContextPtr(
      IBackendInternal::IBackendProfilingPtr&)>
      make_profiling;
  bool has_device = true;
  bool can_map = true;
  BackendCapabilities capabilities{"Spy"};

  std::vector<std::string> log;
  std::map<LayerType, std::vector<TensorInfo>> asked;
  ModelOptions model_options;

 protected:
  Spy();
  ~Spy() override { BackendRegistryInstance().Deregister("Spy"); }

  IConnectableLayer* input(const TensorShape& shape) {
    IConnectableLayer* layer = network->AddInputLayer(input_count_++);
    layer->GetOutputSlot(0).SetTensorInfo(floats(shape));
    return layer;
  }

  IConnectableLayer* constant(const TensorShape& shape, const Floats& elements) {
    const TensorInfo info(shape, DataType::Float32, 0.0F, 0, true);
    IConnectableLayer* layer = network->AddConstantLayer({info, elements});
    layer->GetOutputSlot(0).SetTensorInfo(info);
    return layer;
  }

  static IConnectableLayer* feed(IConnectableLayer* layer,
                                 const std::vector<IConnectableLayer*>& sources,
                                 const TensorShape& result) {
    for (unsigned i = 0; i < sources.size(); ++i)
      sources[i]->GetOutputSlot(0).Connect(layer->GetInputSlot(i));
    layer->GetOutputSlot(0).SetTensorInfo(floats(result));
    return layer;
  }

  IConnectableLayer* sum(IConnectableLayer* a, IConnectableLayer* b, const char* name = "sum") {
    return feed(network->AddAdditionLayer(name), {a, b},
                a->GetOutputSlot(0).GetTensorInfo().GetShape());
  }

  IConnectableLayer* relu(IConnectableLayer* x) {
    return feed(network->AddActivationLayer(ActivationFunction::ReLu, "relu"), {x},
                x->GetOutputSlot(0).GetTensorInfo().GetShape());
  }

  void output(IConnectableLayer* layer) {
    layer->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));
  }

  void load(const std::vector<BackendId>& backends = {"Spy"},
            const OptimizerOptionsOpaque& options = {}) {
    if (!runtime) runtime = IRuntime::Create(creation);
    ASSERT_EQ(runtime->LoadNetwork(
                  id, Optimize(*network, backends, runtime->GetDeviceSpec(), options, messages)),
              Status::Success);
  }

  /// Empty if the run fails.
  Floats run(const std::vector<Floats>& elements) {
    InputTensors inputs;
    for (int i = 0; i < std::ssize(elements); ++i)
      inputs.emplace_back(i, ConstTensor(runtime->GetInputTensorInfo(id, i), elements[i]));
    const TensorInfo info = runtime->GetOutputTensorInfo(id, 0);
    Floats result(info.GetNumElements());
    const Status status = runtime->EnqueueWorkload(id, inputs, {{0, Tensor(info, result.data())}});
    return status == Status::Success ? result : Floats();
  }

  INetworkPtr network = INetwork::Create();
  IRuntime::CreationOptions creation;
  IRuntimePtr runtime{nullptr, IRuntime::Destroy};
  NetworkId id = 0;
  std::vector<std::string> messages;

 private:
  int input_count_ = 0;
};

}  // namespace armnn::test
