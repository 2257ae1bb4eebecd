#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "armnn/INetwork.hpp"
#include "armnnOnnxParser/Version.hpp"

namespace armnnOnnxParser {

using armnn::BindingPointInfo;

class IOnnxParser;
using IOnnxParserPtr = std::unique_ptr<IOnnxParser, void (*)(IOnnxParser*)>;

/// Reads an `.onnx` file as Input layers, one PreCompiled layer and Output layers.
class IOnnxParser {
 public:
  /// By the name of an input.
  using InputShapes = std::map<std::string, armnn::TensorShape>;

  static IOnnxParser* CreateRaw();
  static IOnnxParserPtr Create();
  static void Destroy(IOnnxParser* parser);
  static std::string GetVersion() { return ONNX_PARSER_VERSION; }

  virtual armnn::INetworkPtr CreateNetworkFromBinaryFile(const char* path,
                                                         const InputShapes& shapes = {}) = 0;
  virtual armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes,
                                                     const InputShapes& shapes = {}) = 0;

  /// These two throw, since Pinnace does not read protocol buffers as text.
  armnn::INetworkPtr CreateNetworkFromTextFile(const char* path, const InputShapes& shapes = {});
  armnn::INetworkPtr CreateNetworkFromString(const std::string& text,
                                             const InputShapes& shapes = {});

  /// Of the last network.
  virtual BindingPointInfo GetNetworkInputBindingInfo(const std::string& name) const = 0;
  virtual BindingPointInfo GetNetworkOutputBindingInfo(const std::string& name) const = 0;

 protected:
  virtual ~IOnnxParser() = default;
};

}  // namespace armnnOnnxParser
