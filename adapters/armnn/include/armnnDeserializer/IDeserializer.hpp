#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "armnn/INetwork.hpp"

namespace armnnDeserializer {

struct BindingPointInfo {
  armnn::LayerBindingId m_BindingId;
  armnn::TensorInfo m_TensorInfo;
};

class IDeserializer;
using IDeserializerPtr = std::unique_ptr<IDeserializer, void (*)(IDeserializer*)>;

/// Reads an `.armnn` file into layers.
class IDeserializer {
 public:
  static IDeserializer* CreateRaw();
  static IDeserializerPtr Create();
  static void Destroy(IDeserializer* deserializer);

  virtual armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes) = 0;
  virtual armnn::INetworkPtr CreateNetworkFromBinary(std::istream& stream) = 0;

  /// Of the last network, by the layer's name. The first argument is ignored.
  virtual BindingPointInfo GetNetworkInputBindingInfo(unsigned int,
                                                      const std::string& name) const = 0;
  virtual BindingPointInfo GetNetworkOutputBindingInfo(unsigned int,
                                                       const std::string& name) const = 0;

 protected:
  virtual ~IDeserializer() = default;
};

}  // namespace armnnDeserializer
