#pragma once

#include <memory>
#include <ostream>

#include "armnn/INetwork.hpp"

namespace armnnSerializer {

class ISerializer;
using ISerializerPtr = std::unique_ptr<ISerializer, void (*)(ISerializer*)>;

/// Writes a network as an `.armnn` file.
class ISerializer {
 public:
  static ISerializer* CreateRaw();
  static ISerializerPtr Create();
  static void Destroy(ISerializer* serializer);

  virtual void Serialize(const armnn::INetwork& network) = 0;
  /// Writes the last network, and returns whether that went well.
  virtual bool SaveSerializedToStream(std::ostream& stream) = 0;

 protected:
  virtual ~ISerializer() = default;
};

}  // namespace armnnSerializer
