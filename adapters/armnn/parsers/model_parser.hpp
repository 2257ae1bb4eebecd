#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "parsers/bindings.hpp"

namespace armnn::adapter {

/// What the TFLite and the ONNX parser share. The core reads the file, and its model stays whole in
/// one PreCompiled layer, since it may have what Arm NN has no layer for.
class ModelParser {
 public:
  /// By name. Any other input has the shape that the file suggests.
  using InputShapes = std::map<std::string, TensorShape>;

  INetworkPtr parse_file(const char* path, const InputShapes& shapes = {});
  INetworkPtr parse_bytes(const std::vector<std::uint8_t>& bytes, const InputShapes& shapes = {});

  Bindings inputs{LayerType::Input};
  Bindings outputs{LayerType::Output};

 private:
  INetworkPtr wrap(const pinnace::Model& given, const InputShapes& shapes);
};

}  // namespace armnn::adapter
