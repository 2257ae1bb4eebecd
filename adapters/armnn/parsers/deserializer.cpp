#include <sstream>

#include "armnnDeserializer/IDeserializer.hpp"
#include "files/network_file.hpp"
#include "parsers/bindings.hpp"

namespace armnnDeserializer {
namespace {

using armnn::adapter::Bindings;

class Deserializer final : public IDeserializer {
 public:
  armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes) override {
    auto network = armnn::adapter::read_network(std::as_bytes(std::span(bytes)));
    inputs_.remember(*network);
    outputs_.remember(*network);
    return armnn::adapter::Network::hand_over(std::move(network));
  }

  armnn::INetworkPtr CreateNetworkFromBinary(std::istream& stream) override {
    if (!stream) throw armnn::ParseException("cannot read the network: its stream has failed");
    std::ostringstream rest;
    rest << stream.rdbuf();
    const std::string_view bytes = rest.view();
    return CreateNetworkFromBinary(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
  }

  BindingPointInfo GetNetworkInputBindingInfo(unsigned /*ignored*/,
                                              const std::string& name) const override {
    const auto [id, info] = inputs_.find(name);
    return {id, info};
  }

  BindingPointInfo GetNetworkOutputBindingInfo(unsigned /*ignored*/,
                                               const std::string& name) const override {
    const auto [id, info] = outputs_.find(name);
    return {id, info};
  }

 private:
  Bindings inputs_{armnn::LayerType::Input};
  Bindings outputs_{armnn::LayerType::Output};
};

}  // namespace

IDeserializer* IDeserializer::CreateRaw() { return new Deserializer; }
IDeserializerPtr IDeserializer::Create() { return {CreateRaw(), &Destroy}; }
void IDeserializer::Destroy(IDeserializer* deserializer) { delete deserializer; }

}  // namespace armnnDeserializer
