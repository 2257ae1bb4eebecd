#include "armnnOnnxParser/IOnnxParser.hpp"
#include "parsers/model_parser.hpp"

namespace armnnOnnxParser {
namespace {

constexpr const char* kNoText = "ONNX models are not read as text; save the model with onnx.save";

class OnnxParser final : public IOnnxParser {
 public:
  armnn::INetworkPtr CreateNetworkFromBinaryFile(const char* path,
                                                 const InputShapes& shapes) override {
    return parser_.parse_file(path, shapes);
  }

  armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes,
                                             const InputShapes& shapes) override {
    return parser_.parse_bytes(bytes, shapes);
  }

  BindingPointInfo GetNetworkInputBindingInfo(const std::string& name) const override {
    return parser_.inputs.find(name);
  }

  BindingPointInfo GetNetworkOutputBindingInfo(const std::string& name) const override {
    return parser_.outputs.find(name);
  }

 private:
  armnn::adapter::ModelParser parser_;
};

}  // namespace

IOnnxParser* IOnnxParser::CreateRaw() { return new OnnxParser; }
IOnnxParserPtr IOnnxParser::Create() { return {CreateRaw(), &Destroy}; }
void IOnnxParser::Destroy(IOnnxParser* parser) { delete parser; }

armnn::INetworkPtr IOnnxParser::CreateNetworkFromTextFile(const char* /*path*/,
                                                          const InputShapes& /*shapes*/) {
  throw armnn::ParseException(kNoText);
}

armnn::INetworkPtr IOnnxParser::CreateNetworkFromString(const std::string& /*text*/,
                                                        const InputShapes& /*shapes*/) {
  throw armnn::ParseException(kNoText);
}

}  // namespace armnnOnnxParser
