#include "armnnSerializer/ISerializer.hpp"
#include "files/network_file.hpp"

namespace armnnSerializer {
namespace {

class Serializer final : public ISerializer {
 public:
  void Serialize(const armnn::INetwork& network) override {
    file_.clear();
    file_ = write_network(armnn::adapter::Network::of(network));
  }

  bool SaveSerializedToStream(std::ostream& stream) override {
    stream.write(reinterpret_cast<const char*>(file_.data()), std::ssize(file_)).flush();
    return !file_.empty() && stream.good();
  }

 private:
  std::vector<std::byte> file_;
};

}  // namespace

ISerializer* ISerializer::CreateRaw() { return new Serializer; }
ISerializerPtr ISerializer::Create() { return {CreateRaw(), &Destroy}; }
void ISerializer::Destroy(ISerializer* serializer) { delete serializer; }

}  // namespace armnnSerializer
