// Networks as the core's models, and back.
#include "basics/errors.hpp"
#include "files/network_file.hpp"

namespace armnn::adapter {

std::unique_ptr<Network> to_layers(const pinnace::Model& model) {
  return read_network(throwing<InvalidArgumentException>(
      [&] { return model.to_bytes(pinnace::FileFormat::armnn_newest); }));
}

pinnace::Model to_model(const Network& network) try {
  return pinnace::Model::from_bytes(write_network(network));
} catch (const pinnace::Error& error) {
  if (error.code() == pinnace::ErrorCode::invalid_model)
    throw LayerValidationException(error.what());
  throw InvalidArgumentException(error.what());
}

}  // namespace armnn::adapter
