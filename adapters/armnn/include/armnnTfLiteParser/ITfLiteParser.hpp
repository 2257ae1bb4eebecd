#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "armnn/INetwork.hpp"
#include "armnnTfLiteParser/Version.hpp"

namespace armnnTfLiteParser {

using armnn::BindingPointInfo;

class ITfLiteParser;
using ITfLiteParserPtr = std::unique_ptr<ITfLiteParser, void (*)(ITfLiteParser*)>;

/// Reads a `.tflite` file as Input layers, one PreCompiled layer and Output layers.
class ITfLiteParser {
 public:
  struct TfLiteParserOptions {
    bool m_AllowExpandedDims = false;
    bool m_StandInLayerForUnsupported = false;
    bool m_InferAndValidate = false;
  };

  static ITfLiteParser* CreateRaw(
      const armnn::Optional<TfLiteParserOptions>& options = armnn::EmptyOptional());
  static ITfLiteParserPtr Create(
      const armnn::Optional<TfLiteParserOptions>& options = armnn::EmptyOptional());
  static void Destroy(ITfLiteParser* parser);
  static std::string GetVersion() { return TFLITE_PARSER_VERSION; }

  virtual armnn::INetworkPtr CreateNetworkFromBinaryFile(const char* path) = 0;
  virtual armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes) = 0;

  /// Of the last network, whose one subgraph is the file's main one.
  virtual std::size_t GetSubgraphCount() const = 0;
  virtual std::vector<std::string> GetSubgraphInputTensorNames(std::size_t subgraph) const = 0;
  virtual std::vector<std::string> GetSubgraphOutputTensorNames(std::size_t subgraph) const = 0;
  virtual BindingPointInfo GetNetworkInputBindingInfo(std::size_t subgraph,
                                                      const std::string& name) const = 0;
  virtual BindingPointInfo GetNetworkOutputBindingInfo(std::size_t subgraph,
                                                       const std::string& name) const = 0;

 protected:
  virtual ~ITfLiteParser() = default;
};

}  // namespace armnnTfLiteParser
