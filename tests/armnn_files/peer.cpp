// Runs a model on Arm NN's reference backend, and has Arm NN's serializer write it.
//
//     armnn_file_peer MODEL.{armnn,tflite} [COPY.armnn] < inputs > outputs
//
// Arm NN's reader fails on a few layers that its writer has. A model that is one StandIn is built
// anew, as the layer that the StandIn's name spells.
//
// Tensors are raw bytes, by ascending binding id. Before each output, a line has its type and
// shape.

#include <armnn/ArmNN.hpp>
#include <armnn/LayerVisitorBase.hpp>
#include <armnnDeserializer/IDeserializer.hpp>
#include <armnnSerializer/ISerializer.hpp>
#include <armnnTfLiteParser/ITfLiteParser.hpp>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using armnn::IConnectableLayer;
using armnn::LayerBindingId;

struct Ports : armnn::LayerVisitorBase<armnn::VisitorNoThrowPolicy> {
  void VisitInputLayer(const IConnectableLayer* layer, LayerBindingId id, const char*) override {
    inputs[id] = &layer->GetOutputSlot(0);
  }
  void VisitOutputLayer(const IConnectableLayer* layer, LayerBindingId id, const char*) override {
    outputs[id] = layer->GetInputSlot(0).GetConnection();
  }

  std::map<LayerBindingId, const armnn::IOutputSlot*> inputs;
  std::map<LayerBindingId, const armnn::IOutputSlot*> outputs;
};

/// "Fill VALUE", "L2 LEFT RIGHT TOP BOTTOM WIDTH HEIGHT STRIDE_X STRIDE_Y CEILING EXCLUDED", or the
/// name of a unary operation.
IConnectableLayer* add_spelled_layer(armnn::INetwork& network, std::istringstream words) {
  std::string kind;
  words >> kind;
  if (float value = 0; kind == "Fill" && words >> value) return network.AddFillLayer({value});
  if (kind == "L2") {
    armnn::Pooling2dDescriptor pool;
    bool rounds_up = false;
    bool excludes = false;
    words >> pool.m_PadLeft >> pool.m_PadRight >> pool.m_PadTop >> pool.m_PadBottom >>
        pool.m_PoolWidth >> pool.m_PoolHeight >> pool.m_StrideX >> pool.m_StrideY >> rounds_up >>
        excludes;
    if (rounds_up) pool.m_OutputShapeRounding = armnn::OutputShapeRounding::Ceiling;
    if (!excludes) pool.m_PaddingMethod = armnn::PaddingMethod::IgnoreValue;
    pool.m_PoolType = armnn::PoolingAlgorithm::L2;
    pool.m_DataLayout = armnn::DataLayout::NHWC;
    return network.AddPooling2dLayer(pool);
  }
  using Unary = armnn::UnaryOperation;
  for (const Unary operation : {Unary::Abs, Unary::Exp, Unary::Neg, Unary::Rsqrt, Unary::Sqrt}) {
    if (kind == armnn::GetUnaryOperationAsCString(operation)) {
      return network.AddElementwiseUnaryLayer({operation});
    }
  }
  return nullptr;
}

struct Rebuilder : armnn::LayerVisitorBase<armnn::VisitorNoThrowPolicy> {
  void VisitStandInLayer(const IConnectableLayer* stand_in, const armnn::StandInDescriptor&,
                         const char* name) override {
    armnn::INetworkPtr network = armnn::INetwork::Create();
    IConnectableLayer* layer = add_spelled_layer(*network, std::istringstream(name));
    if (layer == nullptr) return;
    armnn::IOutputSlot& input = network->AddInputLayer(0)->GetOutputSlot(0);
    input.SetTensorInfo(stand_in->GetInputSlot(0).GetConnection()->GetTensorInfo());
    input.Connect(layer->GetInputSlot(0));
    layer->GetOutputSlot(0).SetTensorInfo(stand_in->GetOutputSlot(0).GetTensorInfo());
    layer->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));
    rebuilt = std::move(network);
  }

  armnn::INetworkPtr rebuilt{nullptr, nullptr};
};

armnn::INetworkPtr read_network(const std::filesystem::path& path) {
  if (path.extension() == ".tflite") {
    return armnnTfLiteParser::ITfLiteParser::Create()->CreateNetworkFromBinaryFile(path.c_str());
  }
  std::ifstream file(path, std::ios::binary);
  auto network = armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(file);
  Rebuilder rebuilder;
  network->Accept(rebuilder);
  return std::move(rebuilder.rebuilt ? rebuilder.rebuilt : network);
}

void write_network(const armnn::INetwork& network, const char* path) {
  const auto serializer = armnnSerializer::ISerializer::Create();
  serializer->Serialize(network);
  std::ofstream file(path, std::ios::binary);
  if (!serializer->SaveSerializedToStream(file)) throw std::runtime_error("cannot write the copy");
}

armnn::NetworkId load(armnn::IRuntime& runtime, const armnn::INetwork& network) {
  std::vector<std::string> messages;
  auto optimized = armnn::Optimize(network, {"CpuRef"}, runtime.GetDeviceSpec(), {}, messages);
  if (!optimized) throw std::runtime_error(messages.empty() ? "not optimized" : messages.front());
  armnn::NetworkId id = 0;
  std::string why;
  if (runtime.LoadNetwork(id, std::move(optimized), why) != armnn::Status::Success) {
    throw std::runtime_error(why);
  }
  return id;
}

void run(const armnn::INetwork& network) {
  const armnn::IRuntimePtr runtime = armnn::IRuntime::Create({});
  const armnn::NetworkId loaded = load(*runtime, network);
  Ports ports;
  network.Accept(ports);
  std::deque<std::vector<char>> buffers;
  armnn::InputTensors inputs;
  for (const auto& [id, slot] : ports.inputs) {
    const armnn::TensorInfo& info = slot->GetTensorInfo();
    char* bytes = buffers.emplace_back(info.GetNumBytes()).data();
    if (!std::cin.read(bytes, info.GetNumBytes())) throw std::runtime_error("short input");
    // Optimize drops an input that nothing reads.
    if (slot->GetNumConnections() > 0) inputs.emplace_back(id, armnn::ConstTensor(info, bytes));
  }
  armnn::OutputTensors outputs;
  for (const auto& [id, slot] : ports.outputs) {
    const armnn::TensorInfo& info = slot->GetTensorInfo();
    outputs.emplace_back(id, armnn::Tensor(info, buffers.emplace_back(info.GetNumBytes()).data()));
  }
  if (runtime->EnqueueWorkload(loaded, inputs, outputs) != armnn::Status::Success) {
    throw std::runtime_error("the run failed");
  }
  for (const auto& [id, tensor] : outputs) {
    std::cout << armnn::GetDataTypeName(tensor.GetDataType());
    for (unsigned axis = 0; axis < tensor.GetNumDimensions(); ++axis) {
      std::cout << ' ' << tensor.GetShape()[axis];
    }
    (std::cout << '\n').write(static_cast<char*>(tensor.GetMemoryArea()), tensor.GetNumBytes());
  }
}

}  // namespace

int main(int count, char** words) try {
  if (count < 2) throw std::runtime_error("name a model");
  const armnn::INetworkPtr network = read_network(words[1]);
  if (count > 2) write_network(*network, words[2]);
  run(*network);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
