#include "armnnTfLiteParser/ITfLiteParser.hpp"
#include "basics/errors.hpp"
#include "parsers/model_parser.hpp"

namespace armnnTfLiteParser {
namespace {

class TfLiteParser final : public ITfLiteParser {
 public:
  armnn::INetworkPtr CreateNetworkFromBinaryFile(const char* path) override {
    return parser_.parse_file(path);
  }

  armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes) override {
    return parser_.parse_bytes(bytes);
  }

  std::size_t GetSubgraphCount() const override { return parser_.outputs.names().empty() ? 0 : 1; }

  std::vector<std::string> GetSubgraphInputTensorNames(std::size_t subgraph) const override {
    return of(subgraph).inputs.names();
  }

  std::vector<std::string> GetSubgraphOutputTensorNames(std::size_t subgraph) const override {
    return of(subgraph).outputs.names();
  }

  BindingPointInfo GetNetworkInputBindingInfo(std::size_t subgraph,
                                              const std::string& name) const override {
    return of(subgraph).inputs.find(name);
  }

  BindingPointInfo GetNetworkOutputBindingInfo(std::size_t subgraph,
                                               const std::string& name) const override {
    return of(subgraph).outputs.find(name);
  }

 private:
  const armnn::adapter::ModelParser& of(std::size_t subgraph) const {
    if (subgraph < GetSubgraphCount()) return parser_;
    armnn::adapter::fail<armnn::ParseException>("there is no subgraph ", subgraph,
                                                ": the parser has ", GetSubgraphCount());
  }

  armnn::adapter::ModelParser parser_;
};

}  // namespace

ITfLiteParser* ITfLiteParser::CreateRaw(const armnn::Optional<TfLiteParserOptions>& options) {
  if (options && options.value().m_StandInLayerForUnsupported) {
    ARMNN_LOG(warning)
        << "StandInLayerForUnsupported has no effect: an operator that Pinnace lacks is an error";
  }
  return new TfLiteParser;
}

ITfLiteParserPtr ITfLiteParser::Create(const armnn::Optional<TfLiteParserOptions>& options) {
  return {CreateRaw(options), &Destroy};
}

void ITfLiteParser::Destroy(ITfLiteParser* parser) { delete parser; }

}  // namespace armnnTfLiteParser
