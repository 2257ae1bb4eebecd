#pragma once

#include <gmock/gmock.h>

#include <armnn/ArmNN.hpp>
#include <memory>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace armnn::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Floats = std::vector<float>;

#define EXPECT_REFUSED(statement, Thrown, cause) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<Thrown>(HasSubstr(cause)))

inline TensorInfo floats(const TensorShape& shape) { return {shape, DataType::Float32}; }

inline TensorInfo unshaped() { return floats(TensorShape(Dimensionality::NotSpecified)); }

/// Gathers the warnings and errors that are logged while it lives.
class Log {
 public:
  Log() {
    SetAllLoggingSinks(false, false, false);
    SimpleLogger<LogSeverity::Warning>::Get().AddSink(sink_);
    SimpleLogger<LogSeverity::Error>::Get().AddSink(sink_);
  }
  ~Log() { SetAllLoggingSinks(false, false, false); }

  std::string take() { return std::exchange(sink_->text, ""); }

 private:
  struct Sink : LogSink {
    void Consume(const std::string& line) override { text += line + '\n'; }
    std::string text;
  };

  std::shared_ptr<Sink> sink_ = std::make_shared<Sink>();
};

/// A network that is built, loaded and run. Binding ids count from 0.
class Rig {
 public:
  explicit Rig(const IRuntime::CreationOptions& creation = {})
      : runtime(IRuntime::Create(creation)) {}

  static IRuntime::CreationOptions with_plugins() {
    IRuntime::CreationOptions creation;
    creation.m_DynamicBackendsPath = PINNACE_PLUGINS;
    return creation;
  }

  INetwork* operator->() { return network.get(); }

  IOutputSlot* input(const TensorInfo& info) {
    return make(network->AddInputLayer(inputs_++), {}, info);
  }

  template <class T = float>
  IOutputSlot* constant(TensorInfo info, const std::vector<T>& elements) {
    info.SetConstant();
    return make(network->AddConstantLayer(ConstTensor(info, elements)), {}, info);
  }

  static IOutputSlot* make(IConnectableLayer* layer, const std::vector<IOutputSlot*>& sources,
                           const TensorInfo& result) {
    for (unsigned slot = 0; slot < sources.size(); ++slot)
      sources[slot]->Connect(layer->GetInputSlot(slot));
    layer->GetOutputSlot(0).SetTensorInfo(result);
    return &layer->GetOutputSlot(0);
  }

  void output(IOutputSlot* source) {
    source->Connect(network->AddOutputLayer(outputs_++)->GetInputSlot(0));
  }

  /// The square of the sum of two inputs of 3 floats.
  void add_squared_sum() {
    IOutputSlot *a = input(floats({3})), *b = input(floats({3}));
    sum = network->AddElementwiseBinaryLayer(BinaryOperation::Add, "sum");
    square = network->AddActivationLayer(ActivationFunction::Square, "square");
    output(make(square, {make(sum, {a, b}, floats({3}))}, floats({3})));
  }

  IOptimizedNetworkPtr optimize() {
    return Optimize(*network, backends, runtime->GetDeviceSpec(), options, messages);
  }

  std::string drawing() {
    std::ostringstream dot;
    EXPECT_EQ(optimize()->SerializeToDot(dot), Status::Success);
    return dot.str();
  }

  void load(const INetworkProperties& properties = {}) {
    std::string error;
    if (runtime->LoadNetwork(id, optimize(), error, properties) != Status::Success)
      throw RuntimeException(error);
  }

  /// Loads it if need be, and returns its one output.
  Floats run(const std::vector<Floats>& values) {
    if (id < 0) load();
    InputTensors tensors;
    for (int port = 0; const Floats& each : values) {
      tensors.emplace_back(port, ConstTensor(runtime->GetInputTensorInfo(id, port), each));
      ++port;
    }
    const TensorInfo info = runtime->GetOutputTensorInfo(id, 0);
    Floats result(info.GetNumElements());
    EXPECT_EQ(runtime->EnqueueWorkload(id, tensors, {{0, {info, result.data()}}}), Status::Success);
    return result;
  }

  Log log;
  IRuntimePtr runtime;
  INetworkPtr network = INetwork::Create();
  std::vector<BackendId> backends = {Compute::CpuAcc};
  OptimizerOptionsOpaque options;
  std::vector<std::string> messages;
  NetworkId id = -1;
  IConnectableLayer* sum = nullptr;
  IConnectableLayer* square = nullptr;

 private:
  int inputs_ = 0;
  int outputs_ = 0;
};

}  // namespace armnn::test
