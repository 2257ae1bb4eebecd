#include <armnn/StrategyBase.hpp>
#include <armnnDeserializer/IDeserializer.hpp>
#include <armnnOnnxParser/IOnnxParser.hpp>
#include <armnnSerializer/ISerializer.hpp>
#include <armnnTfLiteParser/ITfLiteParser.hpp>
#include <random>
#include <set>

#include "rig.hpp"

namespace armnn::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr const char* kShapes = PINNACE_ROOT "/examples/shapes/shapes.tflite";

/// A field of a protocol buffer that holds fewer than 128 bytes.
std::string field(int number, const std::string& bytes) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

/// An ONNX model of y = Neg(x), on floats of [batch, 2].
Bytes negation() {
  const std::string shape = field(1, field(2, "batch")) + field(1, "\x08\x02");
  const std::string type = field(2, field(1, "\x08\x01" + field(2, shape)));
  const std::string graph = field(1, field(1, "x") + field(2, "y") + field(4, "Neg")) +
                            field(11, field(1, "x") + type) + field(12, field(1, "y") + type);
  const std::string model = "\x08\x08" + field(7, graph) + field(8, "\x10\x0d");
  return {model.begin(), model.end()};
}

Bytes file_of(const INetwork& network) {
  const auto serializer = armnnSerializer::ISerializer::Create();
  serializer->Serialize(network);
  std::ostringstream file;
  EXPECT_TRUE(serializer->SaveSerializedToStream(file));
  return {file.view().begin(), file.view().end()};
}

struct Lister : StrategyBase<NoThrowStrategy> {
  void ExecuteStrategy(const IConnectableLayer* layer, const BaseDescriptor& /*descriptor*/,
                       const std::vector<ConstTensor>& /*constants*/, const char* name,
                       LayerBindingId id) override {
    layers.push_back(const_cast<IConnectableLayer*>(layer));
    lines.push_back(GetLayerTypeAsCString(layer->GetType()) +
                    (' ' + (name + (' ' + std::to_string(id)))));
  }

  std::vector<IConnectableLayer*> layers;
  std::vector<std::string> lines;
};

TEST(Parsers, OnnxTakesShapesByName) {
  const auto parser = armnnOnnxParser::IOnnxParser::Create();
  Rig rig;
  rig.network = parser->CreateNetworkFromBinary(negation(), {{"x", {2, 2}}});
  EXPECT_EQ(parser->GetNetworkOutputBindingInfo("y").second.GetShape(), TensorShape({2, 2}));
  EXPECT_THAT(rig.run({{1, 2, 3, 4}}), ElementsAre(-1, -2, -3, -4));

  EXPECT_REFUSED(parser->GetNetworkInputBindingInfo("z"), ParseException, "it has 'x'");
  EXPECT_REFUSED(parser->CreateNetworkFromBinary(negation(), {{"z", {1}}}), ParseException,
                 "'z', which is no input");
  EXPECT_REFUSED(parser->CreateNetworkFromString("ir_version: 8"), ParseException,
                 "not read as text");
}

TEST(Parsers, AStrategyFindsThePortsAndMayAddLayers) {
  Rig rig;
  rig.network = armnnOnnxParser::IOnnxParser::Create()->CreateNetworkFromBinary(negation());
  Lister found, optimized;
  rig->ExecuteStrategy(found);
  rig.optimize()->ExecuteStrategy(optimized);
  ASSERT_THAT(found.lines, ElementsAre("Input x 0", "PreCompiled model 0", "Output y 0"));
  EXPECT_EQ(optimized.lines, found.lines);

  IOutputSlot& result = found.layers[1]->GetOutputSlot(0);
  IInputSlot& port = found.layers[2]->GetInputSlot(0);
  result.Disconnect(port);
  Rig::make(rig->AddFloorLayer(), {&result}, floats({1, 2}))->Connect(port);
  EXPECT_THAT(rig.run({{0.5F, -1.5F}}), ElementsAre(-1, 1));
}

/// The stored scores of the example's model for a pattern, and the GUIDs that debugging shows.
std::pair<Bytes, std::size_t> classify(INetworkPtr network) {
  Rig rig;
  rig.network = std::move(network);
  rig.options.SetDebugEnabled(true);
  rig.load();
  std::set<std::uint64_t> guids;
  rig.runtime->RegisterDebugCallback(
      rig.id, [&](LayerGuid guid, unsigned, ITensorHandle*) { guids.insert(guid); });
  const TensorInfo picture = rig.runtime->GetInputTensorInfo(rig.id, 0),
                   scores = rig.runtime->GetOutputTensorInfo(rig.id, 0);
  Bytes pixels(picture.GetNumBytes()), result(scores.GetNumBytes());
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = i / 300 % 2 == 0 ? 20 : 200;
  EXPECT_EQ(rig.runtime->EnqueueWorkload(rig.id, {{0, {picture, pixels}}},
                                         {{0, {scores, result.data()}}}),
            Status::Success);
  return {result, guids.size()};
}

TEST(Parsers, AParsedNetworkIsSerializedAsLayers) {
  const auto parser = armnnTfLiteParser::ITfLiteParser::Create();
  INetworkPtr parsed = parser->CreateNetworkFromBinaryFile(kShapes);
  const auto deserializer = armnnDeserializer::IDeserializer::Create();
  INetworkPtr read = deserializer->CreateNetworkFromBinary(file_of(*parsed));
  Lister found;
  read->ExecuteStrategy(found);
  EXPECT_THAT(found.lines, testing::Contains(testing::StartsWith("Convolution2d")));

  const std::string name = parser->GetSubgraphInputTensorNames(0).at(0);
  EXPECT_EQ(deserializer->GetNetworkInputBindingInfo(0, name).m_TensorInfo,
            parser->GetNetworkInputBindingInfo(0, name).second);
  const auto [scores, tensors] = classify(std::move(parsed));
  EXPECT_EQ(classify(std::move(read)).first, scores);
  EXPECT_GT(tensors, 5);
  EXPECT_REFUSED(parser->GetSubgraphInputTensorNames(1), ParseException, "no subgraph 1");
}

TEST(Parsers, ADamagedFileGivesOnlyArmNnsExceptions) {
  Rig rig;
  const std::vector<TensorShape> shapes(2, {1, 2});
  IOutputSlot* x = rig.input(floats({1, 2}));
  IOutputSlot* both = Rig::make(rig->AddConcatLayer(CreateDescriptorForConcatenation(shapes, 1)),
                                {x, x}, floats({1, 4}));
  rig.output(Rig::make(rig->AddFullyConnectedLayer({}),
                       {both, rig.constant(floats({4, 1}), {1, 2, 3, 4})}, floats({1, 1})));
  const Bytes whole = file_of(*rig.network);

  std::mt19937 random(1);
  int refused = 0;
  for (std::size_t place = 0; place < whole.size(); ++place) {
    Bytes file = whole;
    file[place] ^= static_cast<std::uint8_t>(1 << random() % 8);
    try {
      rig.network = armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(file);
      rig.optimize();
    } catch (const Exception&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_REFUSED(armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(Bytes()),
                 ParseException, "0 bytes");
}

}  // namespace
}  // namespace armnn::test
