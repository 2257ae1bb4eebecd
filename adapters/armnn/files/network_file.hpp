#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "network/network.hpp"
#include "pinnace/model.hpp"

namespace armnn::adapter {

/// The layers of an `.armnn` file of any version, in the newest form: weights come from Constant
/// layers, and a retired layer such as Merger is its successor. Throws ParseException.
std::unique_ptr<Network> read_network(std::span<const std::byte> file);

/// The layers of `model`, by way of the core's writer. Binding ids are positions in its lists.
std::unique_ptr<Network> to_layers(const pinnace::Model& model);

/// The core's model of a network, whose inputs and outputs are in the order of `Network::ports`.
pinnace::Model to_model(const Network& network);

/// The `.armnn` file of a network, in the newest version.
std::vector<std::byte> write_network(const Network& network);

}  // namespace armnn::adapter
