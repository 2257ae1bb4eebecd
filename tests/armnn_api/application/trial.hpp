#pragma once

#include <armnn/ArmNN.hpp>
#include <armnn/LayerVisitorBase.hpp>
#include <cstdint>
#include <deque>
#include <iomanip>
#include <iostream>
#include <memory>
#include <set>
#include <string>
#include <vector>

using namespace armnn;

inline TensorInfo floats(const TensorShape& shape) { return {shape, DataType::Float32}; }

inline TensorInfo bytes(const TensorShape& shape, float scale = 0.02F, int offset = 120) {
  return {shape, DataType::QAsymmU8, scale, offset};
}

/// A tensor and its memory.
struct Values {
  explicit Values(const TensorInfo& given) : info(given), words(given.GetNumBytes() / 4 + 1) {}

  template <typename T>
  T& at(unsigned index) {
    return reinterpret_cast<T*>(words.data())[index];
  }

  /// The same in each build. Floats are from -2 to 2, and none is 0.
  void draw(unsigned seed) {
    std::uint32_t state = seed;
    for (unsigned i = 0; i < info.GetNumElements(); ++i) {
      state = state * 1664525 + 1013904223;
      const int number = static_cast<int>(state >> 24) - 128;
      switch (info.GetDataType()) {
        case DataType::Float32: at<float>(i) = (static_cast<float>(number) + 0.5F) / 64; break;
        case DataType::Signed32: at<std::int32_t>(i) = number; break;
        case DataType::QSymmS16:
          at<std::int16_t>(i) = static_cast<std::int16_t>(number * 16);
          break;
        default: at<std::int8_t>(i) = static_cast<std::int8_t>(number == -128 ? 0 : number);
      }
    }
  }

  /// A line of a name, a type with its shape, and the stored numbers, with tabs between them.
  void print(const std::string& name) {
    std::cout << name << '\t' << GetDataTypeName(info.GetDataType()) << info.GetShape() << '\t'
              << std::setprecision(9);
    for (unsigned i = 0; i < info.GetNumElements(); ++i) {
      switch (info.GetDataType()) {
        case DataType::Float32: std::cout << at<float>(i); break;
        case DataType::Signed32: std::cout << at<std::int32_t>(i); break;
        case DataType::QSymmS16: std::cout << at<std::int16_t>(i); break;
        case DataType::QAsymmS8: std::cout << +at<std::int8_t>(i); break;
        default: std::cout << +at<std::uint8_t>(i);
      }
      std::cout << ' ';
    }
    std::cout << '\n';
  }

  TensorInfo info;
  std::vector<std::uint32_t> words;
};

struct PortFinder : LayerVisitorBase<VisitorNoThrowPolicy> {
  void VisitInputLayer(const IConnectableLayer*, LayerBindingId id, const char*) override {
    inputs.insert(id);
  }
  void VisitOutputLayer(const IConnectableLayer*, LayerBindingId id, const char*) override {
    outputs.insert(id);
  }

  std::set<LayerBindingId> inputs;
  std::set<LayerBindingId> outputs;
};

struct Engine {
  IRuntimePtr runtime = IRuntime::Create(IRuntime::CreationOptions());
  std::vector<BackendId> backends;
};

/// A loaded network, with drawn inputs.
class Session {
 public:
  Session(Engine& engine, const INetwork& network,
          const OptimizerOptions& options = OptimizerOptions())
      : runtime_(*engine.runtime) {
    std::vector<std::string> messages;
    IOptimizedNetworkPtr optimized =
        Optimize(network, engine.backends, runtime_.GetDeviceSpec(), options, messages);
    if (!optimized) throw InvalidArgumentException(messages.at(0));
    std::string error;
    if (runtime_.LoadNetwork(id, std::move(optimized), error) != Status::Success)
      throw RuntimeException(error);

    PortFinder ports;
    network.Accept(ports);
    for (const LayerBindingId port : ports.inputs) {
      inputs.emplace_back(runtime_.GetInputTensorInfo(id, port));
      inputs.back().draw(static_cast<unsigned>(inputs.size()));
      input_tensors_.emplace_back(port,
                                  ConstTensor(inputs.back().info, inputs.back().words.data()));
    }
    for (const LayerBindingId port : ports.outputs) {
      outputs.emplace_back(runtime_.GetOutputTensorInfo(id, port));
      output_tensors_.emplace_back(port, Tensor(outputs.back().info, outputs.back().words.data()));
    }
  }
  ~Session() { runtime_.UnloadNetwork(id); }

  Session& run() {
    if (runtime_.EnqueueWorkload(id, input_tensors_, output_tensors_) != Status::Success)
      throw RuntimeException("the inference failed");
    return *this;
  }

  void print(const std::string& name) {
    for (std::size_t i = 0; i < outputs.size(); ++i)
      outputs[i].print(name + ':' + std::to_string(i));
  }

  NetworkId id = 0;
  std::deque<Values> inputs;
  std::deque<Values> outputs;

 private:
  IRuntime& runtime_;
  InputTensors input_tensors_;
  OutputTensors output_tensors_;
};

/// A network that is being built.
class Draft {
 public:
  INetwork* operator->() { return network.get(); }

  const ConstTensor& draw(const TensorInfo& info) {
    storage_.emplace_back(info);
    storage_.back().draw(100 + static_cast<unsigned>(storage_.size()));
    tensors_.emplace_back(info, storage_.back().words.data());
    return tensors_.back();
  }

  template <typename T>
  void feed(IConnectableLayer* layer, unsigned slot, const TensorInfo& info,
            const std::vector<T>& elements) {
    IOutputSlot& source = network->AddConstantLayer(ConstTensor(info, elements))->GetOutputSlot(0);
    source.SetTensorInfo(info);
    source.Connect(layer->GetInputSlot(slot));
  }

  /// Gives the layer's first input slots an Input layer each.
  IConnectableLayer* enter(IConnectableLayer* layer, const std::vector<TensorInfo>& inputs) {
    for (unsigned slot = 0; slot < inputs.size(); ++slot) {
      IOutputSlot& source = network->AddInputLayer(10 - static_cast<int>(slot))->GetOutputSlot(0);
      source.SetTensorInfo(inputs[slot]);
      source.Connect(layer->GetInputSlot(slot));
    }
    return layer;
  }

  IConnectableLayer* chain(IConnectableLayer* first, const TensorInfo& between,
                           IConnectableLayer* second) {
    first->GetOutputSlot(0).SetTensorInfo(between);
    first->GetOutputSlot(0).Connect(second->GetInputSlot(0));
    return second;
  }

  /// Gives the layer's last output slots an Output layer each.
  void leave(IConnectableLayer* layer, const std::vector<TensorInfo>& outputs,
             unsigned unread = 0) {
    for (unsigned slot = 0; slot < outputs.size(); ++slot) {
      layer->GetOutputSlot(slot).SetTensorInfo(outputs[slot]);
      if (slot < unread) continue;
      layer->GetOutputSlot(slot).Connect(
          network->AddOutputLayer(static_cast<int>(slot))->GetInputSlot(0));
    }
  }

  INetworkPtr network = INetwork::Create();

 private:
  std::deque<Values> storage_;
  std::deque<ConstTensor> tensors_;
};
